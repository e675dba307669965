// Package catalog knows data sets by name: the built-in ones, those that the user has
// added, and the published ones that can be downloaded.
package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/disk"
	"ranklab/data/internal/importer"
	"ranklab/data/internal/naming"
	"ranklab/data/internal/tree"
	"ranklab/internal/atomicfile"
	"ranklab/internal/home"
	"ranklab/internal/suggest"
	"ranklab/internal/usage"
)

// The kinds of set.
const (
	BuiltIn   = "built-in"
	Added     = "added"
	Published = "published"
)

// Entry mirrors data.Entry.
type Entry struct{ Name, Kind, About string }

// Open reads the built-in or added set of that name, or else the data at that path.
func Open(ctx context.Context, ref string, o dataset.Options) (*dataset.Set, error) {
	if builtIn, ok := demos[ref]; ok && o.GroundTruth != "" {
		return nil, usage.Errorf("%s is a built-in set with labels of its own: leave out the ground truth", ref)
	} else if ok {
		return builtIn.open(ctx, ref)
	}
	added, err := findAdded(ref, o)
	if err != nil {
		return nil, err
	}
	path := cmp.Or(added, ref)
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		if added != "" {
			return nil, fmt.Errorf("%s was added from %s, which is gone: add it again from its new place", ref, added)
		}
		return nil, unknownSet(ref, o)
	}
	d, err := importer.Open(ctx, path, o)
	if err == nil && added != "" {
		d.Name = ref
	}
	return d, disk.InFile(path, err)
}

// List returns the sets of each kind in turn, and with an error those that it could read.
func List(o dataset.Options) (entries []Entry, err error) {
	for _, name := range slices.Sorted(maps.Keys(demos)) {
		entries = append(entries, Entry{name, BuiltIn, demos[name].about})
	}
	folder, err := setsFolder(o)
	files, _ := os.ReadDir(folder) // it is made by the first Add
	for _, file := range files {
		if name, ok := strings.CutSuffix(file.Name(), ".toml"); ok {
			path, unreadable := findAdded(name, o)
			if err = errors.Join(err, unreadable); path != "" {
				entries = append(entries, Entry{name, Added, path})
			}
		}
	}
	for _, p := range Publications {
		if !slices.ContainsFunc(entries, func(e Entry) bool { return e.Name == p.Name }) {
			entries = append(entries, Entry{p.Name, Published, p.About})
		}
	}
	return entries, err
}

func setsFolder(o dataset.Options) (string, error) {
	dirs, err := home.Find(o.Home)
	if err != nil {
		return "", err
	}
	return filepath.Join(dirs.Data, "sets"), nil
}

// addedSet is the file that remembers a set.
type addedSet struct {
	Version int    `toml:"version"`
	Path    string `toml:"path"`
}

const addedVersion = 1

// findAdded returns the path of an added set, or "".
func findAdded(name string, o dataset.Options) (string, error) {
	folder, _ := setsFolder(o) // without a home nothing was added
	path := filepath.Join(folder, name+".toml")
	if folder == "" || !naming.IsSlug(name) || !disk.Exists(path) {
		return "", nil
	}
	var added addedSet
	text, err := os.ReadFile(path)
	if err == nil {
		err = toml.Unmarshal(text, &added)
	}
	if err == nil && (added.Version != addedVersion || added.Path == "") {
		err = fmt.Errorf("it is not a record of version %d: update ranklab, or delete the file", addedVersion)
	}
	return added.Path, disk.InFile(path, err)
}

// Add remembers the file or folder at path under a name.
func Add(name, path string, o dataset.Options) error {
	if !naming.IsSlug(name) {
		return usage.Errorf("%q cannot name a set: use up to 64 letters, digits, - and _, as in %q", name, naming.Slug(name))
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	if _, err := os.Stat(path); err != nil {
		return disk.InFile(path, err)
	}
	if _, builtIn := demos[name]; builtIn {
		return usage.Errorf("%s is a built-in set: choose another name", name)
	}
	if earlier, _ := findAdded(name, o); earlier != path && disk.Exists(earlier) { // an unreadable record is replaced
		return usage.Errorf("%s already names %s: choose another name, or free it with ranklab data remove %s", name, earlier, name)
	}
	folder, err := setsFolder(o)
	if err != nil {
		return err
	}
	text, err := toml.Marshal(addedSet{addedVersion, path})
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(filepath.Join(folder, name+".toml"), text)
}

// Remove forgets an added set. Its files stay.
func Remove(name string, o dataset.Options) error {
	folder, err := setsFolder(o)
	if err != nil {
		return err
	}
	if path := filepath.Join(folder, name+".toml"); naming.IsSlug(name) && disk.Exists(path) {
		return os.Remove(path)
	}
	var names []string
	entries, _ := List(o) // those that can be read will do for a suggestion
	for _, entry := range entries {
		if entry.Kind == Added {
			names = append(names, entry.Name)
		}
	}
	return suggest.Unknown("added set", name, names)
}

// unknownSet words the error for what is neither a name nor a path.
func unknownSet(ref string, o dataset.Options) error {
	var names []string
	entries, _ := List(o) // the built-in sets are listed in any case
	for _, entry := range entries {
		switch {
		case entry.Kind != Published:
			names = append(names, entry.Name)
		case entry.Name == ref:
			return usage.Errorf("%s has not been added yet: see ranklab data fetch %s", ref, ref)
		}
	}
	folder, name := filepath.Split(filepath.Clean(ref))
	if folder == "" && filepath.Ext(ref) == "" && suggest.Nearest(ref, names) != "" {
		return suggest.Unknown("data set", ref, names)
	}
	var beside []string
	files, _ := os.ReadDir(cmp.Or(folder, ".")) // without the folder there is nothing to suggest
	for _, file := range files {
		if file.IsDir() || tree.IsData(file.Name()) {
			beside = append(beside, file.Name())
		}
	}
	if nearest := suggest.Nearest(name, beside); nearest != "" {
		return fmt.Errorf("%s: no such file or folder: did you mean %q?", ref, folder+nearest)
	}
	if folder == "" && filepath.Ext(ref) == "" {
		return usage.Errorf("unknown data set %q: give a path, or choose from %s", ref, strings.Join(names, ", "))
	}
	return fmt.Errorf("%s: no such file or folder", ref)
}
