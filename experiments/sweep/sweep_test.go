package sweep

import (
	"context"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"ranklab/algos"
	_ "ranklab/algos/all"
	"ranklab/data"
	"ranklab/experiments"
	"ranklab/internal/synthetic"
)

func setUp(t *testing.T, method string) (*experiments.Runner, experiments.Spec) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "set.npz")
	if err := data.WriteNPZ(path, synthetic.Landmarks(200, 20, 16, 4, 1)); err != nil {
		t.Fatal(err)
	}
	runner, err := experiments.NewRunner(experiments.Config{Home: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	return runner, experiments.Spec{Data: path, Method: method, Splits: 2}
}

func mustRun(t *testing.T, runner *experiments.Runner, request Request, options Options) Outcome {
	t.Helper()
	o, err := Run(t.Context(), runner, request, options)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

// scoring returns an executor that trains nothing, and scores each split by a formula.
func scoring(score func(spec experiments.Spec, split int) float64) experiments.Executor {
	return func(_ context.Context, specs []experiments.Spec, finished func(int, *experiments.Result)) error {
		for i, spec := range slices.Backward(specs) {
			var stat experiments.Stat
			status := experiments.Done
			for split := spec.FirstSplit; split < spec.FirstSplit+spec.Splits; split++ {
				value := score(spec, split)
				if math.IsNaN(value) {
					status = experiments.Diverged
					break
				}
				stat.Values, stat.Mean = append(stat.Values, value), stat.Mean+value/float64(spec.Splits)
			}
			one := experiments.Curve{X: []float64{1}, Y: []float64{1}}
			finished(i, &experiments.Result{
				Summary: experiments.Summary{Spec: spec, Status: status, Metrics: map[string]experiments.Stat{"map@50": stat}},
				Curves:  experiments.Curves{CMC: one, PrecisionScope: one, PrecisionRecall: one},
			})
		}
		return nil
	}
}

func TestEachSplitHasItsOwnWinner(t *testing.T) {
	runner, base := setUp(t, "dhpe")
	validation := map[float64][]float64{1: {0.5, 0.1}, 2: {0.4, 0.4}, 3: {0.1, 0.5}, 4: {0.9, math.NaN()}}
	o := mustRun(t, runner, Request{Base: base, Axes: []Axis{{Param: "β", Values: []any{1, 2, 3, 4}}}}, Options{
		Execute: scoring(func(spec experiments.Spec, split int) float64 {
			if spec.Side == experiments.Test {
				return spec.Params.Float("beta") / 10
			}
			return validation[spec.Params.Float("beta")][split]
		})})
	if got := o.Tuned.Metrics["map@50"].Values; !slices.Equal(got, []float64{0.1, 0.3}) || o.Best() != 1 || o.Trials[3].Status != experiments.Diverged {
		t.Errorf("tuned scores %v, best mean at trial %d", got, o.Best())
	}
}

func TestAGridIsOrderedStoredAndResumed(t *testing.T) {
	runner, base := setUp(t, "itq")
	request := Request{Base: base, Axes: []Axis{{Param: "bits", Values: []any{4, 8, 99}}, {Param: "iterations", Values: []any{2, 5}}}}
	first := mustRun(t, runner, request, Options{})
	again := mustRun(t, runner, request, Options{})
	for i, trial := range again.Trials {
		want := algos.Params{"bits": []float64{4, 8, 99}[i/2], "iterations": []float64{2, 5}[i%2]}
		if !reflect.DeepEqual(trial.Setting, want) || trial.Result.Side != experiments.Validation {
			t.Errorf("trial %d is %v on the %s side", i, trial.Setting, trial.Result.Side)
		}
		if i < 4 && !trial.Result.Reused || i >= 4 && trial.Status != experiments.Limit {
			t.Errorf("trial %d: status %s, reused %v", i, trial.Status, trial.Result.Reused)
		}
	}
	stored, err := List(runner.Store())
	if err != nil || len(stored) != 1 || !reflect.DeepEqual(stored[0].Tuned.Metrics, first.Tuned.Metrics) {
		t.Fatalf("stored %d sweeps: %v", len(stored), err)
	}
	if reopened := mustRun(t, runner, stored[0].Request, Options{}); reopened.ID != first.ID {
		t.Errorf("the stored request is sweep %s, not %s", reopened.ID, first.ID)
	}
}

func TestTPERepeatsAndClosesIn(t *testing.T) {
	runner, base := setUp(t, "dhpe")
	miss := func(setting algos.Params) float64 { return math.Abs(math.Log10(setting.Float("beta")) - 1) }
	search := func(how Search) (settings []algos.Params, lateMiss float64) {
		o := mustRun(t, runner, Request{Base: base, Search: how, Trials: 40, Axes: []Axis{{Param: "beta", Min: 1e-3, Max: 1e3}}},
			Options{Execute: scoring(func(spec experiments.Spec, _ int) float64 { return 1 / (1 + miss(spec.Params)) })})
		for i, trial := range o.Trials {
			if settings = append(settings, trial.Setting); i >= 20 {
				lateMiss += miss(trial.Setting)
			}
		}
		return settings, lateMiss
	}
	first, guided := search(TPE)
	second, _ := search(TPE)
	_, blind := search(Random)
	if !reflect.DeepEqual(first, second) || guided > 0.7*blind {
		t.Errorf("repeats: %v; its later trials miss by %.1f decades in all, and random ones by %.1f", reflect.DeepEqual(first, second), guided, blind)
	}
}

func TestOpenAxesSurroundTheResolvedDefault(t *testing.T) {
	runner, base := setUp(t, "dhpe")
	o := mustRun(t, runner, Request{Base: base, Search: Random, Trials: 4, Axes: []Axis{{Param: "beta"}}}, Options{})
	centre := o.Trials[0].Result.Resolved["beta"]
	for _, trial := range o.Trials[1:] {
		if ratio := trial.Setting.Float("beta") / centre; !(ratio >= 0.1 && ratio <= 10) {
			t.Errorf("β = %v, where auto is %v", trial.Setting["beta"], centre)
		}
	}
}

func TestMistakenRequests(t *testing.T) {
	runner, base := setUp(t, "dhpe")
	for axes, want := range map[string]string{
		"": "nothing to sweep", "bta=1": `did you mean "beta"`, "beta=-1,2": "out of range", "beta=1:2": "a grid needs values",
		"beta=2:1": "low:high", "beta=1 β=2": "swept twice", "beta=1,5,": "must be a number",
	} {
		request := Request{Base: base}
		var err error
		for text := range strings.FieldsSeq(axes) {
			var axis Axis
			axis, err = ParseAxis(text)
			request.Axes = append(request.Axes, axis)
		}
		if err == nil {
			_, err = Run(t.Context(), runner, request, Options{})
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", axes, err, want)
		}
	}
}
