package linalg

import "ranklab/internal/blas"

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
	blas.Gemm(blas.Full, blas.Op(opA), blas.Op(opB), alpha, a.view(), b.view(), beta, c.view())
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
func ColumnGram[T Float](a Dense[T]) Dense[T] { return gram(Transposed, a) }

// RowGram returns AAᵀ, exactly symmetric.
func RowGram[T Float](a Dense[T]) Dense[T] { return gram(Plain, a) }

func gram[T Float](op Op, a Dense[T]) Dense[T] {
	n, _ := shape(op, a)
	c := New[T](n, n)
	blas.Gemm(blas.Lower, blas.Op(op), blas.Op(!op), 1, a.view(), a.view(), 0, c.view())
	blas.MirrorLower(c.view())
	return c
}
