// Package tree lists the files of a folder or a zip, and opens them.
package tree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"

	"ranklab/data/internal/disk"
	"ranklab/data/internal/format"
	"ranklab/data/internal/picture"
)

// The limits on a folder or a zip.
const (
	maxFiles = 1 << 22
	maxDepth = 8
)

// Tree is the files of a folder or a zip, as sorted paths with slashes.
type Tree struct {
	Pictures []string
	Data     []string // those that IsData takes
	Others   int

	root    string               // the path of the folder or zip
	members map[string]*zip.File // of a zip
}

// IsData reports whether a file's name is that of arrays, a table, a zip or a mapping.
func IsData(name string) bool {
	return !disk.IsLitter(filepath.Base(name)) && (format.Holds(name) != format.Nothing || disk.Ending(name) == ".zip" || disk.Ending(name) == ".toml")
}

// Folder lists a folder. It follows links, but not back into a folder above.
func Folder(ctx context.Context, root string) (Tree, error) {
	t := Tree{root: root}
	err := t.walk(ctx, "", nil)
	t.sort()
	return t, err
}

// Beside lists the data files of one folder, and nothing below it.
func Beside(folder string) (Tree, error) {
	t := Tree{root: folder}
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if IsData(entry.Name()) {
			t.Data = append(t.Data, entry.Name())
		}
	}
	return t, err
}

// Open opens a file by its path in the tree. On disk, the path may lead out of the tree.
func (t *Tree) Open(name string) (fs.File, error) {
	if t.members != nil {
		return t.openMember(name)
	}
	file, _, err := disk.Open(disk.Within(t.root, name))
	return file, err
}

// Has reports whether Open would find a file.
func (t *Tree) Has(name string) bool {
	if t.members != nil {
		return t.members[name] != nil
	}
	_, listed := slices.BinarySearch(t.Pictures, name)
	return listed || disk.Exists(disk.Within(t.root, name))
}

// Folders returns the names of the folders in a folder of the tree.
func (t *Tree) Folders(folder string) (names []string) {
	if t.members == nil {
		entries, _ := os.ReadDir(filepath.Join(t.root, folder)) // one that cannot be read offers nothing
		for _, entry := range entries {
			if !entry.Type().IsRegular() && !disk.IsLitter(entry.Name()) {
				names = append(names, entry.Name())
			}
		}
		return names
	}
	for _, p := range t.Pictures {
		rest, inside := strings.CutPrefix(p, folder+"/")
		if name, _, ok := strings.Cut(rest, "/"); ok && (inside || folder == ".") {
			names = append(names, name)
		}
	}
	return slices.Compact(names)
}

// OnDisk returns the files on disk that hold those of the tree.
func (t *Tree) OnDisk(names []string) (files []string) {
	if t.members != nil {
		return []string{t.root}
	}
	for _, name := range names {
		if name = filepath.FromSlash(name); !filepath.IsAbs(name) {
			name = filepath.Join(t.root, name)
		}
		files = append(files, name)
	}
	return files
}

// PicturesAt returns the pictures of those names, and the files on disk that hold them.
func (t *Tree) PicturesAt(names []string) (pictures *picture.Set, files []string) {
	if files = t.OnDisk(names); t.members != nil {
		return picture.Files(names, t.root+": ", t.openMember), files
	}
	return picture.OnDisk(files...), files
}

func (t *Tree) add(name string) {
	switch {
	case slices.ContainsFunc(strings.Split(name, "/"), disk.IsLitter):
		t.Others++
	case picture.HasEnding(name):
		t.Pictures = append(t.Pictures, name)
	case IsData(name):
		t.Data = append(t.Data, name)
	default:
		t.Others++
	}
}

func (t *Tree) sort() {
	slices.Sort(t.Pictures)
	slices.Sort(t.Data)
}

func (t *Tree) walk(ctx context.Context, below string, above []fs.FileInfo) error {
	folder := filepath.Join(t.root, below)
	info, err := os.Stat(folder)
	if err != nil || len(above) > maxDepth || slices.ContainsFunc(above, func(a fs.FileInfo) bool { return os.SameFile(a, info) }) {
		return err
	}
	entries, err := os.ReadDir(folder)
	for i := 0; i < len(entries) && err == nil; i++ {
		entry := entries[i]
		name, inner := path.Join(below, entry.Name()), filepath.Join(folder, entry.Name())
		if (entry.IsDir() || entry.Type() == fs.ModeSymlink && disk.IsFolder(inner)) && !disk.IsLitter(entry.Name()) {
			err = t.walk(ctx, name, append(above, info))
		} else {
			t.add(name)
		}
	}
	if len(t.Pictures)+len(t.Data)+t.Others > maxFiles {
		return fmt.Errorf("it holds more than %d files: open the set's own folder", maxFiles)
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok && below != "" {
		return fmt.Errorf("%s: %w", below, cause.Err)
	}
	return cmp.Or(err, ctx.Err())
}

// Topmost returns the files that lie least deep.
func Topmost(names []string) []string {
	depth := maxDepth + 1
	for _, name := range names {
		depth = min(depth, strings.Count(name, "/"))
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return strings.Count(name, "/") > depth })
}
