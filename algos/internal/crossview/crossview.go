// Package crossview holds cross-view quadratic discriminant analysis, for xqda and
// for the methods that build on it.
package crossview

import (
	"context"
	"fmt"

	"ranklab/algos"
	"ranklab/algos/internal/models"
	"ranklab/algos/internal/pairs"
	"ranklab/algos/internal/span"
	"ranklab/internal/linalg"
)

// PublishedRidge suits rows of about unit length.
const PublishedRidge = 0.001

// UsualRidge returns the published ridge, scaled with the rows if their mean squared
// length is outside ¼ to 4.
func UsualRidge(s span.Span) float64 {
	squaredLength := s.Energy / float64(s.Coordinates.Rows)
	return PublishedRidge * (squaredLength / min(max(squaredLength, 0.25), 4))
}

// Memory estimates the bytes that training needs.
func Memory(shape algos.Shape, _ algos.Params) int64 {
	rank := int64(span.MaxRank(shape))
	return span.Memory(shape) + 4*rank*(10*rank+int64(shape.Cols))
}

// RidgeParam declares the ridge of a method that builds on XQDA.
func RidgeParam(usual float64) algos.Param {
	return algos.Param{Name: "ridge", Type: algos.Float, Min: 1e-4, Max: 1000, Log: true, Default: usual,
		Help: "The ridge of the XQDA that it builds on, as a multiple of xqda's own."}
}

// Base trains the XQDA that RidgeParam describes, and also returns the training
// rows in its subspace.
func Base(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (*models.Linear, algos.Matrix, error) {
	s, err := span.Of(ctx, set, false, observer)
	if err != nil {
		return nil, algos.Matrix{}, err
	}
	found, err := Solve(ctx, set, s, params.Float("ridge")*UsualRidge(s), 0, observer)
	if err != nil {
		return nil, algos.Matrix{}, err
	}
	return found.Model(s), linalg.Mul(s.Coordinates, found.W), nil
}

// Subspace is XQDA's W, from the coordinates of a span, and its metric M.
type Subspace struct{ W, M algos.Matrix }

// Model returns the subspace as a model of rows.
func (found Subspace) Model(s span.Span) *models.Linear {
	return &models.Linear{Map: s.Map.Then(found.W), Metric: algos.Distance{Kind: algos.Quadratic, M: found.M}}
}

// Solve finds the subspace within the span of the set's rows. Zero dimensions means
// every direction in which non-matches differ more than matches.
func Solve(ctx context.Context, set algos.Training, s span.Span, ridge float64, dimensions int, observer algos.Observer) (Subspace, error) {
	observer.Progress("subspace", 0, 0)
	views := set.Cameras
	if views == nil || pairs.Count(pairs.Groups(set.Labels)) == pairs.Count(byBoth(set.Labels, views)) {
		observer.Note("No training identity is seen by two cameras, so XQDA learns from all pairs of images.")
		views = linalg.Counting(0, set.X.Rows)
	}
	return algos.SharedStage(ctx, set.Rows, "cross-view subspace", fmt.Sprint(ridge, dimensions), func() (Subspace, error) {
		same, different := moments(s.Coordinates, set.Labels, views)
		linalg.AddDiagonal(same, ridge)
		w, metric, err := solve(same, different, dimensions)
		if err != nil {
			return Subspace{}, fmt.Errorf("%w: raise the ridge of XQDA", err)
		}
		return Subspace{linalg.Convert[float32](w), linalg.Convert[float32](metric)}, nil
	})
}

func byBoth(labels, views []int) [][]int {
	keys := make([][2]int, len(labels))
	for i := range keys {
		keys[i] = [2]int{labels[i], views[i]}
	}
	return pairs.Groups(keys)
}

// moments returns Σ_I and Σ_E, the second moments of the differences between rows
// of different views, for the same and for different identities. Taking the pairs
// within a view from all pairs serves any number of cameras.
func moments[T linalg.Float](x linalg.Dense[T], labels, views []int) (same, different linalg.Matrix64) {
	across := func(all, withinViews [][]int) (linalg.Matrix64, int) {
		sum := pairs.Scatter(x, all)
		linalg.Axpy(-1, pairs.Scatter(x, withinViews).Data, sum.Data)
		return sum, pairs.Count(all) - pairs.Count(withinViews)
	}
	same, matches := across(pairs.Groups(labels), byBoth(labels, views))
	different, total := across(pairs.Groups(make([]int, x.Rows)), pairs.Groups(views))
	linalg.Axpy(-1, same.Data, different.Data)
	linalg.Scale(1/float64(matches), same.Data)
	linalg.Scale(1/float64(max(total-matches, 1)), different.Data)
	return same, different
}

// solve returns W, the leading left singular vectors of Σ_I⁻¹Σ_E, and the metric
// (WᵀΣ_IW)⁻¹ − (WᵀΣ_EW)⁻¹. Zero dimensions means those with singular value above 1.
func solve(same, different linalg.Matrix64, dimensions int) (w, metric linalg.Matrix64, err error) {
	ratio, err := linalg.SolveRidge(same, 0, different)
	if err != nil {
		return w, metric, err
	}
	eigen, err := linalg.EigenSym(linalg.RowGram(ratio))
	if err != nil {
		return w, metric, err
	}
	if dimensions == 0 {
		dimensions = 1
		for dimensions < len(eigen.Values) && eigen.Values[dimensions] > max(1, 1e-14*eigen.Values[0]) {
			dimensions++
		}
	}
	w = linalg.Columns(eigen.Vectors, 0, min(dimensions, len(eigen.Values)))
	project := func(m linalg.Matrix64) linalg.Matrix64 { return linalg.MulTN(w, linalg.Mul(m, w)) }
	metric, err = pairs.LikelihoodRatio(project(same), project(different), 1e-12)
	return w, metric, err
}
