package store

import (
	"encoding/binary"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"ranklab/internal/atomicfile"
)

// cacheBytes bounds a Cache.
const cacheBytes = 1 << 30

// Cache is a folder of files that can be made again, so that a failure to read or
// write one is no error. Each file starts with its CRC-32.
type Cache string

// Read returns a file's content, or nil if it is missing or damaged.
func (c Cache) Read(name string) []byte {
	file, _ := os.ReadFile(filepath.Join(string(c), name))
	if len(file) < crc32.Size || binary.BigEndian.Uint32(file) != crc32.ChecksumIEEE(file[crc32.Size:]) {
		return nil
	}
	return file[crc32.Size:]
}

// Write stores a file, and removes the oldest ones that no longer fit.
func (c Cache) Write(name string, content []byte) {
	_ = atomicfile.WriteBytes(filepath.Join(string(c), name), append(binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(content)), content...))
	entries, _ := os.ReadDir(string(c))
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var used int64
	for _, file := range files {
		if used += file.Size(); used > cacheBytes {
			_ = os.Remove(filepath.Join(string(c), file.Name()))
		}
	}
}
