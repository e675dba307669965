package experiments

import (
	"context"
	"fmt"
	"maps"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/internal/synthetic"
)

func sameNumbers(a, b *Result) bool {
	return reflect.DeepEqual(a.Metrics, b.Metrics) && reflect.DeepEqual(a.Trace, b.Trace) &&
		reflect.DeepEqual(a.Curves, b.Curves) && reflect.DeepEqual(a.Queries, b.Queries)
}

func TestNumbersDoNotDependOnThreadsOrCaches(t *testing.T) {
	for method, set := range map[string]string{"dhpe": landmarks(t), "tprl": people(t)} {
		spec, warm := Spec{Data: set, Method: method, Splits: 2}, newRunner(t)
		other := spec
		other.Params = algos.Params{"beta": 0.3}
		run(t, warm, other)
		previous := runtime.GOMAXPROCS(1)
		cold := run(t, newRunner(t), spec)
		runtime.GOMAXPROCS(5)
		if !sameNumbers(cold, run(t, warm, spec)) {
			t.Errorf("%s differs between a cold run on one thread and a warm one on five", method)
		}
		runtime.GOMAXPROCS(previous)
		spec.FirstSplit, spec.Splits = 1, 1
		if alone := run(t, warm, spec); alone.Metrics["map"].Mean != cold.Metrics["map"].Values[1] {
			t.Errorf("%s: split 1 scores differently when run alone", method)
		}
	}
}

func TestMovingAWeightRecomputesNoStage(t *testing.T) {
	for _, c := range []struct{ method, set, weights string }{{"dhpe", landmarks(t), "alpha beta mu"}, {"tprl", people(t), "alpha beta tau"}} {
		r := newRunner(t)
		run(t, r, Spec{Data: c.set, Method: c.method, Splits: 2})
		before := r.StageCounts()
		for weight := range strings.FieldsSeq(c.weights) {
			run(t, r, Spec{Data: c.set, Method: c.method, Splits: 2, Params: algos.Params{weight: 0.05}})
		}
		if after := r.StageCounts(); len(before) < 2 || !maps.Equal(before, after) {
			t.Errorf("%s: stages went from %v to %v", c.method, before, after)
		}
	}
}

func TestRenamingLabelsChangesNoScore(t *testing.T) {
	arrays := landmarkArrays()
	want := run(t, newRunner(t), Spec{Data: writeSet(t, arrays), Method: "itq", Params: algos.Params{"bits": 16}})
	var gaps []int
	var names []string
	for _, label := range arrays["labels"].([]int) {
		gaps, names = append(gaps, []int{769, 1, 3, 12, 0, 5}[label]), append(names, fmt.Sprint("site ", 9-label))
	}
	for _, labels := range []any{gaps, names} {
		arrays["labels"] = labels
		if !sameNumbers(want, run(t, newRunner(t), Spec{Data: writeSet(t, arrays), Method: "itq", Params: algos.Params{"bits": 16}})) {
			t.Errorf("labels of type %T change the scores", labels)
		}
	}
}

func TestTiesDoNotFavourAFileSortedByClass(t *testing.T) {
	arrays := landmarkArrays()
	clear(arrays["X"].(data.Matrix).Data)
	arrays["X"].(data.Matrix).Set(0, 0, 1) // or the audit would stop the run
	result := run(t, newRunner(t), Spec{Data: writeSet(t, arrays), Method: "euclidean", Splits: 1})
	// In file order the first class would find all its matches first, and the last none.
	if first := result.Queries[0]; slices.Max(first.AP) > 0.35 || slices.Max(first.FirstMatch) > 60 {
		t.Errorf("with every distance tied, AP reaches %v and a first match is at %d", slices.Max(first.AP), slices.Max(first.FirstMatch))
	}
}

