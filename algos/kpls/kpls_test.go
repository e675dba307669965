package kpls

import (
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
	"ranklab/algos/internal/twoview"
	"ranklab/internal/linalg"
)

func TestTheFirstFactorsCovaryMostAndAllAreOrthonormal(t *testing.T) {
	x, y := linalg.Convert[float64](toy.Gaussian(12, 9, 1)), linalg.Convert[float64](toy.Gaussian(12, 7, 2))
	found, err := twoview.Factors(t.Context(), [2]linalg.Matrix64{linalg.RowGram(x), linalg.RowGram(y)}, 11, algos.Discard, mostCovariant)
	toy.Must(t, err)
	for _, factors := range found {
		toy.Same(t, "TᵀT, up to the lesser rank", linalg.ColumnGram(factors), linalg.Identity[float64](7), 1e-9)
	}
	svd, err := linalg.NewSVD(linalg.MulTN(x, y))
	toy.Must(t, err)
	want := linalg.Mul(x, linalg.Columns(svd.U, 0, 1)).Data
	linalg.Normalize(want)
	agreement := linalg.Dot(want, linalg.Columns(found[0], 0, 1).Data)
	toy.Near(t, "the first factor against XᵀY's first singular vector", agreement*agreement, 1, 1e-4)
}

func TestIdenticalViewsScoreZero(t *testing.T) {
	toy.IdenticalViews(t, Method(), algos.Params{"form": crossView})
	toy.IdenticalViews(t, Method(), algos.Params{"form": modeA})
}
