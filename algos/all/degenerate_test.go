package all

import (
	"context"
	"errors"
	"fmt"
	"math"
	"testing"
	"time"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

func TestNonFiniteRowsAreRefused(t *testing.T) {
	everyMethod(t, func(t *testing.T, m algos.Method) {
		for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
			set := small()
			set.X.Set(5, 3, float32(bad))
			if model, stop, err := m.Fit(t.Context(), set, quick(m), nil); err == nil || model != nil || stop != algos.Failed {
				t.Errorf("training on %v ended as %q", bad, stop)
			}
		}
	})
}

// checkSurvives wants finite distances or a clear error, and returns the error.
func checkSurvives(ctx context.Context, t *testing.T, m algos.Method, set algos.Training, params algos.Params) error {
	t.Helper()
	model, _, err := m.Fit(ctx, set, params, nil)
	if err != nil {
		checkClear(t, err)
		return err
	}
	encoding, err := model.Encode(t.Context(), set.Rows)
	toy.Must(t, err)
	if encoding.Len() != set.X.Rows || linalg.FirstNonFinite(model.Distance().Between(encoding, encoding)) >= 0 {
		t.Error("its distances are missing or not finite")
	}
	return nil
}

func altered(change func(i int, row []float32, x algos.Matrix)) algos.Training {
	set := small()
	for i := range set.X.Rows {
		change(i, set.X.Row(i), set.X)
	}
	return set
}

func retagged(tags algos.Matrix, dense bool) algos.Training {
	set := small()
	set.Tags, set.DenseText = linalg.Sparsify(tags), dense
	return set
}

func TestDegenerateDataGivesAResultOrAClearError(t *testing.T) {
	someTags := small().Tags.Dense()
	clear(someTags.Slice(0, 20).Data)
	cases := []struct {
		name     string
		set      algos.Training
		mustWork bool
	}{
		{"constant column", altered(func(_ int, row []float32, _ algos.Matrix) { row[2] = 7 }), true},
		{"repeated column", altered(func(_ int, row []float32, _ algos.Matrix) { row[2] = row[1] }), true},
		{"zero row", altered(func(_ int, _ []float32, x algos.Matrix) { clear(x.Row(0)) }), true},
		{"every row twice", altered(func(i int, row []float32, x algos.Matrix) { copy(row, x.Row(i%48)) }), true},
		{"more columns than rows", toy.Clusters(48, 211, classes), true},
		{"untagged rows", retagged(someTags, false), true},
		{"dense text", retagged(toy.Gaussian(96, 12, 1), true), true},
		{"no tag in use", retagged(algos.NewMatrix(96, 12), false), false},
		{"two distinct rows", altered(func(i int, row []float32, x algos.Matrix) { copy(row, x.Row(i%2)) }), false},
		{"all zero", altered(func(_ int, row []float32, _ algos.Matrix) { clear(row) }), false},
		{"large values", altered(func(_ int, row []float32, _ algos.Matrix) { linalg.Scale(1e6, row) }), false},
		{"small values", altered(func(_ int, row []float32, _ algos.Matrix) { linalg.Scale(1e-6, row) }), false},
		{"one column", toy.Clusters(24, 1, 3), false},
		{"one row", toy.Clusters(1, 24, 1), false},
		{"two rows", toy.Clusters(2, 24, 2), false},
		{"three rows", toy.Clusters(3, 24, 2), false},
	}
	everyMethod(t, func(t *testing.T, m algos.Method) {
		for _, c := range cases {
			t.Run(c.name, func(t *testing.T) {
				err := checkSurvives(t.Context(), t, m, c.set, quick(m))
				if err != nil && c.mustWork {
					t.Error(err)
				}
				if _, limited := errors.AsType[*algos.LimitError](err); limited && m.Task == algos.Hashing {
					_ = checkSurvives(t.Context(), t, m, c.set, with(quick(m), "bits", 1)) // a clear error is fine here too
				}
			})
		}
	})
}

// Some extremes would train for hours. Being stopped counts as a clear error, so
// the time limit can let a fault through, but cannot fail a sound method.
func TestExtremeSettingsGiveAResultOrAClearError(t *testing.T) {
	set := toy.Clusters(48, 24, classes)
	everyMethod(t, func(t *testing.T, m algos.Method) {
		for _, p := range m.Params {
			if p.Type != algos.Int && p.Type != algos.Float {
				continue
			}
			for _, value := range []float64{p.Min, p.Max} {
				params := with(quick(m), p.Name, value)
				complete, err := algos.Complete(m.Params, params)
				toy.Must(t, err)
				if m.Memory != nil && m.Memory(set.Shape(), complete) > 128<<20 {
					continue
				}
				t.Run(fmt.Sprint(p.Name, "=", value), func(t *testing.T) {
					ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
					defer cancel()
					_ = checkSurvives(ctx, t, m, set, params) // it has judged the error
				})
			}
		}
	})
}