func TestRefusalsComeBeforeTraining(t *testing.T) {
	broken := landmarkArrays()
	broken["X"].(data.Matrix).Set(6, 0, float32(math.NaN()))
	tiny := synthetic.Landmarks(12, 64, 8, 2, 1) // two queries leave ten training rows
	for _, c := range []struct {
		spec   Spec
		status Status
		want   string
	}{
		{Spec{Data: writeSet(t, tiny), Method: "itq", Params: algos.Params{"bits": 16}}, Limit, "limit of 9"},
		{Spec{Data: people(t), Method: "dhpe"}, Failed, "learns from tags"},
		{Spec{Data: people(t), Method: "tprl", Protocol: "market"}, Failed, "fixed query and gallery"},
		{Spec{Data: people(t), Method: "tprl", Protocol: "landmark"}, Failed, "learns from labels"},
		{Spec{Data: people(t), Method: "lsh"}, Failed, "five or more images"},
		{Spec{Data: people(t), Method: "tprl", Params: algos.Params{"beta": -1}}, Failed, "out of range"},
		{Spec{Data: writeSet(t, broken), Method: "lsh"}, Failed, "row 7"},
	} {
		r := newRunner(t)
		result, err := r.Run(t.Context(), c.spec, RunOptions{})
		wantError(t, err, c.want)
		if result.Status != c.status || r.StageCounts()["scaling"] > 0 {
			t.Errorf("%s: status %s after the stages %v", c.want, result.Status, r.StageCounts())
		}
	}
}

func TestDivergenceStallsAndPanics(t *testing.T) {
	r, set := newRunner(t), landmarks(t)
	with := func(params algos.Params) (*Result, error) {
		return r.Run(t.Context(), Spec{Data: set, Method: "scripted", Params: params}, RunOptions{})
	}
	result, err := with(algos.Params{"fault": "nan", "beta": 2})
	wantError(t, err, "iteration 3", "loss")
	if result.Status != Diverged || !strings.Contains(result.Advice, "β from 2 toward 1") {
		t.Errorf("status %s, advice %q", result.Status, result.Advice)
	}
	if stalled := must(with(algos.Params{"beta": 0.001})); !strings.Contains(stalled.Advice, "hardly moved") {
		t.Errorf("advice for a flat objective: %q", stalled.Advice)
	}
	if healthy := must(with(nil)); healthy.Advice != "" {
		t.Errorf("advice for a falling objective: %q", healthy.Advice)
	}
	if result, err = with(algos.Params{"fault": "panic"}); result.Status != Failed || err == nil {
		t.Errorf("a panic gave status %s and %v", result.Status, err)
	}
}

func TestPauseStepAndStop(t *testing.T) {
	r, spec, monitor := newRunner(t), Spec{Data: landmarks(t), Method: "scripted"}, NewMonitor()
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan *Result)
	monitor.Pause()
	go func() {
		result, _ := r.Run(ctx, spec, RunOptions{Monitor: monitor})
		ended <- result
	}()
	for iteration := 1; iteration <= 2; iteration++ {
		monitor.Step() // the first comes before training, and must not count
		for monitor.Progress().Iteration < iteration {
			<-monitor.Changed()
		}
	}
	stop()
	stopped := <-ended
	if stopped.Status != Stopped || len(stopped.Trace) > 3 || len(stopped.Trace) < 2 {
		t.Fatalf("status %s after %d iterations", stopped.Status, len(stopped.Trace))
	}
	if again := run(t, r, spec); again.Reused || again.Status != Done || r.Store().Has(stopped.ID) {
		t.Error("a stopped run must not be reused, and gives way to the finished one")
	}
}

func TestSplitsSideBySideAreSteppedInTurn(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	monitor, ended := NewMonitor(), make(chan *Result)
	r, spec := newRunner(t), Spec{Data: landmarks(t), Method: "scripted", Splits: 3}
	monitor.Pause()
	go func() {
		result, _ := r.Run(t.Context(), spec, RunOptions{Monitor: monitor})
		ended <- result
	}()
	for iteration := 1; iteration <= 4; iteration++ {
		for monitor.Progress().Iteration < iteration {
			<-monitor.Changed()
		}
		if p := monitor.Progress(); p.Split != 0 || len(p.Result.Trace) != iteration {
			t.Errorf("at step %d the monitor shows split %d with %d points", iteration, p.Split, len(p.Result.Trace))
		}
		monitor.Step()
	}
	monitor.Resume()
	trace := (<-ended).Trace
	for i, point := range trace {
		if len(trace) != 12 || point.Split != i/4 || point.Iteration != i%4+1 {
			t.Fatalf("point %d of %d is %+v", i, len(trace), point)
		}
	}
}

