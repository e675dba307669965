package cli

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ranklab/data"
	"ranklab/experiments"
	"ranklab/internal/linalg"
)

// smallBenchmark writes named features of 6 queries and 120 pictures, and in another
// folder their ground truth. It returns the flags for both.
func smallBenchmark(t *testing.T) (flags []string) {
	const queries, rows = 6, 120
	rng := rand.New(rand.NewPCG(1, 1))
	x, centres := linalg.Gaussian[float32](rows+queries, 16, rng), linalg.Gaussian[float32](queries, 16, rng)
	var names []string
	var records []map[string][]int
	for row := range x.Rows {
		linalg.Axpy(0.8, centres.Row(row%queries), x.Row(row))
		names = append(names, fmt.Sprint("p", row))
	}
	for query := range queries {
		record := map[string][]int{}
		for k := range rows / queries {
			grade := []string{"easy", "easy", "hard", "junk"}[k%4]
			record[grade] = append(record[grade], k*queries+query)
		}
		records = append(records, record)
	}
	text, err := json.Marshal(map[string]any{"imlist": names[:rows], "qimlist": names[rows:], "gnd": records})
	truth := filepath.Join(t.TempDir(), "lists.json")
	if err != nil || os.WriteFile(truth, text, 0o666) != nil {
		t.Fatal("the ground truth was not written", err)
	}
	return []string{"--data", generated(t, map[string]any{"X": x, "names": names}), "--ground-truth", truth}
}

func TestAGroundTruthGoesThroughEveryCommand(t *testing.T) {
	freshStore(t)
	flags, folder := smallBenchmark(t), t.TempDir()
	with := func(command string, more ...string) []string {
		return slices.Concat(strings.Fields(command), more, flags)
	}
	exact := decoded[experiments.Result](t, with("run --method cosine")...)
	sameScores := func(what string, other experiments.Result) {
		t.Helper()
		for _, name := range []string{"map-easy", "map-medium", "map-hard"} {
			if got, want := other.Metrics[name].Mean, exact.Metrics[name].Mean; got != want || want == 0 || other.Warnings != nil {
				t.Errorf("%s: %s is %v, want %v; warnings %q", what, name, got, want, other.Warnings)
			}
		}
	}
	succeed(t, "verify", exact.ID)
	if table := succeed(t, with("compare --methods cosine,itq --bits 8")...); !strings.Contains(strings.Join(strings.Fields(table), " "), "revisited protocol (whole-picture queries)") {
		t.Errorf("the caption does not say what the queries are:\n%s", table)
	}
	if _, stderr, code := invoke(t, with("sweep --method cosine --post aqe --grid aqe.k=0,3")...); code != 0 || !strings.Contains(stderr, "database pictures stand in") {
		t.Errorf("a sweep does not say what it was tuned on: %s", stderr)
	}

	saved := filepath.Join(folder, "saved.npz")
	succeed(t, with("features --out", saved)...)
	sameScores("saved features", decoded[experiments.Result](t, "run", "--method", "cosine", "--data", saved))

	succeed(t, with("splits --out", folder)...)
	exported := filepath.Join(folder, "ranking.npz")
	succeed(t, "export", exact.ID, "--out", exported)
	sameScores("scored elsewhere", decoded[experiments.Result](t, with("eval --name mine", exported)...))
	if _, _, code := invoke(t, "eval", exported); code == 0 {
		t.Error("the exported ranking is scored without its ground truth")
	}
	if _, stderr, code := invoke(t, "export", exact.ID, "--out", flags[3]); code == 0 {
		t.Errorf("the ground truth was written over: %s", stderr)
	}

	moved := filepath.Join(folder, "moved.json")
	if err := os.Rename(flags[3], moved); err != nil {
		t.Fatal(err)
	}
	if _, stderr, _ := invoke(t, "verify", exact.ID); !strings.Contains(stderr, "--ground-truth PATH") {
		t.Errorf("no way out is named: %s", stderr)
	}
	succeed(t, "runs", "relocate", exact.ID, "--ground-truth", moved)
	succeed(t, "verify", exact.ID)
}

func TestValidationUnderAGroundTruthSeesNoTestQuery(t *testing.T) {
	freshStore(t)
	flags := smallBenchmark(t)
	d, err := data.Open(t.Context(), flags[1], data.Options{GroundTruth: flags[3]})
	if err != nil {
		t.Fatal(err)
	}
	run := decoded[experiments.Result](t, append(strings.Fields("run --method cosine --cross-validate"), flags...)...)
	runner, _ := experiments.NewRunner(experiments.Config{})
	trained, err := runner.Restore(t.Context(), run.Summary, 0, nil)
	if err != nil {
		t.Fatal(err)
	}
	rows := slices.Sorted(slices.Values(slices.Concat(trained.Queries, trained.Gallery)))
	if !slices.Equal(rows, d.Splits[0].Gallery) || len(trained.Queries) != 6 || run.Metrics["map-medium"].Mean < 0.4 {
		t.Errorf("%d queries, rows %v, scores %v", len(trained.Queries), rows, run.Metrics["map-medium"])
	}
}
