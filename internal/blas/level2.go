package blas

import (
	"math"

	"ranklab/internal/kernels"
	"ranklab/internal/parallel"
)

// AddMulVec adds op(A)·x to y.
func AddMulVec(op Op, a View[float64], x, y []float64) {
	if parallel.Check(); a.Cols == 0 {
		return
	}
	whole := a.Rows &^ 3
	if op == Transposed {
		for i := 0; i < whole; i += 4 {
			kernels.AxpyFour(a.Data[i*a.Stride:], a.Stride, x[i:], y[:a.Cols])
		}
		for i := whole; i < a.Rows; i++ {
			kernels.Axpy(x[i], a.Row(i), y)
		}
		return
	}
	for i := 0; i < whole; i += 4 {
		kernels.DotFour(a.Data[i*a.Stride:], a.Stride, x[:a.Cols], y[i:])
	}
	for i := whole; i < a.Rows; i++ {
		y[i] += kernels.Dot(a.Row(i), x)
	}
}

// From symvParallelRows on, a symmetric product is summed in SymvBands bands of
// equal area. Both decide the rounding.
const (
	symvParallelRows = 768
	SymvBands        = 8
)

// Symv sets y = A·x, given the upper triangle of a symmetric A. It needs
// SymvBands·len(x) entries of scratch.
func Symv(a View[float64], x, y, scratch []float64) {
	n := a.Rows
	clear(y[:n])
	if n < symvParallelRows {
		addSymmetricRows(a, 0, n, x, y)
		return
	}
	top := func(band int) int {
		if band == 0 {
			return 0
		}
		return n - int(float64(n)*math.Sqrt(1-float64(band)/SymvBands))&^3
	}
	parallel.Each(SymvBands, func(band int) {
		if n%2 == 1 { // a reduction shrinks A by one each time: start with what is still cached
			band = SymvBands - 1 - band
		}
		partial := scratch[band*n:][:n]
		clear(partial[top(band):])
		addSymmetricRows(a, top(band), top(band+1), x, partial)
	})
	for band := range SymvBands {
		kernels.Axpy(1, scratch[band*n:][top(band):n], y[top(band):])
	}
}

// addSymmetricRows adds to y what rows [from, to) of the upper triangle, and
// their mirror image, contribute to A·x.
func addSymmetricRows(a View[float64], from, to int, x, y []float64) {
	n, s, i := a.Rows, a.Stride, from
	for ; (to-i)%4 != 0; i++ {
		row := a.Row(i)
		y[i] += kernels.Dot(row[i:], x[i:])
		kernels.Axpy(x[i], row[i+1:], y[i+1:])
	}
	for ; i < to; i += 4 {
		corner, u, v := a.Data[i*s+i:], x[i:][:4], y[i:][:4]
		r0, r1, r2, r3 := corner[:4], corner[s:][:4], corner[2*s:][:4], corner[3*s:][:4]
		var sums [4]float64
		kernels.DotAxpyFour(corner[4:], s, x[i+4:n], sums[:], u, y[i+4:])
		v[0] += r0[0]*u[0] + r0[1]*u[1] + r0[2]*u[2] + r0[3]*u[3] + sums[0]
		v[1] += r0[1]*u[0] + r1[1]*u[1] + r1[2]*u[2] + r1[3]*u[3] + sums[1]
		v[2] += r0[2]*u[0] + r1[2]*u[1] + r2[2]*u[2] + r2[3]*u[3] + sums[2]
		v[3] += r0[3]*u[0] + r1[3]*u[1] + r2[3]*u[2] + r3[3]*u[3] + sums[3]
	}
}
