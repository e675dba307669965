package kcca

import (
	"errors"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
	"ranklab/algos/internal/twoview"
	"ranklab/internal/linalg"
)

func TestProjectionsMeetTheirConstraints(t *testing.T) {
	const kappa = 0.3
	set := toy.Clusters(60, 15, 20) // the first camera has two images of each
	m, _ := toy.Fit[*twoview.Model](t, Method(), set, algos.Params{"kappa": kappa, "eta": 0.2})
	var scores [2]algos.Matrix // K̄A
	for v, view := range m.Views {
		e, err := view.Encode(t.Context(), algos.Rows{X: view.Map.Kernel.Anchors.X})
		toy.Must(t, err)
		scores[v] = e.Vectors
		constraint := linalg.ColumnGram(scores[v])
		linalg.Gemm(linalg.Transposed, linalg.Plain, kappa, view.Map.A, scores[v], 1-kappa, constraint)
		toy.Same(t, "Aᵀ((1−κ)K̄² + κK̄)A", constraint, linalg.Identity[float32](constraint.Rows), 1e-3)
	}
	sigma := linalg.MulTN(scores[0], scores[1])
	if sigma.Rows >= 19 {
		t.Errorf("η dropped nothing: %d components", sigma.Rows)
	}
	for i := range sigma.Rows {
		if s := sigma.At(i, i); s <= 0 || s >= 1/(1-kappa) {
			t.Errorf("correlation %d is %g", i, s)
		}
		sigma.Set(i, i, 0)
	}
	toy.Same(t, "AᵀK̄K̄B off its diagonal", sigma, algos.NewMatrix(sigma.Rows, sigma.Rows), 1e-3)
}

func TestAThirdCameraIsRefused(t *testing.T) {
	set := toy.Clusters(20, 5, 10)
	m, _ := toy.Fit[algos.Model](t, Method(), set, nil)
	set.Cameras[3] = 2
	if _, err := m.Encode(t.Context(), set.Rows); err == nil {
		t.Error("it was encoded")
	}
	_, _, err := Method().Fit(t.Context(), set, nil, nil)
	if _, ok := errors.AsType[*algos.LimitError](err); !ok {
		t.Errorf("training gave %v", err)
	}
}
