// Package xqda implements cross-view quadratic discriminant analysis: a subspace
// in which pairs of different people differ more than pairs of one person, and
// the Gaussian likelihood ratio of the two kinds of pair within it.
package xqda

import (
	"context"
	"fmt"

	"ranklab/algos"
	"ranklab/algos/internal/detach"
	"ranklab/algos/internal/models"
	"ranklab/algos/internal/pairs"
	"ranklab/algos/internal/span"
	"ranklab/internal/linalg"
)

const publishedRidge = 0.001

// Method declares xqda.
func Method() algos.Method {
	return algos.Method{
		Name: "xqda", Title: "Cross-view quadratic discriminant analysis",
		Summary:  "Learns a subspace and a metric from the covariances of matching and non-matching cross-camera differences.",
		Citation: "Liao, Hu, Zhu, Li, CVPR 2015",
		Task:     algos.ReID, Group: algos.GroupReID, Origin: algos.Published, Revision: 1,
		Params: []algos.Param{
			{Name: "lambda", Symbol: "λ", Type: algos.Float, Min: 1e-12, Max: 1e12, Log: true, Default: algos.Auto, Paper: publishedRidge,
				Help: "Ridge on the same-identity covariance. Auto is 0.001 for rows of about unit length, and follows their scale otherwise."},
			{Name: "dimensions", Symbol: "r", Type: algos.Int, Min: 1, Max: 4096, Log: true, Default: algos.Auto,
				Help: "Size of the subspace. Auto keeps every direction in which non-matches differ more than matches."},
		},
		Check: models.Size{Name: "dimensions"}.CheckLinear,
		Memory: func(shape algos.Shape, _ algos.Params) int64 {
			return 2*span.Memory(shape) + 24*int64(shape.Rows)*int64(span.MaxRank(shape))
		},
		Train: train,
	}
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	s, err := span.Of(ctx, set, false, observer)
	if err != nil {
		return nil, algos.Failed, err
	}
	observer.Progress("subspace", 0, 0)
	squaredLength := s.Energy / float64(set.X.Rows)
	ridge := params.Resolve("lambda", publishedRidge*(squaredLength/min(max(squaredLength, 0.25), 4)), observer)
	views := set.Cameras
	if views == nil || pairs.Count(pairs.Groups(set.Labels)) == pairs.Count(byBoth(set.Labels, views)) {
		observer.Note("No training identity is seen by two cameras, so XQDA learns from all pairs of images.")
		views = make([]int, set.X.Rows)
		for i := range views {
			views[i] = i
		}
	}
	model, err := detach.Run(ctx, func() (*models.Linear, error) {
		same, different := moments(linalg.Convert[float64](s.Coordinates), set.Labels, views)
		linalg.AddDiagonal(same, ridge)
		w, metric, err := solve(same, different, params.Int("dimensions"))
		if err != nil {
			return nil, fmt.Errorf("%w: raise lambda", err)
		}
		return &models.Linear{Map: s.Map.Then(linalg.Convert[float32](w)),
			Metric: algos.Distance{Kind: algos.Quadratic, M: linalg.Convert[float32](metric)}}, nil
	})
	if err != nil {
		return nil, algos.Failed, err
	}
	observer.Resolved("dimensions", float64(model.Metric.M.Rows))
	return model, algos.Solved, nil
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
func moments(x linalg.Matrix64, labels, views []int) (same, different linalg.Matrix64) {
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
