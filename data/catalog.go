package data

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"ranklab/internal/atomicfile"
	"ranklab/internal/home"
	"ranklab/internal/suggest"
	"ranklab/internal/usage"
)

// Kind says where a listed set comes from.
type Kind string

// The kinds of set. Open takes the names of the first two.
const (
	BuiltIn   Kind = "built-in"
	Added     Kind = "added"
	Published Kind = "published" // to be fetched or asked for: see Publications
)

// Entry is a set that List knows.
type Entry struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	// About describes the set; for an added one it is its path.
	About string `json:"about"`
}

var demoAbout = map[string]string{
	"demo-landmarks": "drawn landmarks with noisy tags (synthetic)",
	"demo-people":    "drawn figures seen by two cameras (synthetic)",
}

// List returns the built-in sets, the added ones, and the published ones that have
// not been added. With an error it still returns what it could read.
func List(o Options) (entries []Entry, err error) {
	for _, name := range demoNames {
		entries = append(entries, Entry{name, BuiltIn, demoAbout[name]})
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
	for _, p := range Publications() {
		if !slices.ContainsFunc(entries, func(e Entry) bool { return e.Name == p.Name }) {
			entries = append(entries, Entry{p.Name, Published, p.About})
		}
	}
	return entries, err
}

func setsFolder(o Options) (string, error) {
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

var (
	setName    = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN_-]{0,63}$`)
	notForName = regexp.MustCompile(`[^\pL\pM\pN_]+`)
)

// findAdded returns the path of an added set, or "".
func findAdded(name string, o Options) (string, error) {
	folder, _ := setsFolder(o) // without a home nothing was added
	path := filepath.Join(folder, name+".toml")
	if folder == "" || !setName.MatchString(name) || !exists(path) {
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
	return added.Path, inFile(path, err)
}

// NameFor turns any text, such as a set's Name, into a name that Add takes.
func NameFor(text string) string {
	name := []rune(strings.Trim(notForName.ReplaceAllString(strings.ToLower(text), "-"), "-_"))
	if name := string(name[:min(len(name), 64)]); setName.MatchString(name) {
		return name
	}
	return "data"
}

// Add remembers the file or folder at path under a name, which Open then takes. The
// data is not copied. A name that stands for other data is refused.
func Add(name, path string, o Options) error {
	if !setName.MatchString(name) {
		return usage.Errorf("%q cannot name a set: use up to 64 letters, digits, - and _, as in %q", name, NameFor(name))
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	if _, err := os.Stat(path); err != nil {
		return inFile(path, err)
	}
	if slices.Contains(demoNames, name) {
		return usage.Errorf("%s is a built-in set: choose another name", name)
	}
	if earlier, _ := findAdded(name, o); earlier != path && exists(earlier) { // an unreadable record is replaced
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
func Remove(name string, o Options) error {
	folder, err := setsFolder(o)
	if err != nil {
		return err
	}
	if path := filepath.Join(folder, name+".toml"); setName.MatchString(name) && exists(path) {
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

// SaveMapping writes m as a dataset.toml beside its data, and returns the path, for
// Open and Add. It replaces an earlier mapping of the same File only: if another
// has that name, the file's own name goes before it. If the data's folder cannot be
// written to, the mapping goes in ranklab's home folder.
func SaveMapping(m Mapping, o Options) (path string, err error) {
	if err := m.validate(); err != nil {
		return "", err
	}
	if m.File, err = filepath.Abs(m.File); err != nil {
		return "", err
	}
	if _, err := os.Stat(m.File); err != nil {
		return "", inFile(m.File, err)
	}
	earlier := mappingFor(m.File, o)
	for _, place := range mappingPlaces(m.File) {
		if place == earlier || earlier == "" && !exists(place) {
			if atomicfile.WriteBytes(place, []byte(m.TOML())) == nil {
				return place, nil
			}
		}
	}
	if path, err = mappingAtHome(m.File, o); err != nil {
		return "", err
	}
	return path, atomicfile.WriteBytes(path, []byte(m.stored(folderOf(m.File))))
}

func mappingAtHome(path string, o Options) (string, error) {
	dirs, err := home.Find(o.Home)
	return filepath.Join(dirs.Data, "mappings", fmt.Sprintf("%s-%.4x", NameFor(stem(path)), sha256.Sum256([]byte(path))), mappingFile), err
}
