// Package kcca implements regularised kernel canonical correlation analysis
// between the images that two cameras take of the same people.
package kcca

import (
	"context"
	"errors"
	"math"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/kernels"
	"ranklab/algos/internal/pairs"
	"ranklab/algos/internal/span"
	"ranklab/algos/internal/twoview"
	"ranklab/internal/linalg"
)

// Method declares kcca.
func Method() algos.Method {
	return algos.Method{
		Name: "kcca", Title: "Kernel canonical correlation analysis",
		Summary:  "Maps each of two cameras into a space where their images of one person correlate.",
		Citation: "Lisanti, Masi, Del Bimbo, ICDSC 2014",
		Task:     algos.ReID, Group: algos.GroupReID, Origin: algos.Published, Revision: 1,
		Quadratic: kernels.Quadratic,
		Needs:     algos.Needs{Cameras: true},
		Params: append([]algos.Param{
			{Name: "kappa", Symbol: "κ", Type: algos.Float, Min: 0.001, Max: 1, Default: 0.5, Paper: 0.5,
				Help: "Moves from maximising correlation (near 0) to maximising covariance (1)."},
			{Name: "eta", Symbol: "η", Type: algos.Float, Max: 1000, Log: true, Default: 1, Paper: 1,
				Help: "How much of each kernel's trace may be dropped, smallest eigenvalues first."},
		}, kernels.Params(algos.Auto, 2)...),
		Tune: []algos.Tunable{{Param: "kappa", Min: 0.01, Max: 1}, kernels.TuneWidth()},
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
	matched := match(set, slices.Min(set.Cameras), params.Int("samples")/2)
	if len(matched[0]) < 2 {
		return nil, algos.Failed, errors.New("kcca needs two or more training identities that both cameras see")
	}
	views := pairs.Views{Probes: matched[0], Gallery: matched[1], TwoCameras: true}
	return twoview.Train(ctx, set, views, params, observer, func(centred [2]linalg.Matrix64) ([2]linalg.Matrix64, error) {
		return correlate(centred, params.Float("kappa"), params.Float("eta"))
	})
}

func correlate(centred [2]linalg.Matrix64, kappa, eta float64) (maps [2]linalg.Matrix64, err error) {
	var sides [2]side
	for v, k := range centred {
		eigen, err := span.Principal(k)
		if err != nil {
			return maps, err
		}
		sides[v] = newSide(eigen, kappa, eta)
	}
	svd, err := linalg.NewSVD(linalg.MulTN(sides[0].scores, sides[1].scores))
	if err != nil {
		return maps, err
	}
	return [2]linalg.Matrix64{linalg.Mul(sides[0].weights, svd.U), linalg.Mul(sides[1].weights, svd.V)}, nil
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
