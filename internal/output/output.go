// Package output is the one way to write a file whose path the user has chosen. It
// keeps an output from replacing what it was made from.
package output

import (
	"io"
	"os"
	"path/filepath"

	"ranklab/internal/atomicfile"
	"ranklab/internal/home"
	"ranklab/internal/usage"
)

// Writer writes the outputs of one command.
type Writer struct {
	// Home overrides RANKLAB_HOME, whose own files are never written.
	Home string
	// Reads lists the files that the command or its runs read. It may be nil, and
	// may be slow: it is called only if there is a file to replace.
	Reads func() []string
}

// Write writes a file whole or not at all, unless Save would refuse it.
func (w Writer) Write(path string, fill func(io.Writer) error) error {
	return w.Save(path, func(path string) error { return atomicfile.Write(path, fill) })
}

// Save calls save, unless path leads to an input or into the store, which is a
// mistake in the request. Files are compared by identity, not by name, so links,
// hard links and spellings in another case make no difference.
func (w Writer) Save(path string, save func(path string) error) error {
	if w.inStore(path) {
		return usage.Errorf("%s is among ranklab's own files: choose another place", path)
	}
	target, err := os.Stat(path)
	switch {
	case err != nil: // there is nothing to lose, and writing will report any other fault
	case !target.Mode().IsRegular():
		return usage.Errorf("%s is a folder or a device, which an output cannot replace: name a file", path)
	case w.Reads != nil:
		for _, input := range w.Reads() {
			if info, err := os.Stat(input); err == nil && os.SameFile(target, info) {
				return usage.Errorf("%s would replace %s, which this output is made from: choose another name", path, input)
			}
		}
	}
	return save(path)
}

func (w Writer) inStore(path string) bool {
	dirs, err := home.Find(w.Home)
	if err != nil {
		return false // without a home there is no store
	}
	own := dirs.Own()
	for place := resolve(path); place != filepath.Dir(place); place = filepath.Dir(place) {
		info, _ := os.Stat(place)
		for _, kept := range own {
			if keptInfo, _ := os.Stat(kept); os.SameFile(info, keptInfo) || place == resolve(kept) {
				return true
			}
		}
	}
	return false
}

// resolve returns an absolute path without links, as far as the path exists.
func resolve(path string) string {
	if !filepath.IsAbs(path) && filepath.VolumeName(path) == "" {
		dir, _ := os.Getwd()
		path = dir + string(filepath.Separator) + path // Join would drop "link/.." before the link is followed
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	folder, name := filepath.Split(path)
	if len(folder) <= len(filepath.VolumeName(path))+1 {
		return path
	}
	return filepath.Join(resolve(folder[:len(folder)-1]), name)
}
