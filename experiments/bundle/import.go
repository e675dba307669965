package bundle

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ranklab/experiments"
	"ranklab/experiments/sweep"
)

// Receipt says what Import did.
type Receipt struct {
	Runs  []Entry  `json:"runs"`
	Notes []string `json:"notes,omitempty"`
}

const originNote = "imported from "

// Import adds a bundle's runs to a store. The whole bundle is checked first, so a
// damaged or foreign one changes nothing. Runs that the store has are kept as they are.
// An outside method's run then names a copy of its source in the store, which starts
// only once the user has agreed to it.
func Import(ctx context.Context, store *experiments.Store, path string) (receipt Receipt, err error) {
	err = withScratchStore(func(home string, unpacked *experiments.Store) error {
		m, err := unpack(ctx, path, home)
		if err != nil {
			return err
		}
		in := &importing{from: unpacked, origin: filepath.Base(path)}
		// A trial on an empty store finds every fault of the bundle's own.
		if err := withScratchStore(func(_ string, trial *experiments.Store) error { return in.into(ctx, trial, m.Runs) }); err != nil {
			return err
		}
		if err := in.into(ctx, store, m.Runs); err != nil {
			for _, undo := range slices.Backward(in.undo) {
				_ = undo() // the first failure is the one to report
			}
			return err
		}
		receipt = in.receipt
		return nil
	})
	if err != nil {
		err = fmt.Errorf("cannot import %s: %w", path, err)
	}
	return receipt, err
}

// importing copies the runs of an unpacked bundle to a store.
type importing struct {
	from   *experiments.Store
	origin string

	to      *experiments.Store
	home    string
	receipt Receipt
	undo    []func() error
}

func (in *importing) into(ctx context.Context, store *experiments.Store, entries []Entry) error {
	in.to, in.home, in.receipt, in.undo = store, filepath.Dir(store.Dir()), Receipt{}, nil
	for _, entry := range entries {
		add := in.addRun
		if entry.Tuned {
			add = in.addSweep
		}
		if err := errors.Join(add(entry.ID), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

func (in *importing) note(format string, args ...any) {
	in.receipt.Notes = append(in.receipt.Notes, fmt.Sprintf(format, args...))
}

func (in *importing) addRun(id string) error {
	if !in.from.Has(id) {
		return fmt.Errorf("it lists run %s, whose record is missing, damaged or of a later ranklab", id)
	}
	run, err := in.from.Load(id)
	if err != nil {
		return err
	}
	if own, err := in.to.Load(id); err == nil && own.ID == id {
		if !slices.Equal(own.Metrics["map"].Values, run.Metrics["map"].Values) {
			in.note("the store has run %s with other scores than the bundle's, and keeps its own", id)
		}
		entry := entryOf(own)
		entry.Present = true
		in.receipt.Runs = append(in.receipt.Runs, entry)
		return nil
	}
	if other, err := in.to.Find(run.Name); err == nil && other != id {
		in.note("%q stands for another run here, so run %s comes without that name", run.Name, id)
		run.Name = ""
	}
	written, err := writeSource(in.home, run)
	for _, path := range written {
		in.undo = append(in.undo, func() error { return os.Remove(path) })
	}
	if err != nil {
		return err
	}
	pointAtSource(&run.Spec, in.home, run)
	run.Pinned, run.Notes = false, in.withOrigin(run.Notes)
	in.receipt.Runs = append(in.receipt.Runs, entryOf(run))
	if err := in.to.Adopt(run, in.from); err != nil {
		return err
	}
	in.undo = append(in.undo, func() error { return in.to.Delete(id) })
	return nil
}

func (in *importing) addSweep(id string) error {
	o, winners, err := sweep.Load(in.from, id)
	if err != nil {
		return err
	}
	pointAtSource(&o.Request.Base, in.home, winners[0])
	pointAtSource(&o.Tuned.Spec, in.home, winners[0])
	o.Tuned.Notes = in.withOrigin(o.Tuned.Notes)
	entry := entryOf(o.Tuned)
	added, err := sweep.Adopt(in.to, o)
	if entry.Present = !added; added {
		in.undo = append(in.undo, func() error { return os.Remove(filepath.Join(in.home, "sweeps", id+".json")) })
	}
	in.receipt.Runs = append(in.receipt.Runs, entry)
	return err
}

// withOrigin has a run say, wherever it is shown or reused, that it was not computed here.
func (in *importing) withOrigin(notes []string) []string {
	notes = slices.DeleteFunc(notes, func(note string) bool { return strings.HasPrefix(note, originNote) })
	return append(notes, originNote+in.origin+": `ranklab verify` proves such a run on your copy of the data")
}
