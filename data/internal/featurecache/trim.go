package featurecache

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"ranklab/internal/home"
	"ranklab/internal/usage"
)

// Store mirrors data.FeatureCache.
type Store struct {
	Folder string
	Limit  int64
}

// Find returns the cache of a home folder, with the limit that RANKLAB_CACHE_LIMIT sets.
func Find(homeFolder string) (Store, error) {
	dirs, err := home.Find(homeFolder)
	if err != nil {
		return Store{}, err
	}
	text := cmp.Or(os.Getenv("RANKLAB_CACHE_LIMIT"), "4")
	gigabytes, err := strconv.ParseFloat(text, 64)
	if valid := err == nil && gigabytes >= 0; !valid {
		return Store{}, usage.Errorf("RANKLAB_CACHE_LIMIT is %q: give a number of GB, such as 4, or 0 for no cache", text)
	}
	return Store{filepath.Join(dirs.Cache, "features"), int64(min(gigabytes, 1e9) * 1e9)}, nil
}

type packFile struct {
	path string
	fs.FileInfo
}

// worth orders files by what it costs to make them again.
func (p packFile) worth() int {
	if Kind(filepath.Ext(p.path)) == Unpacked {
		return 0
	}
	return 1
}

// allPacks lists every pack and matrix in the order of removal: unpacked matrices, and
// then the least recently used.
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
		return cmp.Or(a.worth()-b.worth(), a.ModTime().Compare(b.ModTime()), cmp.Compare(a.path, b.path))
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
