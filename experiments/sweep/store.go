package sweep

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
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

// Load returns a finished sweep by its whole ID, and the test runs of its winners in
// the order of their splits. It checks that the tuned scores are theirs.
func Load(store *experiments.Store, id string) (o Outcome, winners []*experiments.Result, err error) {
	if o, err = read(path(store, id)); err != nil {
		return o, nil, err
	}
	if o.ID != id || o.Tuned == nil || o.Tuned.ID != id || len(o.Winners) != o.Tuned.Splits || len(o.Winners) == 0 {
		return o, nil, fmt.Errorf("sweep %s has no tuned result: run it again", id)
	}
	for _, winner := range o.Winners {
		run, err := store.Load(winner.RunID)
		if err != nil {
			return o, nil, fmt.Errorf("the winner of split %d of sweep %s: %w", winner.Split, id, err)
		}
		winners = append(winners, run)
	}
	const rounding = 1e-12
	joined := experiments.Join(winners).Metrics
	for name, stored := range o.Tuned.Metrics {
		if now := joined[name]; !slices.Equal(now.Values, stored.Values) || math.Abs(now.Mean-stored.Mean)+math.Abs(now.Std-stored.Std) > rounding {
			return o, nil, fmt.Errorf("the tuned %s of sweep %s is not that of its winners: run it again", name, id)
		}
	}
	return o, winners, nil
}

// Adopt stores a sweep that was loaded from another store, unless this one has it
// finished. It reports whether it did.
func Adopt(store *experiments.Store, o Outcome) (added bool, err error) {
	if own, err := read(path(store, o.ID)); own.Tuned != nil {
		return false, nil
	} else if errors.As(err, new(*experiments.NewerFormatError)) {
		return false, err
	}
	return true, save(store, o)
}

// Delete removes a sweep's record, and leaves its runs.
func Delete(store *experiments.Store, id string) error { return os.Remove(path(store, id)) }
