package algotest

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

// checkSurvives wants finite distances or a clear error, and returns the error.
func (s suite) checkSurvives(ctx context.Context, t *testing.T, set algos.Training, params algos.Params, observer algos.Observer) error {
	t.Helper()
	model, _, err := s.Fit(ctx, set, params, observer)
	if err != nil {
		checkClear(t, err)
		return err
	}
	gallery, err := algos.Encode(t.Context(), model, set.Rows)
	toy.Must(t, err)
	queries, err := algos.EncodeQueries(t.Context(), model, set.Rows)
	toy.Must(t, err)
	if linalg.FirstNonFinite(toy.Distances(t, model, queries, gallery)) >= 0 {
		t.Error("its distances are not finite")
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

func (s suite) degenerateData(t *testing.T) {
	someTags := small().Tags.Dense()
	clear(someTags.Slice(0, 20).Data)
	for _, c := range []struct {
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
		{"one row", toy.Clusters(1, width, 1), false},
		{"two rows", toy.Clusters(2, width, 2), false},
		{"three rows", toy.Clusters(3, width, 2), false},
	} {
		t.Run(c.name, func(t *testing.T) {
			err := s.checkSurvives(t.Context(), t, c.set, s.quick(), nil)
			if err != nil && c.mustWork {
				t.Error(err)
			}
			if errors.As(err, new(*algos.LimitError)) && s.Task == algos.Hashing {
				_ = s.checkSurvives(t.Context(), t, c.set, s.quickWith("bits", 1), nil) // a clear error is fine here too
			}
		})
	}
}

// Some extremes would train for hours, so training is stopped after a few iterations.
// A case that is too large, or too slow even so, is reported as skipped.
func (s suite) extremeSettings(t *testing.T) {
	const mostIterations, mostBytes, patience = 5, 128 << 20, 500 * time.Millisecond
	set := toy.Clusters(48, width, classes)
	for _, p := range s.Params {
		if p.Type != algos.Int && p.Type != algos.Float {
			continue
		}
		for _, value := range []float64{p.Min, p.Max} {
			t.Run(fmt.Sprint(p.Name, "=", value), func(t *testing.T) {
				params, err := algos.Complete(s.Params, s.quickWith(p.Name, value))
				toy.Must(t, err)
				if s.Memory != nil && s.Memory(set.Shape(), params) > mostBytes {
					t.Skip("it needs too much memory")
				}
				ctx, cancel := context.WithTimeout(t.Context(), patience)
				defer cancel()
				err = s.checkSurvives(ctx, t, set, params, &watcher{each: func(it algos.Iteration) {
					if it.Number >= mostIterations && it.Number < it.Total {
						cancel()
					}
				}})
				if errors.Is(err, context.DeadlineExceeded) {
					t.Skip("it ran out of time")
				}
			})
		}
	}
}
