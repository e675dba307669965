package dhpe

import (
	"cmp"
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

// Encode takes the rows whole, so that their nearest views are a stage.
func (h graphHash) Encode(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	projections, err := h.project(ctx, rows)
	return algos.Encoding{Codes: algos.Pack(projections)}, err
}

func (h graphHash) Project(ctx context.Context, x linalg.Matrix) (linalg.Matrix, error) {
	return h.project(ctx, algos.Rows{X: x})
}

func (h graphHash) project(ctx context.Context, rows algos.Rows) (linalg.Matrix, error) {
	if err := hashing.CheckRows(rows.X, h.Views.X.Cols); err != nil {
		return linalg.Matrix{}, err
	}
	nearest, err := h.Views.nearest(ctx, rows, h.Links, algos.Discard)
	if err != nil {
		return linalg.Matrix{}, err
	}
	return linalg.SparseMul(exemplarMap(nearest, h.W.Rows, h.Sigma), h.W), ctx.Err()
}

func (graphHash) Distance() algos.Distance { return hashing.Hamming() }

// textHash is ranklab's extension: a ridge regression from the listed rows' text to
// their codes, with thresholds at the mean text. A few steps of the solver are
// enough for signs, and keep the cost small for runs that never encode text.
func textHash(ctx context.Context, set algos.Training, rows []int, codes linalg.Matrix) (hashing.Linear, error) {
	const steps = 10
	text := linalg.GatherSparse(set.Tags, rows)
	mean := make([]float32, text.Cols)
	for k, j := range text.Index {
		mean[j] += text.Value[k] / float32(text.Rows)
	}
	ridge := linalg.SumSquares(text.Value) / float64(text.Rows) // a row's mean squared length
	w, err := solveHash(ctx, text, hashing.Signs(codes), float32(cmp.Or(ridge, 1)), steps)
	return hashing.Linear{Mean: mean, W: w}, err
}

// solveHash returns W = (VᵀV + ηI)⁻¹VᵀB by conjugate gradients on all bits at once,
// preconditioned by the diagonal.
func solveHash(ctx context.Context, v linalg.Sparse, b linalg.Matrix, eta float32, mostSteps int) (linalg.Matrix, error) {
	const tolerance = 1e-5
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
