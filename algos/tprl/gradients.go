package tprl

import (
	"ranklab/algos"
	"ranklab/internal/linalg"
)

// gradients holds a part's gradients and the space that they are formed in. They leave
// out the part's weight, so that one step size serves all parts.
type gradients struct {
	byCodes, byM, byB algos.Matrix
	form              algos.Matrix // AᵀΨ_M·A
	left, right       algos.Matrix // the rows that count in a product
}

func newGradients(n, k int) gradients {
	tall, square := func() algos.Matrix { return algos.NewMatrix(n, k) }, func() algos.Matrix { return algos.NewMatrix(k, k) }
	return gradients{tall(), square(), square(), square(), tall(), tall()}
}

// codeGradient returns ∂A = 2(AD − X)Dᵀ + 2λA + 4Ψ_M·AM + 4Ψ_B·AB. As
// Ψ_M = diag(degree) − Ψ_B, the last two are 4·degree⊙AM − 4Ψ_B·A(M − B), and
// every dense product in it is known from scoring the current point.
func (p *part) codeGradient(psi links) algos.Matrix {
	now := &p.now
	linalg.EachRow(p.byCodes, func(i int, row []float32) {
		copy(row, now.ag.Row(i))
		linalg.Axpby(-2, now.target.Row(i), 2, row)
		if degree := psi.degree[i]; degree != 0 {
			linalg.Axpy(4*degree, now.am.Row(i), row)
		}
	})
	psi.addProduct(p.byCodes, -4, now.cross)
	return p.byCodes
}

// metricGradient returns ∂W_M = 4W_M·AᵀΨ_M·A + 2α₁(W_M − its rest), if W_M is learned,
// and ∂W_B = 2AᵀΨ_B·A + 2α₂(W_B − its rest).
func (p *part) metricGradient(psi links) (byM, byB algos.Matrix) {
	now := &p.now
	p.halfForm(psi)
	symmetrise(p.byB)
	if p.roleM == learned {
		kept := 0
		for i, degree := range psi.degree {
			if degree != 0 {
				copy(p.left.Row(kept), now.a.Row(i))
				linalg.Scale(degree, p.right.Row(kept)[:copy(p.right.Row(kept), now.a.Row(i))])
				kept++
			}
		}
		linalg.Gemm(linalg.Transposed, linalg.Plain, 1, p.left.Slice(0, kept), p.right.Slice(0, kept), 0, p.form)
		linalg.Axpy(-1, p.byB.Data, p.form.Data)
		linalg.Gemm(linalg.Plain, linalg.Plain, 4, now.metric.wm, p.form, 0, p.byM)
		linalg.Axpy(float32(2*p.alpha1), now.metric.wm.Data, p.byM.Data)
		linalg.AddDiagonal(p.byM, float32(-2*p.alpha1*p.restM))
	}
	linalg.Axpby(float32(2*p.alpha2), now.metric.wb.Data, 2, p.byB.Data)
	linalg.AddDiagonal(p.byB, float32(-2*p.alpha2*p.restB))
	return p.byM, p.byB
}

// halfForm sets byB = w·AᵀSA, whose symmetric part is AᵀΨ_B·A. S has a row only for
// the first of a violated triplet, so the product shrinks as they become few.
func (p *part) halfForm(psi links) {
	kept, last := 0, int32(-1)
	for _, e := range psi.edges { // in the order of their first rows
		if e.i != last {
			copy(p.left.Row(kept), p.now.a.Row(int(e.i)))
			clear(p.right.Row(kept))
			kept, last = kept+1, e.i
		}
		linalg.Axpy(e.weight, p.now.a.Row(int(e.j)), p.right.Row(kept-1))
	}
	linalg.Gemm(linalg.Transposed, linalg.Plain, 2, p.left.Slice(0, kept), p.right.Slice(0, kept), 0, p.byB)
}
