// Package disk has what every reader needs to know about a path.
package disk

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Ending returns the extension of a file's name, in lower case.
func Ending(name string) string { return strings.ToLower(filepath.Ext(name)) }

// IsLitter reports whether a file or folder is hidden, or an archiver's own.
func IsLitter(name string) bool { return strings.HasPrefix(name, ".") || name == "__MACOSX" }

// Exists reports whether there is a file or folder at path.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// IsFolder reports whether path is a folder, or a link to one.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// FolderOf returns path if it is a folder, and else the folder that holds it.
func FolderOf(path string) string {
	if IsFolder(path) {
		return path
	}
	return filepath.Dir(path)
}

// Within resolves a path that a user wrote, on any system, against a folder.
func Within(folder, path string) string {
	if path = filepath.FromSlash(strings.ReplaceAll(path, `\`, "/")); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(folder, path)
}

// Open opens a file and returns its size. It refuses pipes and devices, which could
// keep a reader waiting for ever.
func Open(path string) (*os.File, int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, errors.New("it is not an ordinary file")
	}
	handle, err := os.Open(path)
	return handle, info.Size(), err
}

// States spells the size and time of each file, so it changes when one of them does.
func States(paths []string) string {
	var text strings.Builder
	for _, path := range paths {
		if state, err := os.Stat(path); err == nil {
			fmt.Fprintf(&text, " %q %d %d", path, state.Size(), state.ModTime().UnixNano())
		}
	}
	return text.String()
}

// InFile names the file that an error is about. It returns nil for nil.
func InFile(path string, err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	if cause, ok := err.(*fs.PathError); ok { //nolint:errorlint // a wrapped one has been given its place
		err = cause.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
