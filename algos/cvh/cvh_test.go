package cvh

import (
	"math"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

// W must solve C_xt·C_tt⁻¹·C_tx·w = ρ²·C_xx·w, which is solved here directly.
func TestDirectionsSolveTheCanonicalEigenproblem(t *testing.T) {
	const bits, ridge = 4, 0.05
	set := toy.Clusters(150, 20, 5)
	both, _ := toy.Fit[hashing.CrossModal](t, Method(), set, algos.Params{"bits": bits, "ridge": ridge})
	model := both.Function.(hashing.Linear)
	x, text := linalg.Convert[float64](toy.Centred(set.X)), linalg.Convert[float64](toy.Centred(set.Tags.Dense()))
	cxx, ctt, ctx := linalg.ColumnGram(x), linalg.ColumnGram(text), linalg.MulTN(text, x)
	linalg.AddDiagonal(cxx, ridge*linalg.Trace(cxx)/float64(cxx.Rows))
	solved, err := linalg.SolveRidge(ctt, ridge*linalg.Trace(ctt)/float64(ctt.Rows), ctx)
	toy.Must(t, err)
	explained, w := linalg.MulTN(ctx, solved), linalg.Convert[float64](model.W)
	eigen, err := linalg.EigenGeneral(explained, cxx, bits)
	toy.Must(t, err)
	toy.Same(t, "WᵀC_xxW", linalg.MulTN(w, linalg.Mul(cxx, w)), linalg.Identity[float64](bits), 1e-4)
	squared := hashing.ScaleRows(linalg.Identity[float64](bits), func(j int) float64 { return eigen.Values[j] })
	toy.Same(t, "the squared correlations", linalg.MulTN(w, linalg.Mul(explained, w)), squared, 1e-4)
	between := linalg.MulTN(linalg.Convert[float64](both.Text.(hashing.Linear).W), linalg.Mul(ctx, w))
	correlations := hashing.ScaleRows(linalg.Identity[float64](bits), func(j int) float64 { return math.Sqrt(eigen.Values[j]) })
	toy.Same(t, "the correlations of the two views' bits", between, correlations, 1e-4)
}