func TestLearnedCodesGoIntoTheDatabase(t *testing.T) {
	r, spec := newRunner(t), Spec{Data: landmarks(t), Method: "dhpe", Splits: 1}
	learned := must(r.Restore(t.Context(), run(t, r, spec).Summary, 0, nil))
	spec.Options = algos.Params{"database": "encoded"}
	encoded := must(r.Restore(t.Context(), run(t, r, spec).Summary, 0, nil))
	rows, codes := learned.Pipeline.Model().(algos.CodeLearner).LearnedCodes()
	for i, row := range rows {
		if !slices.Equal(learned.GalleryEncoding.Codes.Row(row), codes.Row(i)) {
			t.Fatalf("training row %d lost its learned code", row)
		}
	}
	if reflect.DeepEqual(learned.GalleryEncoding, encoded.GalleryEncoding) {
		t.Error("database=encoded changes nothing")
	}
}

func TestRestoreGivesTheRankingsThatWereScored(t *testing.T) {
	for _, spec := range []Spec{
		{Data: landmarks(t), Method: "dhpe", Splits: 2, Side: Validation},
		{Data: people(t), Method: "xqda", Splits: 2},
		{Data: people(t), Method: "cosine", Splits: 2, Options: algos.Params{"rerank": true}},
	} {
		first := newRunner(t)
		result := run(t, first, spec)
		for split, scores := range result.Queries {
			trained := must(must(NewRunner(Config{Home: first.Home()})).Restore(t.Context(), result.Summary, split, nil))
			for query, want := range scores.FirstMatch {
				if got := 1 + slices.IndexFunc(trained.Ranking(query), func(m Match) bool { return m.Relevant }); got != want {
					t.Fatalf("%s, split %d, query %d: first match at %d, scored at %d", spec.Method, split, query, got, want)
				}
			}
		}
	}
}

func TestCrossValidationAsksEveryTrainingRowOnce(t *testing.T) {
	result := run(t, newRunner(t), Spec{Data: landmarks(t), Method: "lsh", Splits: 1, Side: CrossValidation})
	if rows := slices.Compact(slices.Sorted(slices.Values(result.Queries[0].Rows))); len(rows) != 240 {
		t.Errorf("%d distinct queries, want the 240 training rows", len(rows))
	}
}

func TestVerifyNoticesChangedData(t *testing.T) {
	arrays := landmarkArrays()
	r, path := newRunner(t), writeSet(t, arrays)
	result := run(t, r, Spec{Data: path, Method: "lsh"})
	if v := must(r.Verify(t.Context(), result, nil)); !v.Same {
		t.Errorf("%+v", v)
	}
	slices.Reverse(arrays["X"].(data.Matrix).Data[:4000])
	if err := data.WriteNPZ(path, arrays); err != nil {
		t.Fatal(err)
	}
	if v := must(r.Verify(t.Context(), result, nil)); v.Same || !strings.Contains(v.Cause, "data") {
		t.Errorf("%+v", v)
	}
}

func TestAMethodWithoutWeightsIsNotToldToChangeThem(t *testing.T) {
	flat := &Result{Summary: Summary{Status: Done}, Trace: []TracePoint{{Objective: 1}, {Objective: 1}, {Objective: 1}}}
	for name, advised := range map[string]bool{"itq": false, "dhpe": true} {
		method := must(algos.Lookup(name))
		flat.Params = must(algos.Complete(method.Params, nil))
		if advice := advise(flat, method); strings.Contains(advice, "weights") != advised {
			t.Errorf("%s: %q", name, advice)
		}
	}
}
