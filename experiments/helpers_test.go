package experiments

import (
	"context"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/internal/synthetic"
)

// scripted trains lsh after reporting an objective that its parameters dictate.
func init() {
	algos.Register(algos.Method{
		Name: "scripted", Task: algos.Hashing, Revision: 1,
		Params: []algos.Param{
			{Name: "beta", Symbol: "β", Type: algos.Float, Max: 10, Default: 1},
			{Name: "fault", Type: algos.Choice, Choices: []string{"none", "nan", "panic"}, Default: "none"},
		},
		Train: func(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
			for n := 1; n <= 4; n++ {
				loss := 10 - params.Float("beta")*float64(n)
				if n == 3 && params.Choice("fault") == "nan" {
					loss = math.NaN()
				}
				if params.Choice("fault") == "panic" || set.Labels != nil {
					panic("scripted")
				}
				err := algos.Report(ctx, observer, algos.Iteration{Number: n, Total: 4, Objective: loss, Terms: []algos.Term{{Name: "loss", Value: loss}}})
				if err != nil {
					return nil, "", err
				}
			}
			lsh, _ := algos.Lookup("lsh")
			return lsh.Fit(ctx, set, nil, nil)
		},
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func writeSet(tb testing.TB, arrays map[string]any) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "set.npz")
	if err := data.WriteNPZ(path, arrays); err != nil {
		tb.Fatal(err)
	}
	return path
}

func landmarkArrays() map[string]any { return synthetic.Landmarks(300, 40, 30, 6, 1) }
func landmarks(tb testing.TB) string { return writeSet(tb, landmarkArrays()) }
func people(tb testing.TB) string    { return writeSet(tb, synthetic.People(60, 2, 50, 0.4)) }

func newRunner(tb testing.TB) *Runner { return must(NewRunner(Config{Home: tb.TempDir()})) }

func run(tb testing.TB, r *Runner, spec Spec) *Result {
	tb.Helper()
	result, err := r.Run(tb.Context(), spec, RunOptions{})
	if err != nil {
		tb.Fatal(err)
	}
	return result
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}
