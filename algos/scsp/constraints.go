package scsp

import "ranklab/internal/linalg"

// weights is one block's pair of symmetric matrices, W_M and W_B. The inner product
// of two lists of them is half the sum of all their element-wise products.
type weights struct{ m, b linalg.Matrix64 }

func (w weights) both() [2]linalg.Matrix64 { return [2]linalg.Matrix64{w.m, w.b} }

// constraints stands for one block of every Ψ_i: the feature map of pair i less
// its mean over the probe's non-matches. The two parts of Ψ_i are
// c·(d_iᵀd_i − m_iᵀm_i − C) and c·(v_iᵀg_i + g_iᵀv_i), which are never formed.
type constraints struct {
	d, m       linalg.Matrix64 // the probe's u less its match's, and less the gallery's mean
	v, g       linalg.Matrix64 // the probe's v, and its match's less the gallery's mean
	covariance linalg.Matrix64 // C, of the gallery's u
	c          float64
}

// newConstraints takes the whitened coordinates of row-aligned pairs, and ω/L.
func newConstraints(probes, gallery linalg.Matrix64, weight float64) *constraints {
	n := float64(probes.Rows)
	u, v := split(probes)
	matchU, matchV := split(gallery)
	meanU := linalg.ColumnMeans(matchU)
	k := &constraints{d: u.Clone(), m: linalg.Centred(u, meanU), v: v, g: linalg.Centred(matchV, linalg.ColumnMeans(matchV)),
		covariance: linalg.ColumnGram(linalg.Centred(matchU, meanU)), c: weight * n / (n - 1)}
	linalg.Axpy(-1, matchU.Data, k.d.Data)
	linalg.Scale(1/n, k.covariance.Data)
	return k
}

func (k *constraints) zero() weights {
	return weights{linalg.New[float64](k.d.Cols, k.d.Cols), linalg.New[float64](k.v.Cols, k.v.Cols)}
}

// addForms adds factor·x_i·W·y_iᵀ to dst_i.
func addForms(dst []float64, factor float64, x, w, y linalg.Matrix64) {
	linalg.EachRow(linalg.Mul(x, w), func(i int, row []float64) { dst[i] += factor * linalg.Dot(row, y.Row(i)) })
}

// addMargins adds this block's share of ⟨W, Ψ_i⟩ to dst_i.
func (k *constraints) addMargins(dst []float64, w weights) {
	addForms(dst, k.c/2, k.d, w.m, k.d)
	addForms(dst, -k.c/2, k.m, w.m, k.m)
	addForms(dst, k.c, k.v, w.b, k.g)
	spread := k.c / 2 * linalg.Dot(w.m.Data, k.covariance.Data)
	for i := range dst {
		dst[i] -= spread
	}
}

// addCombination adds factor·Σ α_iΨ_i to w.
func (k *constraints) addCombination(w weights, factor float64, alpha []float64) {
	weighted := func(x linalg.Matrix64) linalg.Matrix64 {
		x = x.Clone()
		linalg.EachRow(x, func(i int, row []float64) { linalg.Scale(alpha[i], row) })
		return x
	}
	factor *= k.c
	linalg.Gemm(linalg.Transposed, linalg.Plain, factor, weighted(k.d), k.d, 1, w.m)
	linalg.Gemm(linalg.Transposed, linalg.Plain, -factor, weighted(k.m), k.m, 1, w.m)
	total := 0.0
	for _, a := range alpha {
		total += a
	}
	linalg.Axpy(-factor*total, k.covariance.Data, w.m.Data)
	cross := linalg.MulTN(weighted(k.v), k.g)
	linalg.Axpy(factor, cross.Data, w.b.Data)
	linalg.Axpy(factor, linalg.Transpose(cross).Data, w.b.Data)
}

// addGram adds this block's share of ⟨Ψ_i, Ψ_j⟩ to h_ij.
func (k *constraints) addGram(h linalg.Matrix64) {
	half := k.c * k.c / 2
	addProducts := func(factor float64, a, b linalg.Matrix64) {
		linalg.EachRow(h, func(i int, row []float64) {
			left, right := a.Row(i), b.Row(i)
			for j := range row {
				row[j] += half * factor * left[j] * right[j]
			}
		})
	}
	addSquares := func(factor float64, a linalg.Matrix64) { addProducts(factor, a, a) }
	addSquares(1, linalg.RowGram(k.d))
	addSquares(1, linalg.RowGram(k.m))
	cross := linalg.MulNT(k.d, k.m)
	addSquares(-1, cross)
	addSquares(-1, linalg.Transpose(cross))
	addProducts(2, linalg.RowGram(k.v), linalg.RowGram(k.g))
	cross = linalg.MulNT(k.v, k.g)
	addProducts(2, cross, linalg.Transpose(cross))

	own, shared := make([]float64, h.Rows), linalg.SumSquares(k.covariance.Data)
	addForms(own, 1, k.m, k.covariance, k.m)
	addForms(own, -1, k.d, k.covariance, k.d)
	linalg.EachRow(h, func(i int, row []float64) {
		for j := range row {
			row[j] += half * (own[i] + own[j] + shared)
		}
	})
}
