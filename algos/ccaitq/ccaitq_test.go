package ccaitq

import (
	"math"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

// With P's columns ρ_k·w_k, PᵀC_xxP holds the squared correlations, which are found
// here from C_xt·C_tt⁻¹·C_tx·w = ρ²·C_xx·w. RRᵀ = I then makes WWᵀ = PPᵀ.
func TestDirectionsAreWeightedByTheirCorrelations(t *testing.T) {
	const rows, ridge = 150, 1e-4
	set := toy.Clusters(rows, 20, 5)
	_, p, err := directions(t.Context(), set, ridge, 16)
	toy.Must(t, err)
	x, y := linalg.Convert[float64](toy.Centred(set.X)), linalg.Convert[float64](toy.Centred(set.Classes().Dense()))
	cxx, cyx := linalg.ColumnGram(x), linalg.MulTN(y, x)
	linalg.AddDiagonal(cxx, rows*ridge)
	solved, err := linalg.SolveRidge(linalg.ColumnGram(y), rows*ridge, cyx)
	toy.Must(t, err)
	eigen, err := linalg.EigenGeneral(linalg.MulTN(cyx, solved), cxx, 4)
	toy.Must(t, err)
	exact := linalg.Convert[float64](p)
	want := hashing.ScaleRows(linalg.Identity[float64](4), func(j int) float64 { return rows * eigen.Values[j] })
	toy.Same(t, "PᵀXᵀXP", linalg.MulTN(exact, linalg.Mul(cxx, exact)), want, 1e-3)

	model, trace := toy.Fit[hashing.Linear](t, Method(), set, algos.Params{"bits": 16})
	trace.Falls(t)
	toy.Same(t, "WWᵀ", linalg.RowGram(model.W), linalg.RowGram(p), 1e-3)
}

func TestTwoClassesMakeAllBitsAlike(t *testing.T) {
	set := toy.Clusters(60, 8, 2)
	model, _ := toy.Fit[hashing.Linear](t, Method(), set, algos.Params{"bits": 6})
	for _, agreement := range linalg.ColumnGram(toy.Encode(t, model, set.X).Codes.Signs()).Data {
		toy.Near(t, "the agreement of two bits", math.Abs(float64(agreement)), 60, 0)
	}
}
