package cli

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"ranklab/experiments"
	"ranklab/experiments/slurm"
)

// testdata/format1 holds a store that ranklab 1.0.0 wrote, and the generated set
// behind it. It is never written again: it stands for what users have kept.
func formatOneStore(t *testing.T) string {
	t.Helper()
	home := freshStore(t)
	if err := os.CopyFS(home, os.DirFS("testdata/format1/home")); err != nil {
		t.Fatal(err)
	}
	return home
}

func TestFormatOneRunsOpenWhole(t *testing.T) {
	const id, storedMAP, set = "eb38ec854435f77d", 0.5283227073136129, "testdata/format1/set.csv"
	home := formatOneStore(t)
	if runs := decodedRuns(t, "runs"); len(runs) != 3 {
		t.Errorf("%d runs, want two and a sweep's tuned result", len(runs))
	}
	runner, err := experiments.NewRunner(experiments.Config{})
	if err != nil {
		t.Fatal(err)
	}
	run, err := runner.Store().Load("kept")
	if err != nil || run.ID != id || run.Metrics["map"].Mean != storedMAP || len(run.Trace) != 4 || len(run.Queries[0].AP) != 6 || len(run.Curves.PrecisionRecall.Y) != 20 {
		t.Fatalf("%+v, %v", run, err)
	}

	// The stored model must give the ranking that was scored.
	if _, err := runner.Store().Pipeline(id); err != nil {
		t.Fatal(err)
	}
	run.Data = set
	trained, err := runner.Restore(t.Context(), run.Summary, 0, nil)
	if err != nil {
		t.Fatal(err)
	}
	for query, want := range run.Queries[0].AP {
		var hits, sum float64
		for i, match := range trained.Ranking(query) {
			if match.Relevant {
				hits++
				sum += hits / float64(i+1)
			}
		}
		if math.Abs(sum/hits-want) > 1e-9 {
			t.Errorf("query %d: AP %v, stored as %v", query, sum/hits, want)
		}
	}

	again := decoded[experiments.Result](t, "run", "--spec", filepath.Join(home, "runs", id, "spec.toml"), "--data", set)
	if again.Method != "dhpe" || again.Params["bits"] != 4.0 {
		t.Errorf("the spec gives %+v", again.Spec)
	}
	if tuned := decoded[experiments.Result](t, "show", "b497"); len(tuned.TunedBy) == 0 || tuned.Params["bits"] != 8.0 {
		t.Errorf("the sweep gives %+v", tuned)
	}
}

func TestFormatOneBatchesOpen(t *testing.T) {
	needSlurm(t)
	formatOneStore(t)
	if batches := decoded[[]slurm.Batch](t, "jobs"); len(batches) != 1 || batches[0].Count(slurm.Done) != 1 {
		t.Errorf("%+v", batches)
	}
}
