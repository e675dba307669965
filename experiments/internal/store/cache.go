package store

import (
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"ranklab/internal/atomicfile"
)

// Cache is a folder of files that can be made again. Those that were used least
// recently are removed to keep it within Limit bytes.
type Cache struct {
	Dir   string
	Limit int64
}

// NewCache returns the cache of that name under a folder.
func NewCache(under, name string, limit int64) Cache { return Cache{filepath.Join(under, name), limit} }

// Path returns the path of a file.
func (c Cache) Path(name string) string { return filepath.Join(c.Dir, name) }

// Load returns a file as Save wrote it, unchecked, or nil if it is missing.
func (c Cache) Load(name string) []byte {
	file, err := os.ReadFile(c.Path(name))
	if err != nil {
		return nil
	}
	_ = os.Chtimes(c.Path(name), time.Time{}, time.Now())
	return file
}

// Save stores a file, and removes what no longer fits.
func (c Cache) Save(name string, fill Content) error {
	if c.Limit == 0 {
		return nil
	}
	return errors.Join(atomicfile.Write(c.Path(name), fill), c.Trim(c.Limit))
}

// Read returns the content that Write stored, or nil if it is missing or damaged.
func (c Cache) Read(name string) []byte {
	file := c.Load(name)
	if len(file) < crc32.Size || binary.BigEndian.Uint32(file) != crc32.ChecksumIEEE(file[crc32.Size:]) {
		return nil
	}
	return file[crc32.Size:]
}

// Write stores content after its CRC-32, if it can.
func (c Cache) Write(name string, content []byte) {
	_ = c.Save(name, func(w io.Writer) error {
		if err := binary.Write(w, binary.BigEndian, crc32.ChecksumIEEE(content)); err != nil {
			return err
		}
		_, err := w.Write(content)
		return err
	})
}

// files lists the files, the most recently used first.
func (c Cache) files() (files []fs.FileInfo) {
	entries, _ := os.ReadDir(c.Dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	return files
}

// Size returns the bytes that the cache holds.
func (c Cache) Size() (bytes int64) {
	for _, file := range c.files() {
		bytes += file.Size()
	}
	return bytes
}

// Trim removes files until at most limit bytes are left. A file that is too large by
// itself displaces no other.
func (c Cache) Trim(limit int64) (failure error) {
	var used int64
	for _, file := range c.files() {
		if file.Size() <= limit {
			if used += file.Size(); used <= limit {
				continue
			}
		}
		if err := os.Remove(c.Path(file.Name())); !errors.Is(err, fs.ErrNotExist) {
			failure = cmp.Or(failure, err)
		}
	}
	return failure
}
