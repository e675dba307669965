package khpca

import (
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
	"ranklab/algos/internal/twoview"
	"ranklab/internal/linalg"
)

func TestFactorsAreOrthonormalAndPrincipalIfTheViewsAgree(t *testing.T) {
	k, other := linalg.RowGram(linalg.Convert[float64](toy.Gaussian(12, 9, 1))), linalg.RowGram(linalg.Convert[float64](toy.Gaussian(12, 9, 2)))
	found, err := twoview.Factors(t.Context(), [2]linalg.Matrix64{k, other}, 6, algos.Discard, consensus)
	toy.Must(t, err)
	toy.Same(t, "SᵀS", linalg.ColumnGram(found[0]), linalg.Identity[float64](6), 1e-9)

	found, err = twoview.Factors(t.Context(), [2]linalg.Matrix64{k, k}, 1, algos.Discard, consensus)
	toy.Must(t, err)
	eigen, err := linalg.EigenTop(k, 1)
	toy.Must(t, err)
	agreement := linalg.Dot(found[0].Data, eigen.Vectors.Data)
	toy.Near(t, "the consensus against the first eigenvector", agreement*agreement, 1, 1e-3)
}

func TestIdenticalViewsScoreZero(t *testing.T) { toy.IdenticalViews(t, Method(), nil) }
