package compare

import (
	"context"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	_ "ranklab/algos/all"
	"ranklab/data"
	"ranklab/experiments"
	"ranklab/experiments/report"
	"ranklab/internal/linalg"
	"ranklab/internal/synthetic"
)

func asking(t *testing.T, arrays map[string]any, methods ...string) (*experiments.Runner, Request) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "set.npz")
	if err := data.WriteNPZ(path, arrays); err != nil {
		t.Fatal(err)
	}
	runner, err := experiments.NewRunner(experiments.Config{Home: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	return runner, Request{Comparison: experiments.Comparison{Base: experiments.Spec{Data: path}, Methods: methods}}
}

func fill(t *testing.T, runner *experiments.Runner, request Request, options Options) []*experiments.Result {
	t.Helper()
	plan, err := New(t.Context(), runner, request, nil)
	if err != nil {
		t.Fatal(err)
	}
	results, err := plan.Run(t.Context(), options)
	if err != nil || len(results) != plan.Len() {
		t.Fatalf("%d of %d results: %v", len(results), plan.Len(), err)
	}
	return results
}

// fixedPeople has 30 people to train on, and 30 with two queries each.
func fixedPeople() map[string]any {
	arrays := synthetic.People(60, 4, 24, 0.6)
	var train, query, gallery []int
	for row := range 240 {
		switch {
		case row < 120:
			train = append(train, row)
		case row%4 < 2:
			query = append(query, row)
		default:
			gallery = append(gallery, row)
		}
	}
	arrays["train_idx"], arrays["query_idx"], arrays["gallery_idx"] = train, query, gallery
	return arrays
}

func TestAutoSplitsAreTheFewestThatAllowAVerdict(t *testing.T) {
	methods := []string{"euclidean", "cosine", "xqda", "nfst", "kissme"}
	for rows, want := range map[int]int{1: 6, 2: 6, 3: 7, 5: 8} { // 2/2ⁿ · (rows − 1) < 0.05
		runner, request := asking(t, synthetic.People(30, 2, 12, 0.6), methods[:rows]...)
		request.AutoSplits = true
		var first State
		results := fill(t, runner, request, Options{Update: func(s State) {
			if first.Results == nil {
				first = s
			}
		}})
		if before := first.Results[0]; before.Splits != want || len(before.Metrics) > 0 || results[rows-1].Splits != want {
			t.Errorf("%d rows: %d splits before any score, and %d after; want %d", rows, before.Splits, results[rows-1].Splits, want)
		}
		for _, d := range report.Tables(results)[0].Differences(0, 0)[1:] {
			if d.LacksSplits() {
				t.Errorf("%d rows: %s", rows, d.Caveat())
			}
		}
	}
}

func TestAFixedSplitIsTestedOverItsIdentities(t *testing.T) {
	runner, request := asking(t, fixedPeople(), "euclidean", "xqda")
	request.AutoSplits, request.Tune, request.Base.Columns = true, 2, []string{"minp", "rank1"}
	results := fill(t, runner, request, Options{})
	stored, err := report.Load(runner.Store(), results[2].ID)
	if err != nil {
		t.Fatal(err)
	}
	for _, run := range []*experiments.Result{results[1], results[2], stored} {
		for _, metric := range []string{"minp", "rank1", "map@50"} {
			d, err := report.Compare(run, results[0], metric)
			if gap := run.Metrics[metric].Mean - results[0].Metrics[metric].Mean; err != nil || run.Splits != 1 || d.Unit != "identities" || d.N != 30 || math.Abs(d.Mean-gap) > 1e-6 {
				t.Errorf("%s differs by %v: %+v, %v", metric, gap, d, err)
			}
		}
	}
	request.Tune, request.Base.Columns = 0, []string{"ndcg@3"} // which the stored runs must gain
	results = fill(t, runner, request, Options{})
	for _, metric := range []string{"ndcg@3", "minp"} {
		run, _ := runner.Store().Load(results[1].ID)
		if d, err := report.Compare(run, results[0], metric); err != nil || !results[1].Reused || d.N != 30 {
			t.Errorf("%s: %+v, %v", metric, d, err)
		}
	}
}

func TestEveryMethodGetsTheSameTrialsOnValidationRows(t *testing.T) {
	runner, request := asking(t, synthetic.People(40, 2, 24, 0.6), "xqda", "euclidean", "kissme", "kcca")
	request.Base.Splits, request.Tune, request.Set = 2, 5, []string{"kcca.kappa=0.3"}
	var rounds [][]experiments.Spec
	results := fill(t, runner, request, Options{Execute: func(ctx context.Context, specs []experiments.Spec, finished func(int, *experiments.Result)) error {
		rounds = append(rounds, specs)
		return runner.Parallel(0)(ctx, specs, finished)
	}})
	if len(rounds) != 3 || len(rounds[1]) != 3*5 || len(rounds[2]) != 3*2 {
		t.Fatalf("the rounds are not the runs, all trials and all winners: %d of them, the second with %d runs", len(rounds), len(rounds[1]))
	}
	seen := map[string]bool{}
	for _, trial := range rounds[1] {
		plan, err := runner.Plan(t.Context(), trial, nil)
		if err != nil || seen[plan.ID] || trial.Side != experiments.Validation || trial.Splits != 2 || trial.Method == "kcca" && trial.Params["kappa"] != 0.3 {
			t.Errorf("a trial is wasted, off the validation side, or moves what was set: %v, %v", trial.Args(), err)
		}
		seen[plan.ID] = true
	}
	here, _ := asking(t, map[string]any{"X": []int{1}})
	var last State
	for i, result := range fill(t, here, request, Options{Update: func(s State) { last = s }}) {
		if !reflect.DeepEqual(result.Metrics, results[i].Metrics) || !reflect.DeepEqual(result.Tuning, results[i].Tuning) {
			t.Errorf("result %d depends on where it ran", i)
		}
	}
	if last.Share != 1 || last.Left != 0 {
		t.Errorf("it ended at a share of %v, with %v left", last.Share, last.Left)
	}
	table := report.Tables(results)[0]
	if cells := table.Rows[0].Cells; len(table.Rows) != 4 || !table.Columns[1].Tuned || cells[0].Run != results[0] || cells[1].Run != results[1] {
		t.Errorf("default and tuned scores are not side by side:\n%s", report.Text(results, 200))
	}
	if d := table.Differences(0, 1)[2]; d.Base != results[1].ID {
		t.Errorf("tuned kissme is set against %s, not tuned xqda", d.Base)
	}
}

func TestWinnersDoNotDependOnTestRows(t *testing.T) {
	var tuned []*experiments.Result
	for _, spoil := range []bool{false, true} {
		arrays := fixedPeople()
		if x := arrays["X"].(linalg.Matrix); spoil {
			for row := 120; row < x.Rows; row += 3 {
				slices.Reverse(x.Row(row))
			}
		}
		runner, request := asking(t, arrays, "kissme")
		request.Base.Splits, request.Tune = 3, 8
		tuned = append(tuned, fill(t, runner, request, Options{})[1])
	}
	if !reflect.DeepEqual(tuned[0].Tuning, tuned[1].Tuning) || tuned[0].Metrics["map"].Mean == tuned[1].Metrics["map"].Mean {
		t.Errorf("other test rows must change the score, and not the winners: %v and %v", tuned[0].Tuning.Settings, tuned[1].Tuning.Settings)
	}
}

func TestACellPastALimitDoesNotStopTuning(t *testing.T) {
	runner, request := asking(t, synthetic.Landmarks(120, 20, 16, 4, 1), "itq", "lsh")
	request.Base.Splits, request.Tune, request.Bits = 1, 2, []int{64}
	var statuses []experiments.Status
	for _, result := range fill(t, runner, request, Options{}) {
		statuses = append(statuses, result.Status)
	}
	if want := []experiments.Status{experiments.Limit, experiments.Limit, experiments.Done, experiments.Done}; !slices.Equal(statuses, want) {
		t.Errorf("statuses %v", statuses)
	}
}
