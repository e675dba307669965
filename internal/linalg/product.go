package linalg

import (
	"fmt"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/blas/blas64"
)

// Op says whether a factor of a product is transposed.
type Op bool

// The two forms of a factor.
const (
	Plain      Op = false
	Transposed Op = true
)

func shape[T Float](op Op, m Dense[T]) (rows, cols int) {
	if op == Transposed {
		return m.Cols, m.Rows
	}
	return m.Rows, m.Cols
}

// Gemm sets C = alpha·op(A)·op(B) + beta·C. With beta = 0, C is not read.
func Gemm[T Float](opA, opB Op, alpha T, a, b Dense[T], beta T, c Dense[T]) {
	m, k := shape(opA, a)
	inner, n := shape(opB, b)
	if k != inner || c.Rows != m || c.Cols != n {
		panic(fmt.Sprintf("linalg: %d×%d times %d×%d into %d×%d", m, k, inner, n, c.Rows, c.Cols))
	}
	flag := map[Op]blas.Transpose{Plain: blas.NoTrans, Transposed: blas.Trans}
	lda, ldb, ldc := max(a.Cols, 1), max(b.Cols, 1), max(n, 1)
	switch data := any(c.Data).(type) {
	case []float32:
		blas32.Implementation().Sgemm(flag[opA], flag[opB], m, n, k, float32(alpha),
			any(a.Data).([]float32), lda, any(b.Data).([]float32), ldb, float32(beta), data, ldc)
	case []float64:
		blas64.Implementation().Dgemm(flag[opA], flag[opB], m, n, k, float64(alpha),
			any(a.Data).([]float64), lda, any(b.Data).([]float64), ldb, float64(beta), data, ldc)
	}
}

func product[T Float](opA, opB Op, a, b Dense[T]) Dense[T] {
	m, _ := shape(opA, a)
	_, n := shape(opB, b)
	c := New[T](m, n)
	Gemm(opA, opB, 1, a, b, 0, c)
	return c
}

// Mul returns A·B.
func Mul[T Float](a, b Dense[T]) Dense[T] { return product(Plain, Plain, a, b) }

// MulNT returns A·Bᵀ.
func MulNT[T Float](a, b Dense[T]) Dense[T] { return product(Plain, Transposed, a, b) }

// MulTN returns Aᵀ·B.
func MulTN[T Float](a, b Dense[T]) Dense[T] { return product(Transposed, Plain, a, b) }

// ColumnGram returns AᵀA, exactly symmetric.
func ColumnGram[T Float](a Dense[T]) Dense[T] { return MulTN(a, a) }

// RowGram returns AAᵀ, exactly symmetric.
func RowGram[T Float](a Dense[T]) Dense[T] { return MulNT(a, a) }
