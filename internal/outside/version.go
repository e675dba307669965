package outside

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// Version is a method as its code stood at one moment. It never changes.
type Version struct {
	Name Name // without a variant
	Description
	// Code lists the files that decide its results, the one that was named first.
	Code []File
	// Digest covers those files and the packages' versions, but not the folder
	// that they are in, so that a copy elsewhere is the same method.
	Digest string
}

// File is one file of a method.
type File struct {
	Path    string
	Name    string // relative to the first file's folder
	Content []byte // nil if it is large, or a program rather than a text
	sum     [sha256.Size]byte
	stamp   string // set for a large file, which is read again only if this changes
}

const largeFile = 1 << 20

func readFile(path string) (File, error) {
	file, err := os.Open(path)
	if err != nil {
		return File{}, err
	}
	defer file.Close()
	f, hash := File{Path: path, stamp: stamp(path)}, sha256.New()
	start, err := io.ReadAll(io.TeeReader(io.LimitReader(file, largeFile), hash))
	if err == nil {
		_, err = io.Copy(hash, file)
	}
	if hash.Sum(f.sum[:0]); len(start) < largeFile {
		if f.stamp = ""; utf8.Valid(start) && bytes.IndexByte(start, 0) < 0 {
			f.Content = start
		}
	}
	return f, err
}

func stamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return "missing"
	}
	return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())
}

func (f File) changed() bool {
	if f.stamp != "" {
		return stamp(f.Path) != f.stamp
	}
	now, err := readFile(f.Path)
	return err != nil || now.sum != f.sum
}

// namedFiles returns the files that a name itself mentions.
func (n Name) namedFiles() (paths []string) {
	if n.Kind == PythonFile {
		return []string{n.Target}
	}
	for i, word := range n.words() {
		if program, err := findProgram(word); i == 0 && err == nil {
			word = program
		}
		if n.Kind == Program && filepath.IsAbs(word) && isFile(word) {
			paths = slices.Insert(paths, 0, word) // a script before its interpreter
		}
	}
	return paths
}

func newVersion(name Name, d Description) (*Version, error) {
	v := &Version{Name: name, Description: d}
	paths := name.namedFiles()
	folder := absolute(".", "")
	if len(paths) > 0 {
		folder = filepath.Dir(paths[0])
	}
	var identity []string
	for _, path := range slices.Concat(paths, slices.Sorted(maps.Keys(d.Sources)), d.Files) {
		path = absolute(path, folder)
		if slices.ContainsFunc(v.Code, func(f File) bool { return f.Path == path }) {
			continue
		}
		text, ran := d.Sources[path]
		f := File{Path: path, Content: text, sum: sha256.Sum256(text)}
		if !ran {
			var err error
			if f, err = readFile(path); err != nil {
				return nil, fmt.Errorf("one of its files cannot be read: %w", err)
			}
		}
		f.Name = filepath.Base(path)
		if relative, err := filepath.Rel(folder, path); err == nil && filepath.IsLocal(relative) {
			f.Name = filepath.ToSlash(relative)
		}
		v.Code, identity = append(v.Code, f), append(identity, fmt.Sprintf("%s %x", f.Name, f.sum))
	}
	slices.Sort(identity)
	named := name.String()
	for _, path := range paths {
		named = strings.ReplaceAll(named, path, filepath.Base(path))
	}
	v.Digest = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, protocolVersion, strings.ReplaceAll(named, `"`, ""), identity, d.Packages)))[:16]
	return v, nil
}

// edited returns a file that has changed since, or "". It passes over Python
// sources unless asked, since the version runs from its own copy of those.
func (v *Version) edited(sourcesToo bool) string {
	for _, f := range v.Code {
		if _, copied := v.Sources[f.Path]; (sourcesToo || !copied) && f.changed() {
			return f.Path
		}
	}
	return ""
}
