// Package dynlib loads optional shared libraries at run time, without cgo.
package dynlib

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/ebitengine/purego"
)

// ErrNotFound reports a library that is in none of the usual places.
var ErrNotFound = errors.New("not found")

// Search says which library is wanted.
type Search struct {
	// Env is the variable that names the library's file. If it is set, nothing
	// else is tried.
	Env string
	// Names are the library's names without prefix, ending or version: "hdf5".
	Names []string
	// Folders are tried after the usual ones. They may hold wildcards.
	Folders []string
}

// Library is a loaded library. It stays loaded until the program ends.
type Library struct {
	Path   string
	handle uintptr
}

// Open loads the first library that the search finds and the system accepts.
func Open(s Search) (*Library, error) {
	if path := os.Getenv(s.Env); path != "" {
		library, err := load(path)
		if err != nil {
			return nil, fmt.Errorf("%s names %s, which cannot be loaded: %w", s.Env, path, err)
		}
		return library, nil
	}
	var refused error
	for _, path := range s.candidates(runtime.GOOS, usualFolders(runtime.GOOS, runtime.GOARCH)) {
		library, err := load(path)
		if err == nil {
			return library, nil
		}
		if refused == nil && filepath.IsAbs(path) {
			refused = fmt.Errorf("%s cannot be loaded: %w", path, err)
		}
	}
	if refused != nil {
		return nil, refused
	}
	return nil, fmt.Errorf("the %s library was %w", s.Names[0], ErrNotFound)
}

func load(path string) (*Library, error) {
	handle, err := openHandle(path)
	if err != nil {
		return nil, err
	}
	return &Library{path, handle}, nil
}

// Symbol returns the address of a function or variable.
func (l *Library) Symbol(name string) (uintptr, error) {
	address, err := findSymbol(l.handle, name)
	if err != nil {
		return 0, fmt.Errorf("%s has no %s", l.Path, name)
	}
	return address, nil
}

// Bind makes the Go function variable that function points to call the named C
// function, by purego's rules for arguments.
func (l *Library) Bind(function any, name string) error {
	address, err := l.Symbol(name)
	if err == nil {
		purego.RegisterFunc(function, address)
	}
	return err
}

// candidates lists the files that exist in the folders, then bare names for the
// system's loader to look up.
func (s Search) candidates(goos string, folders []string) []string {
	var paths, bare []string
	for _, folder := range slices.Concat(folders, s.Folders) {
		if !filepath.IsAbs(folder) {
			continue
		}
		for _, name := range s.Names {
			plain, versioned := fileNames(goos, name)
			for _, pattern := range []string{plain, versioned} {
				found, _ := filepath.Glob(filepath.Join(folder, pattern))
				slices.Reverse(found)
				paths = append(paths, found...)
			}
		}
	}
	// Elsewhere a bare name would also load a file from the working folder.
	if goos == "linux" {
		for _, name := range s.Names {
			plain, _ := fileNames(goos, name)
			bare = append(bare, plain)
		}
	}
	return append(paths, bare...)
}

func fileNames(goos, name string) (plain, versioned string) {
	switch goos {
	case "windows":
		return name + ".dll", "lib" + name + "*.dll"
	case "darwin":
		return "lib" + name + ".dylib", "lib" + name + ".[0-9]*.dylib"
	}
	return "lib" + name + ".so", "lib" + name + ".so.[0-9]*"
}

// usualFolders lists the user's own choices before the system's.
func usualFolders(goos, goarch string) []string {
	pathList := map[string]string{"windows": "PATH", "darwin": "DYLD_LIBRARY_PATH", "linux": "LD_LIBRARY_PATH"}[goos]
	var folders []string
	if prefix := os.Getenv("CONDA_PREFIX"); prefix != "" {
		folders = append(folders, filepath.Join(prefix, "lib"), filepath.Join(prefix, "Library", "bin"))
	}
	if program, err := os.Executable(); err == nil {
		folders = append(folders, filepath.Dir(program))
	}
	folders = append(folders, filepath.SplitList(os.Getenv(pathList))...)
	switch goos {
	case "darwin":
		folders = append(folders, "/opt/homebrew/lib", "/usr/local/lib", "/opt/local/lib")
	case "linux":
		multiarch := "/usr/lib/" + strings.NewReplacer("amd64", "x86_64", "arm64", "aarch64").Replace(goarch) + "-linux-gnu"
		folders = append(folders, "/usr/local/lib", multiarch, "/usr/lib64", "/usr/lib", "/home/linuxbrew/.linuxbrew/lib")
	}
	return folders
}
