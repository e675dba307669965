// Package ccaitq is iterative quantisation of the directions that correlate best
// with the labels, each weighted by its correlation.
package ccaitq

import (
	"cmp"
	"context"
	"errors"
	"math"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/paired"
	"ranklab/algos/internal/pca"
	"ranklab/internal/linalg"
)

// Method declares CCA-ITQ.
func Method() algos.Method {
	return algos.Method{
		Name: "cca-itq", Title: "Iterative quantisation after canonical correlation",
		Summary:  "Rotates the directions that correlate best with the labels, so that rounding them to signs loses least.",
		Citation: "Gong, Lazebnik, Gordo and Perronnin, TPAMI 2013",
		Task:     algos.Hashing, Group: algos.GroupSupervised, Origin: algos.Published, Revision: 1,
		Needs: algos.Needs{Labels: true},
		Params: []algos.Param{
			algos.Bits(),
			hashing.Weight("ridge", "ε", 1e-4, "Ridge on the covariances of the features and of the labels."),
			algos.Iterations(50),
		},
		Tune:      []algos.Tunable{{Param: "ridge", Min: 1e-6, Max: 0.1}, {Param: "iterations", Min: 1, Max: 200}},
		Objective: []algos.TermInfo{{Name: "quantisation", Formula: "‖B − VR‖²"}},
		Memory: func(shape algos.Shape, _ algos.Params) int64 {
			shape.Tags = shape.Classes
			return paired.Memory(shape)
		},
		Train: train,
	}
}

var errUncorrelated = errors.New("no direction of the features correlates with the labels")

// directions returns the mean, and at most that many canonical directions, scaled so
// that a variate's deviation is its correlation.
func directions(ctx context.Context, set algos.Training, ridge float64, most int) ([]float32, linalg.Matrix, error) {
	const leastCorrelation = 1e-4
	views, err := algos.Stage(ctx, set.Rows, "labelled views", "", func() (paired.Views, error) {
		return paired.Of(ctx, set.Rows, set.Classes().Dense())
	})
	if errors.Is(err, paired.ErrSameText) {
		err = errUncorrelated
	}
	if err != nil {
		return nil, linalg.Matrix{}, err
	}
	n := float64(set.X.Rows)
	canonical, err := views.Canonical(n*ridge, n*ridge)
	var scales []float32
	for _, correlation := range canonical.Correlations {
		if correlation > leastCorrelation && len(scales) < most {
			scales = append(scales, float32(correlation*math.Sqrt(n)))
		}
	}
	if scales == nil {
		return nil, linalg.Matrix{}, cmp.Or(err, errUncorrelated)
	}
	p := linalg.Columns(canonical.Image, 0, len(scales))
	linalg.EachRow(p, func(_ int, row []float32) { linalg.MulElements(scales, row) })
	return views.Image.Mean, p, nil
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	observer.Progress("canonical directions", 0, 0)
	mean, p, err := directions(ctx, set, params.Float("ridge"), params.Int("bits"))
	if err != nil {
		return nil, algos.Failed, err
	}
	v, err := pca.Centred{X: set.X, Mean: mean}.Mul(ctx, p)
	if err != nil {
		return nil, algos.Failed, err
	}
	rotation, stop, err := hashing.Rotate(ctx, set, v, params, observer)
	if err != nil {
		return nil, stop, err
	}
	return hashing.Linear{Mean: mean, W: linalg.Mul(p, rotation)}, stop, nil
}
