package experiments

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ranklab/internal/atomicfile"
	"ranklab/internal/home"
)

// Store keeps runs as plain files, a folder each. Any number of processes may
// share one: a folder appears whole or not at all, and needs no lock.
type Store struct {
	dir     string
	listing string // a disposable file that speeds up List
}

func newStore(dirs home.Dirs) *Store {
	return &Store{filepath.Join(dirs.Data, "runs"), filepath.Join(dirs.Cache, "run-listing")}
}

// Dir returns the folder that holds the runs.
func (s *Store) Dir() string { return s.dir }

// Has reports whether the store holds a readable run of exactly this ID.
func (s *Store) Has(id string) bool {
	_, err := s.summary(id)
	return err == nil
}

func (s *Store) ids() ([]string, error) {
	entries, err := os.ReadDir(s.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var ids []string
	for _, entry := range entries {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			ids = append(ids, entry.Name())
		}
	}
	return ids, nil
}

// Find returns the ID that ref stands for: an ID, the start of one, or the name
// that the user gave a run.
func (s *Store) Find(ref string) (string, error) {
	if ref != "" && filepath.IsLocal(ref) && filepath.Base(ref) == ref && ref[0] != '.' {
		if _, err := os.Stat(filepath.Join(s.dir, ref)); err == nil {
			return ref, nil
		}
	}
	ids, err := s.ids()
	if err != nil {
		return "", err
	}
	found := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return ref == "" || s.label(id).Name != ref })
	if len(found) == 0 {
		found = slices.DeleteFunc(ids, func(id string) bool { return ref == "" || !strings.HasPrefix(id, ref) })
	}
	switch len(found) {
	case 0:
		return "", fmt.Errorf("no run %q in %s (`ranklab runs` lists them)", ref, s.dir)
	case 1:
		return found[0], nil
	}
	return "", fmt.Errorf("%q fits %d runs, such as %s and %s: give more of the ID", ref, len(found), found[0], found[1])
}

// Load returns the run that ref stands for, as Find takes it.
func (s *Store) Load(ref string) (*Result, error) {
	id, err := s.Find(ref)
	if err != nil {
		return nil, err
	}
	return s.load(id)
}

// label returns a run's label. One that cannot be read counts as none.
func (s *Store) label(id string) (label Label) {
	if text, err := os.ReadFile(filepath.Join(s.dir, id, labelFile)); err == nil {
		_ = json.Unmarshal(text, &label)
	}
	return label
}

// SetLabel names or pins a run.
func (s *Store) SetLabel(ref string, label Label) error {
	id, err := s.Find(ref)
	if err != nil {
		return err
	}
	text, err := json.Marshal(struct {
		Format int `json:"format"`
		Label
	}{runFormat, label})
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(filepath.Join(s.dir, id, labelFile), text)
}

// Delete removes a run, damaged or not.
func (s *Store) Delete(ref string) error {
	id, err := s.Find(ref)
	if err != nil {
		return err
	}
	return s.remove(id)
}

// remove moves the folder out of sight first, so that no one sees half a run.
func (s *Store) remove(id string) error {
	hidden := s.scratchDir()
	if err := os.Rename(filepath.Join(s.dir, id), hidden); err != nil {
		return err
	}
	return os.RemoveAll(hidden)
}

const scratchPrefix = ".tmp-"

func (s *Store) scratchDir() string { return filepath.Join(s.dir, scratchPrefix+rand.Text()) }
