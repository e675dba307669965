package data

import (
	"os"
	"path/filepath"
	"strconv"

	"ranklab/data/internal/describe/featurecache"
	"ranklab/internal/home"
	"ranklab/internal/usage"
)

const usualCacheLimit = 4e9

// FeatureCache is where Describe keeps the rows that it has computed.
type FeatureCache struct {
	Folder string
	// Limit is the most bytes kept: RANKLAB_CACHE_LIMIT, in GB, or 4 GB. The least
	// recently used rows go first. Zero turns the cache off.
	Limit int64
}

// FindFeatureCache returns the cache that Describe uses with the same options.
func FindFeatureCache(o Options) (FeatureCache, error) {
	dirs, err := home.Find(o.Home)
	if err != nil {
		return FeatureCache{}, err
	}
	c := FeatureCache{filepath.Join(dirs.Cache, "features"), usualCacheLimit}
	if text := os.Getenv("RANKLAB_CACHE_LIMIT"); text != "" {
		gigabytes, err := strconv.ParseFloat(text, 64)
		if valid := err == nil && gigabytes >= 0; !valid {
			return FeatureCache{}, usage.Errorf("RANKLAB_CACHE_LIMIT is %q: give a number of GB, such as 4, or 0 for no cache", text)
		}
		c.Limit = int64(min(gigabytes, 1e9) * 1e9)
	}
	return c, nil
}

// Size returns the bytes that the cache holds.
func (c FeatureCache) Size() int64 { return featurecache.Size(c.Folder) }

// Clear removes the cached rows and nothing else. It is safe while runs go on.
func (c FeatureCache) Clear() error { return featurecache.Trim(c.Folder, 0) }
