package featurecache

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

type packFile struct {
	path string
	fs.FileInfo
}

// allPacks lists every descriptor's packs, least recently used first.
func allPacks(root string) (packs []packFile, bytes int64) {
	folders, _ := os.ReadDir(root)
	for _, folder := range folders {
		for _, path := range (Cache{folder: filepath.Join(root, folder.Name())}).packs() {
			if info, err := os.Lstat(path); err == nil {
				packs, bytes = append(packs, packFile{path, info}), bytes+info.Size()
			}
		}
	}
	slices.SortFunc(packs, func(a, b packFile) int {
		return cmp.Or(a.ModTime().Compare(b.ModTime()), cmp.Compare(a.path, b.path))
	})
	return packs, bytes
}

// Size returns the bytes that all descriptors hold under root.
func Size(root string) int64 {
	_, bytes := allPacks(root)
	return bytes
}

// Trim removes the least recently used packs until at most limit bytes are left.
// It removes no other kind of file.
func Trim(root string, limit int64) (failure error) {
	packs, bytes := allPacks(root)
	for _, pack := range packs {
		if bytes <= limit && limit > 0 {
			break
		}
		if err := os.Remove(pack.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			failure = cmp.Or(failure, err)
			continue
		}
		bytes -= pack.Size()
		os.Remove(filepath.Dir(pack.path)) // succeeds once it is empty
	}
	return failure
}
