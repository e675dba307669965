package tprl

import (
	"ranklab/algos"
	"ranklab/internal/linalg"
)

// gradients holds the solver's gradients and the space that they are formed in.
type gradients struct {
	byCodes, byM, byB algos.Matrix
	spread            algos.Matrix // Ψ_B times something
	degree            []float32    // Ψ_B·1
	form              algos.Matrix // AᵀΨ_M·A
	left, right       algos.Matrix // the rows that count in a product
}

func newGradients(n, k int) gradients {
	tall, square := func() algos.Matrix { return algos.NewMatrix(n, k) }, func() algos.Matrix { return algos.NewMatrix(k, k) }
	return gradients{tall(), square(), square(), tall(), make([]float32, n), square(), tall(), tall()}
}

// codeGradient returns ∂A = 2(AD − X)Dᵀ + 2λA + 4Ψ_M·AM + 4Ψ_B·AB. As
// Ψ_M = diag(degree) − Ψ_B, the last two are 4·degree⊙AM − 4Ψ_B·A(M − B), and
// every dense product in it is known from scoring the current point.
func (v *solver) codeGradient() algos.Matrix {
	now := &v.now
	v.ranking.spread(now.triplets, now.cross, v.spread, v.degree)
	for i, degree := range v.degree {
		row := v.byCodes.Row(i)
		copy(row, now.ag.Row(i))
		linalg.Axpby(-2, now.target.Row(i), 2, row)
		linalg.Axpy(4*degree, now.am.Row(i), row)
		linalg.Axpy(-4, v.spread.Row(i), row)
	}
	return v.byCodes
}

// metricGradient returns ∂W_M = 4W_M·AᵀΨ_M·A + 2α₁W_M, if W_M is learned, and
// ∂W_B = 2AᵀΨ_B·A + 2α₂W_B.
func (v *solver) metricGradient() (byM, byB algos.Matrix) {
	now := &v.now
	v.ranking.spread(now.triplets, now.a, v.spread, v.degree)
	v.weightedProduct(v.byB, v.spread, func(i int) float32 {
		if linalg.Dot(v.spread.Row(i), v.spread.Row(i)) == 0 {
			return 0
		}
		return 1
	})
	symmetrise(v.byB)
	if v.roleM == learned {
		v.weightedProduct(v.form, now.a, func(i int) float32 { return v.degree[i] })
		linalg.Axpy(-1, v.byB.Data, v.form.Data)
		linalg.Gemm(linalg.Plain, linalg.Plain, 4, now.metric.wm, v.form, 0, v.byM)
		linalg.Axpy(float32(2*v.alpha1), now.metric.wm.Data, v.byM.Data)
	}
	linalg.Axpby(float32(2*v.alpha2), now.metric.wb.Data, 2, v.byB.Data)
	return v.byM, v.byB
}

// weightedProduct sets dst = Aᵀ·diag(weight)·Y, leaving out the rows of zero
// weight, which are many once few triplets are violated.
func (v *solver) weightedProduct(dst, y algos.Matrix, weight func(i int) float32) {
	kept := 0
	for i := range y.Rows {
		if w := weight(i); w != 0 {
			copy(v.left.Row(kept), v.now.a.Row(i))
			copy(v.right.Row(kept), y.Row(i))
			linalg.Scale(w, v.right.Row(kept))
			kept++
		}
	}
	linalg.Gemm(linalg.Transposed, linalg.Plain, 1, v.left.Slice(0, kept), v.right.Slice(0, kept), 0, dst)
}
