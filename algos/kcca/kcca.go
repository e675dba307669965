// Package kcca implements regularised kernel canonical correlation analysis
// between the images that two cameras take of the same people.
package kcca

import (
	"context"
	"errors"
	"math"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/detach"
	"ranklab/algos/internal/kernels"
	"ranklab/algos/internal/pairs"
	"ranklab/algos/internal/span"
	"ranklab/internal/linalg"
)

// Method declares kcca.
func Method() algos.Method {
	return algos.Method{
		Name: "kcca", Title: "Kernel canonical correlation analysis",
		Summary:  "Maps each of two cameras into a space where their images of one person correlate.",
		Citation: "Lisanti, Masi, Del Bimbo, ICDSC 2014",
		Task:     algos.ReID, Group: algos.GroupReID, Origin: algos.Published, Revision: 1,
		Needs: algos.Needs{Cameras: true},
		Params: append([]algos.Param{
			{Name: "kappa", Symbol: "κ", Type: algos.Float, Min: 0.001, Max: 1, Default: 0.5, Paper: 0.5,
				Help: "Moves from maximising correlation (near 0) to maximising covariance (1)."},
			{Name: "eta", Symbol: "η", Type: algos.Float, Max: 1000, Log: true, Default: 1, Paper: 1,
				Help: "How much of each kernel's trace may be dropped, smallest eigenvalues first."},
		}, kernels.Params(algos.Auto, 2)...),
		Check: func(shape algos.Shape, _ algos.Params) error {
			if shape.Cameras > 2 {
				return &algos.LimitError{Param: "cameras", Value: shape.Cameras, Limit: 2, Reason: "it correlates one view with another"}
			}
			return nil
		},
		Memory: kernels.Memory(32), Train: train,
	}
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	m := &model{}
	m.Views[0].Camera, m.Views[1].Camera = slices.Min(set.Cameras), slices.Max(set.Cameras)
	matched := match(set, m.Views[0].Camera, params.Int("samples")/2)
	if len(matched[0]) < 2 {
		return nil, algos.Failed, errors.New("kcca needs two or more training identities that both cameras see")
	}
	var (
		sides [2]side
		means [2]algos.Matrix
	)
	for v := range sides {
		kernel, k, err := kernels.Fit(ctx, set.Rows, matched[v], params, observer)
		if err != nil {
			return nil, algos.Failed, err
		}
		eigen, err := span.Principal(ctx, kernels.Centre(k))
		if err != nil {
			return nil, algos.Failed, err
		}
		m.Views[v].Map.Kernel, sides[v] = kernel, newSide(eigen, params.Float("kappa"), params.Float("eta"))
		means[v] = algos.Matrix{Rows: 1, Cols: k.Cols, Data: linalg.ColumnMeans(k)}
	}
	observer.Progress("correlation", 0, 0)
	svd, err := detach.Run(ctx, func() (linalg.SVD, error) { return linalg.NewSVD(linalg.MulTN(sides[0].scores, sides[1].scores)) })
	if err != nil {
		return nil, algos.Failed, err
	}
	for v, rotation := range []linalg.Matrix64{svd.U, svd.V} {
		view := &m.Views[v]
		view.Map.A = linalg.Convert[float32](linalg.Mul(sides[v].weights, rotation))
		view.Offset = linalg.Mul(means[v], view.Map.A).Data
	}
	return m, algos.Solved, nil
}

// match draws an image from each camera for up to limit identities that have both.
func match(set algos.Training, first, limit int) (matched [2][]int) {
	rng, people := set.Rand("cross-camera pairs"), pairs.Groups(set.Labels)
	for _, person := range rng.Perm(len(people)) {
		var seen [2][]int
		for _, i := range people[person] {
			v := min(1, set.Cameras[i]-first)
			seen[v] = append(seen[v], i)
		}
		if len(seen[0]) == 0 || len(seen[1]) == 0 || len(matched[0]) == limit {
			continue
		}
		for v, rows := range seen {
			matched[v] = append(matched[v], rows[rng.IntN(len(rows))])
		}
	}
	return matched
}

// side is one camera's K̄ = U·diag(e)·Uᵀ, whitened under g = (1 − κ)e + κ.
type side struct {
	scores  linalg.Matrix64 // U·√(e/g)
	weights linalg.Matrix64 // U/√(eg), whose columns sum to zero as those of U do
}

func newSide(eigen linalg.Eigen, kappa, eta float64) side {
	rank := len(eigen.Values)
	for dropped := 0.0; rank > 1 && dropped+eigen.Values[rank-1] <= eta; rank-- {
		dropped += eigen.Values[rank-1]
	}
	s := side{linalg.Columns(eigen.Vectors, 0, rank), linalg.Columns(eigen.Vectors, 0, rank)}
	for at := range s.scores.Data {
		e := eigen.Values[at%rank]
		s.weights.Data[at] /= math.Sqrt(e * ((1-kappa)*e + kappa))
		s.scores.Data[at] = e * s.weights.Data[at]
	}
	return s
}
