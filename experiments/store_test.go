package experiments

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"ranklab/algos"
)

func TestAFinishedRunIsStoredWholeAndReused(t *testing.T) {
	r, spec := newRunner(t), Spec{Data: landmarks(t), Method: "dhpe", Splits: 2}
	first := run(t, r, spec)
	spec.Data = landmarks(t) // the same content in another place
	again := run(t, must(NewRunner(Config{Home: r.Home()})), spec)
	if first.Reused || !again.Reused || !sameNumbers(first, again) || again.Params["beta"] != algos.Auto || again.Resolved["beta"] <= 0 {
		t.Errorf("stored as %+v", again.Summary)
	}
	if _, err := r.Store().Pipeline(first.ID); err != nil {
		t.Error(err)
	}
	ids := map[string]bool{first.ID: true}
	for _, change := range []func(*Spec){
		func(s *Spec) { s.Seed = 1 }, func(s *Spec) { s.Splits = 1 }, func(s *Spec) { s.FirstSplit = 1 },
		func(s *Spec) { s.Side = Validation }, func(s *Spec) { s.Params["beta"] = first.Resolved["beta"] },
		func(s *Spec) { s.Options["ap"] = "trapezoid" }, func(s *Spec) { s.Method = "dhpe-i" },
	} {
		other := spec.Clone()
		change(&other)
		id := must(r.Plan(t.Context(), other, nil)).ID
		if ids[id] {
			t.Errorf("%+v has the ID of another run", other)
		}
		ids[id] = true
	}
}

func TestLabelsSurviveARepeat(t *testing.T) {
	r, spec := newRunner(t), Spec{Data: landmarks(t), Method: "lsh"}
	id, label := run(t, r, spec).ID, Label{Name: "baseline", Pinned: true}
	if err := r.Store().SetLabel(id[:5], label); err != nil {
		t.Fatal(err)
	}
	if fresh := must(r.Run(t.Context(), spec, RunOptions{Fresh: true})); fresh.Reused || must(r.Store().Load("baseline")).Label != label {
		t.Error("the repeat was not trained, or lost its label")
	}
	if err := r.Store().Delete("baseline"); err != nil || r.Store().Has(id) {
		t.Errorf("after deleting: %v", err)
	}
	for _, ref := range []string{"", ".", "..", "../runs"} {
		wantError(t, r.Store().Delete(ref), "no run")
	}
}

func TestDamageIsReportedAndMended(t *testing.T) {
	r, set := newRunner(t), landmarks(t)
	run(t, r, Spec{Data: set, Method: "lsh"})
	spec := Spec{Data: set, Method: "scripted"}
	id := run(t, r, spec).ID
	for _, name := range []string{recordFile, traceFile, queriesFile, curvesFile} {
		if err := os.Truncate(filepath.Join(r.Store().Dir(), id, name), 0); err != nil {
			t.Fatal(err)
		}
		_, err := r.Store().Load(id)
		wantError(t, err, id, "damaged", name)
		if runs, damage, err := r.Store().List(); name == recordFile && (err != nil || len(runs) != 1 || len(damage) != 1) {
			t.Errorf("listed %d runs and %v, %v", len(runs), damage, err)
		}
		if run(t, r, spec).Reused || !run(t, r, spec).Reused {
			t.Errorf("after damage to %s the run was not made again, once", name)
		}
	}
}

