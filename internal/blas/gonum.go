package blas

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/gonum"

	"ranklab/internal/kernels"
)

func init() {
	blas32.Use(adapter{})
	blas64.Use(adapter{})
}

// adapter is gonum's BLAS with the routines that LAPACK leans on replaced.
type adapter struct{ gonum.Implementation }

func opOf(t blas.Transpose) Op { return t != blas.NoTrans }

func partOf(u blas.Uplo) Part {
	if u == blas.Upper {
		return Upper
	}
	return Lower
}

// operand returns the view v for which op(v) is rows × cols.
func operand[T Float](op Op, rows, cols int, data []T, stride int) View[T] {
	return View[T]{Stride: stride, Data: data}.blockOf(op, 0, 0, rows, cols)
}

func gemm[T Float](part Part, opA, opB Op, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) {
	Gemm(part, opA, opB, alpha, operand(opA, m, k, a, lda), operand(opB, k, n, b, ldb), beta, View[T]{m, n, ldc, c})
}

func (adapter) Sgemm(tA, tB blas.Transpose, m, n, k int, alpha float32, a []float32, lda int, b []float32, ldb int, beta float32, c []float32, ldc int) {
	gemm(Full, opOf(tA), opOf(tB), m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
}

func (adapter) Dgemm(tA, tB blas.Transpose, m, n, k int, alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	gemm(Full, opOf(tA), opOf(tB), m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
}

func (adapter) Dsyrk(ul blas.Uplo, t blas.Transpose, n, k int, alpha float64, a []float64, lda int, beta float64, c []float64, ldc int) {
	gemm(partOf(ul), opOf(t), !opOf(t), n, n, k, alpha, a, lda, a, lda, beta, c, ldc)
}

func (adapter) Dsyr2k(ul blas.Uplo, t blas.Transpose, n, k int, alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	gemm(partOf(ul), opOf(t), !opOf(t), n, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	gemm(partOf(ul), opOf(t), !opOf(t), n, n, k, alpha, b, ldb, a, lda, 1, c, ldc)
}

func triangle(side blas.Side, ul blas.Uplo, diag blas.Diag, m, n int, a []float64, lda int) Triangle {
	if side == blas.Left {
		n = m
	}
	return Triangle{View[float64]{n, n, lda, a}, partOf(ul), diag == blas.Unit}
}

func (adapter) Dtrsm(side blas.Side, ul blas.Uplo, tA blas.Transpose, diag blas.Diag, m, n int, alpha float64, a []float64, lda int, b []float64, ldb int) {
	if m == 0 || n == 0 {
		return
	}
	t, x := triangle(side, ul, diag, m, n, a, lda), View[float64]{m, n, ldb, b}
	scalePart(Full, alpha, x)
	if side == blas.Left {
		t.Solve(opOf(tA), x)
		return
	}
	turned := New[float64](n, m)
	Transpose(x, turned)
	t.Solve(!opOf(tA), turned)
	Transpose(turned, x)
}

// Dtrmm multiplies by the zeros too: LAPACK's triangles are a block wide.
func (adapter) Dtrmm(side blas.Side, ul blas.Uplo, tA blas.Transpose, diag blas.Diag, m, n int, alpha float64, a []float64, lda int, b []float64, ldb int) {
	t, out, in := triangle(side, ul, diag, m, n, a, lda).dense(), View[float64]{m, n, ldb, b}, New[float64](m, n)
	Copy(out, in)
	if side == blas.Left {
		Gemm(Full, opOf(tA), Plain, alpha, t, in, 0, out)
	} else {
		Gemm(Full, Plain, opOf(tA), alpha, in, t, 0, out)
	}
}

// gathered returns a contiguous copy of alpha·x.
func (impl adapter) gathered(n int, alpha float64, x []float64, inc int) []float64 {
	out := make([]float64, n)
	impl.Daxpy(n, alpha, x, inc, out, 1)
	return out
}

// accumulate sets y = x + beta·y, without reading y if beta = 0.
func (impl adapter) accumulate(x []float64, beta float64, y []float64, inc int) {
	if beta != 0 {
		impl.Daxpy(len(x), beta, y, inc, x, 1)
	}
	impl.Dcopy(len(x), x, 1, y, inc)
}

func (impl adapter) Dgemv(t blas.Transpose, m, n int, alpha float64, a []float64, lda int, x []float64, incX int, beta float64, y []float64, incY int) {
	if m == 0 || n == 0 {
		return
	}
	matrix := View[float64]{m, n, lda, a}
	rows, cols := matrix.shape(opOf(t))
	product := make([]float64, rows)
	AddMulVec(opOf(t), matrix, impl.gathered(cols, alpha, x, incX), product)
	impl.accumulate(product, beta, y, incY)
}

func (impl adapter) Dsymv(ul blas.Uplo, n int, alpha float64, a []float64, lda int, x []float64, incX int, beta float64, y []float64, incY int) {
	if ul != blas.Upper {
		impl.Implementation.Dsymv(ul, n, alpha, a, lda, x, incX, beta, y, incY)
		return
	}
	product := make([]float64, n)
	Symv(View[float64]{n, n, lda, a}, impl.gathered(n, alpha, x, incX), product, make([]float64, SymvBands*n))
	impl.accumulate(product, beta, y, incY)
}

func (impl adapter) Dger(m, n int, alpha float64, x []float64, incX int, y []float64, incY int, a []float64, lda int) {
	if n == 0 {
		return
	}
	row := impl.gathered(n, 1, y, incY)
	for i, weight := range impl.gathered(m, alpha, x, incX) {
		kernels.Axpy(weight, row, a[i*lda:])
	}
}

func (impl adapter) Drot(n int, x []float64, incX int, y []float64, incY int, c, s float64) {
	if incX != 1 || incY != 1 {
		impl.Implementation.Drot(n, x, incX, y, incY, c, s)
		return
	}
	kernels.Rotate(x[:n], y, c, s)
}
