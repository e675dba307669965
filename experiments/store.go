package experiments

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"strings"

	"ranklab/data"
	"ranklab/experiments/internal/store"
	"ranklab/internal/atomicfile"
)

// Store keeps runs as plain files, a folder each. Any number of processes may
// share one: a folder appears whole or not at all, and needs no lock.
type Store struct {
	runs   store.Runs
	models store.Cache // of large models, and of those kept for other settings of the steps
}

// Dir returns the folder that holds the runs.
func (s *Store) Dir() string { return s.runs.Dir }

// Has reports whether the store holds a readable run of exactly this ID.
func (s *Store) Has(id string) bool {
	_, err := s.record(id)
	return err == nil
}

// Find returns the ID that ref stands for: an ID, the start of one, or the name
// that the user gave a run.
func (s *Store) Find(ref string) (string, error) {
	return s.runs.Find(ref, func(id string) string { return s.label(id).Name })
}

// Load returns the run that ref stands for, as Find takes it.
func (s *Store) Load(ref string) (*Result, error) {
	id, err := s.Find(ref)
	if err != nil {
		return nil, err
	}
	return s.load(id)
}

// Damage names a run that cannot be opened.
type Damage struct {
	ID  string
	Err error
}

// List returns the stored runs, newest first, and apart from them those that
// cannot be opened. It reads only the records that changed since the last call.
func (s *Store) List() (runs []Summary, damage []Damage, err error) {
	runs, err = store.List(s.runs, func(id string) (Summary, error) {
		rec, err := s.record(id)
		return rec.Summary, err
	}, func(id string, err error) { damage = append(damage, Damage{id, err}) })
	for i := range runs { // an earlier release may have written the listing
		runs[i].Features = data.StoredFeatures(runs[i].Features)
	}
	slices.SortFunc(runs, func(a, b Summary) int { return cmp.Or(b.Started.Compare(a.Started), strings.Compare(a.ID, b.ID)) })
	return runs, damage, err
}

// label returns a run's label. One that cannot be read counts as none.
func (s *Store) label(id string) (label Label) {
	if text, err := os.ReadFile(s.runs.Path(id, labelFile)); err == nil {
		_ = json.Unmarshal(text, &label)
	}
	return label
}

// SetLabel names or pins a run. Its model is then kept, however large.
func (s *Store) SetLabel(ref string, label Label) error {
	id, err := s.Find(ref)
	if err != nil {
		return err
	}
	if err := atomicfile.Write(s.runs.Path(id, labelFile), asJSON(labelContent{runFormat, label})); err != nil {
		return err
	}
	return s.moveLargeModel(id)
}

// Delete removes a run, damaged or not.
func (s *Store) Delete(ref string) error {
	id, err := s.Find(ref)
	if err != nil {
		return err
	}
	_ = os.Remove(s.models.Path(id + ".gob")) // there may be none
	return s.runs.Remove(id)
}