func TestANewerFormatIsRefusedAndKept(t *testing.T) {
	r, spec := newRunner(t), Spec{Data: landmarks(t), Method: "lsh"}
	id := run(t, r, spec).ID
	path, newer := filepath.Join(r.Store().Dir(), id, recordFile), []byte(`{"format": 99, "metrics": "elsewhere"}`)
	if err := os.WriteFile(path, newer, 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := r.Store().Load(id)
	wantError(t, err, path, "format 99")
	if _, err := r.Run(t.Context(), spec, RunOptions{}); !errors.As(err, new(*NewerFormatError)) || !bytes.Equal(must(os.ReadFile(path)), newer) {
		t.Errorf("running it again gave %v, or overwrote it", err)
	}
}

func TestManyWritersShareAStore(t *testing.T) {
	home, set := t.TempDir(), landmarks(t)
	var writers sync.WaitGroup
	for i := range 8 {
		writers.Go(func() {
			r := must(NewRunner(Config{Home: home}))
			result, err := r.Run(t.Context(), Spec{Data: set, Method: "lsh", Seed: uint64(i % 2)}, RunOptions{Fresh: true})
			if err == nil {
				_, err = r.Store().Load(result.ID)
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if entries := must(os.ReadDir(filepath.Join(home, "runs"))); len(entries) != 2 {
		t.Errorf("the store holds %v", entries)
	}
}

func TestScoresSurviveAStoreThatCannotBeWritten(t *testing.T) {
	r := newRunner(t)
	if err := os.WriteFile(r.Store().Dir(), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	result, err := r.Run(t.Context(), Spec{Data: landmarks(t), Method: "lsh"}, RunOptions{})
	wantError(t, err, "could not be stored")
	if result.Status != Done || result.Metrics["map"].Mean == 0 {
		t.Errorf("%+v", result.Summary)
	}
}

// unsavable is not registered, so writing it fails as it would on a full disk.
type unsavable struct{}

func (unsavable) Distance() algos.Distance { return algos.Distance{} }
func (unsavable) Encode(context.Context, algos.Rows) (algos.Encoding, error) {
	return algos.Encoding{}, nil
}

func TestARunIsKeptWhenItsModelCannotBe(t *testing.T) {
	r := newRunner(t)
	result := must(r.Run(t.Context(), Spec{Data: landmarks(t), Method: "lsh"}, RunOptions{Unsaved: true}))
	if err := r.store.save(result, &Pipeline{model: unsavable{}}); err != nil {
		t.Fatal(err)
	}
	stored := must(r.Store().Load(result.ID))
	if _, err := r.Restore(t.Context(), stored.Summary, 0, nil); err != nil || !sameNumbers(result, stored) {
		t.Errorf("restoring it: %v", err)
	}
}

// fillStore writes n records, dated so that the listing keeps them.
func fillStore(tb testing.TB, r *Runner, n int) {
	rec, past := must(r.store.record(run(tb, r, Spec{Data: landmarks(tb), Method: "dhpe"}).ID)), time.Now().Add(-time.Hour)
	for i := range n {
		rec.ID = fmt.Sprintf("%016x", i)
		dir := filepath.Join(r.Store().Dir(), rec.ID)
		err := errors.Join(os.Mkdir(dir, 0o700), os.WriteFile(filepath.Join(dir, recordFile), must(json.Marshal(rec)), 0o600), os.Chtimes(dir, past, past))
		if err != nil {
			tb.Fatal(err)
		}
	}
}

func TestTheListingFollowsChanges(t *testing.T) {
	r := newRunner(t)
	fillStore(t, r, 3)
	if _, _, err := r.Store().List(); err != nil || len(must(os.ReadFile(r.store.runs.Listing))) == 0 {
		t.Fatalf("no listing was kept: %v", err)
	}
	err := errors.Join(r.Store().SetLabel("0000000000000000", Label{Name: "named"}), r.Store().Delete("0000000000000001"),
		os.Truncate(filepath.Join(r.Store().Dir(), "0000000000000002", recordFile), 9))
	runs, damage, listErr := r.Store().List()
	if err != nil || listErr != nil || len(runs) != 2 || runs[0].Name != "named" || len(damage) != 1 {
		t.Errorf("%d runs, damage %v, errors %v and %v", len(runs), damage, err, listErr)
	}
}

func BenchmarkListTenThousandRuns(b *testing.B) {
	r := newRunner(b)
	fillStore(b, r, 10000)
	list := func() {
		if runs, _, err := r.Store().List(); err != nil || len(runs) != 10001 {
			b.Fatal(len(runs), err)
		}
	}
	list()
	for b.Loop() {
		list()
	}
}
