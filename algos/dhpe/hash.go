package dhpe

import (
	"context"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/internal/linalg"
)

// graphHash is the hash function H(x) = [v(x)W > 0].
type graphHash struct {
	Views views
	Links int
	Sigma float64
	W     linalg.Matrix
}

func (h graphHash) Encode(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	if err := hashing.CheckRows(rows.X, h.Views.X.Cols); err != nil {
		return algos.Encoding{}, err
	}
	nearest, err := h.Views.nearest(ctx, rows, h.Links, algos.Discard)
	if err != nil {
		return algos.Encoding{}, err
	}
	return algos.Encoding{Codes: algos.Pack(linalg.SparseMul(exemplarMap(nearest, h.W.Rows, h.Sigma), h.W))}, ctx.Err()
}

func (graphHash) Distance() algos.Distance { return hashing.Hamming() }

// solveHash returns W = (VᵀV + ηI)⁻¹VᵀB by conjugate gradients on all bits at once,
// preconditioned by the diagonal.
func solveHash(ctx context.Context, v linalg.Sparse, b linalg.Matrix, eta float32) (linalg.Matrix, error) {
	const tolerance, mostSteps = 1e-5, 500
	like := func() linalg.Matrix { return linalg.New[float32](v.Cols, b.Cols) }
	var (
		vt                      = linalg.TransposeSparse(v)
		residual                = linalg.SparseMul(vt, b)
		w, direction, product   = like(), like(), like()
		byRow                   = linalg.New[float32](b.Rows, b.Cols)
		inverseDiagonal         = make([]float64, v.Cols)
		size, previous, scalars = make([]float32, b.Cols), make([]float32, b.Cols), make([]float32, b.Cols)
		goal                    = tolerance * tolerance * linalg.SumSquares(residual.Data)
	)
	for e := range inverseDiagonal {
		_, weights := vt.Row(e)
		inverseDiagonal[e] = 1 / float64(linalg.Dot(weights, weights)+eta)
	}
	for step := 0; step < mostSteps && linalg.SumSquares(residual.Data) > goal && ctx.Err() == nil; step++ {
		copy(product.Data, residual.Data)
		hashing.ScaleRows(product, func(e int) float64 { return inverseDiagonal[e] })
		size, previous = previous, size
		columnDots(size, residual, product)
		quotients(scalars, size, previous)
		scaleColumns(direction, scalars)
		linalg.Axpy(1, product.Data, direction.Data)

		linalg.SparseMulTo(byRow, v, direction)
		linalg.SparseMulTo(product, vt, byRow)
		linalg.Axpy(eta, direction.Data, product.Data)
		columnDots(scalars, direction, product)
		quotients(scalars, size, scalars)
		linalg.EachRow(w, func(e int, row []float32) { linalg.AddProducts(scalars, direction.Row(e), row) })
		scaleColumns(product, scalars)
		linalg.Axpy(-1, product.Data, residual.Data)
	}
	return w, ctx.Err()
}

// columnDots sets dst[j] to the inner product of the j-th columns.
func columnDots(dst []float32, a, b linalg.Matrix) {
	clear(dst)
	for i := range a.Rows {
		linalg.AddProducts(a.Row(i), b.Row(i), dst)
	}
}

// quotients sets dst = a/b, and to zero where b vanishes: in the first step, and
// for a column that has converged.
func quotients(dst, a, b []float32) {
	for j, divisor := range b {
		if dst[j] = 0; divisor > 1e-30 {
			dst[j] = a[j] / divisor
		}
	}
}
