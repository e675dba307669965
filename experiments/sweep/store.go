package sweep

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ranklab/data"
	"ranklab/experiments"
	"ranklab/internal/atomicfile"
)

const sweepFormat = 1

type record struct {
	Format int `json:"format"`
	Outcome
}

func dir(store *experiments.Store) string { return filepath.Join(filepath.Dir(store.Dir()), "sweeps") }

func path(store *experiments.Store, id string) string { return filepath.Join(dir(store), id+".json") }

func save(store *experiments.Store, o Outcome) error {
	return atomicfile.Write(path(store, o.ID), func(w io.Writer) error { return json.NewEncoder(w).Encode(record{sweepFormat, o}) })
}

// saveUnfinished records a sweep so that it can be found and resumed, unless
// that would replace a finished one or one in a newer format.
func saveUnfinished(store *experiments.Store, o Outcome) error {
	earlier, err := read(path(store, o.ID))
	if errors.As(err, new(*experiments.NewerFormatError)) {
		return err
	}
	if earlier.Tuned != nil {
		return nil
	}
	return save(store, o)
}

func read(path string) (Outcome, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return Outcome{}, err
	}
	var stored record
	err = json.Unmarshal(text, &stored)
	switch {
	case stored.Format > sweepFormat:
		return Outcome{}, &experiments.NewerFormatError{Path: path, Format: stored.Format, Readable: sweepFormat}
	case err != nil:
		return Outcome{}, fmt.Errorf("%s is damaged (%w): run the sweep again", path, err)
	}
	base := &stored.Request.Base
	if features := data.StoredFeatures(base.Features); features != base.Features {
		if base.Features = features; stored.Tuned != nil {
			stored.Tuned.Features, stored.Tuned.TunedBy = features, stored.Request.command()
		}
	}
	return stored.Outcome, nil
}

// List returns the stored sweeps, newest first. To resume one, run its Request.
// The error names those that cannot be read; the rest are returned with it.
func List(store *experiments.Store) (sweeps []Outcome, err error) {
	entries, err := os.ReadDir(dir(store))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		id, isRecord := strings.CutSuffix(entry.Name(), ".json")
		if !isRecord {
			continue
		}
		o, readErr := read(path(store, id))
		if err = errors.Join(err, readErr); readErr == nil {
			sweeps = append(sweeps, o)
		}
	}
	slices.SortFunc(sweeps, func(a, b Outcome) int { return b.Started.Compare(a.Started) })
	return sweeps, err
}
