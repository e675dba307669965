// Package dynlib loads optional shared libraries at run time, without cgo.
package dynlib

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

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
	for _, path := range s.candidates(runtime.GOOS, usualFolders()) {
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

// candidates lists the library's files in the folders, the newest version first,
// and then its bare names for the system's loader.
func (s Search) candidates(goos string, folders []string) (paths []string) {
	for _, folder := range slices.Concat(folders, s.Folders) {
		for _, name := range s.Names {
			for _, pattern := range filePatterns[goos] {
				if found, _ := filepath.Glob(filepath.Join(folder, fmt.Sprintf(pattern, name))); filepath.IsAbs(folder) {
					slices.Reverse(found)
					paths = append(paths, found...)
				}
			}
		}
	}
	for _, name := range s.Names {
		if goos == "linux" { // elsewhere a bare name would also load a file from the working folder
			paths = append(paths, "lib"+name+".so")
		}
	}
	return paths
}

var filePatterns = map[string][]string{
	"linux": {"lib%s.so", "lib%s.so.[0-9]*"}, "darwin": {"lib%s.dylib", "lib%s.[0-9]*.dylib"}, "windows": {"%s.dll", "lib%s*.dll"},
}

// usualFolders lists the conda prefix and the program's folder, and then what the
// system's loader cannot be left to search: it knows nothing of Homebrew, and
// misses a file with a version in its name, which is all that many packages hold.
func usualFolders() []string {
	conda := os.Getenv("CONDA_PREFIX")
	program, _ := os.Executable() // if unknown, its folder is relative and is passed over
	system := map[string]string{
		"linux":   "$LD_LIBRARY_PATH:/usr/local/lib:/usr/lib/*-linux-gnu:/usr/lib64:/usr/lib:/home/linuxbrew/.linuxbrew/lib",
		"darwin":  "$DYLD_LIBRARY_PATH:/opt/homebrew/lib:/usr/local/lib:/opt/local/lib",
		"windows": "$PATH",
	}[runtime.GOOS]
	folders := filepath.SplitList(os.ExpandEnv(system))
	if folders = slices.Insert(folders, 0, filepath.Dir(program)); conda != "" {
		folders = slices.Insert(folders, 0, filepath.Join(conda, "lib"), filepath.Join(conda, "Library", "bin"))
	}
	return folders
}
