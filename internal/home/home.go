// Package home says where ranklab keeps its files.
package home

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// Dirs separates what must be kept from what can be made again.
type Dirs struct {
	Data  string // runs, sweeps, added data sets, the app's state
	Cache string // descriptors and large models; safe to delete
}

// Own lists the files and folders that ranklab keeps. Data itself is not among
// them, since RANKLAB_HOME may be a folder that the user works in.
func (d Dirs) Own() []string {
	own := []string{d.Cache}
	for _, name := range []string{"runs", "sweeps", "slurm", "sets", "mappings", "downloads", "imported-methods", "app.json"} {
		own = append(own, filepath.Join(d.Data, name))
	}
	return own
}

// Root returns the given folder, or else RANKLAB_HOME, as an absolute path. It
// is empty if both are.
func Root(given string) string {
	root := cmp.Or(given, os.Getenv("RANKLAB_HOME"))
	if absolute, err := filepath.Abs(root); err == nil && root != "" {
		return absolute
	}
	return root
}

// Find returns the folders under root. An empty root means RANKLAB_HOME, or
// without that the user's data and cache folders. It creates nothing.
func Find(root string) (Dirs, error) {
	if root = Root(root); root != "" {
		return Dirs{root, filepath.Join(root, "cache")}, nil
	}
	data, err := userDataDir()
	if err != nil {
		return Dirs{}, fmt.Errorf("no folder to keep runs in (%w): set RANKLAB_HOME", err)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return Dirs{}, fmt.Errorf("no folder to keep caches in (%w): set RANKLAB_HOME", err)
	}
	return Dirs{filepath.Join(data, "ranklab"), filepath.Join(cache, "ranklab")}, nil
}

func userDataDir() (string, error) {
	if runtime.GOOS != "linux" {
		return os.UserConfigDir()
	}
	if dir := os.Getenv("XDG_DATA_HOME"); dir != "" {
		return dir, nil
	}
	dir, err := os.UserHomeDir()
	return filepath.Join(dir, ".local", "share"), err
}
