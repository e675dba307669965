package linalg

import (
	"errors"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// ErrNotPositiveDefinite reports a matrix that has no Cholesky factor.
var ErrNotPositiveDefinite = errors.New("a matrix that should be positive definite is not")

func view(m Matrix64) *mat.Dense { return mat.NewDense(m.Rows, m.Cols, m.Data) }

// Cholesky is the lower triangular G of A = GGᵀ.
type Cholesky struct{ lower blas64.Triangular }

// NewCholesky factors a symmetric positive definite matrix.
func NewCholesky(a Matrix64) (Cholesky, error) {
	lower, ok := lapack64.Potrf(blas64.Symmetric{Uplo: blas.Lower, N: a.Rows, Stride: a.Cols, Data: a.Clone().Data})
	if !ok {
		return Cholesky{}, ErrNotPositiveDefinite
	}
	return Cholesky{lower}, nil
}

func (c Cholesky) solve(op blas.Transpose, b Matrix64) Matrix64 {
	x := b.Clone()
	blas64.Trsm(blas.Left, op, 1, c.lower, view(x).RawMatrix())
	return x
}

// SolveLower returns G⁻¹B.
func (c Cholesky) SolveLower(b Matrix64) Matrix64 { return c.solve(blas.NoTrans, b) }

// SolveUpper returns G⁻ᵀB.
func (c Cholesky) SolveUpper(b Matrix64) Matrix64 { return c.solve(blas.Trans, b) }

// Solve returns A⁻¹B.
func (c Cholesky) Solve(b Matrix64) Matrix64 { return c.SolveUpper(c.SolveLower(b)) }

// SolveRidge returns (A + ridge·I)⁻¹B for a symmetric A, solved in float64.
func SolveRidge[T Float](a Dense[T], ridge float64, b Dense[T]) (Dense[T], error) {
	system := Convert[float64](a)
	AddDiagonal(system, ridge)
	factor, err := NewCholesky(system)
	if err != nil {
		return Dense[T]{}, err
	}
	return Convert[T](factor.Solve(Convert[float64](b))), nil
}

// SVD is the thin decomposition A = U·diag(Values)·Vᵀ, values descending.
type SVD struct {
	U, V   Matrix64
	Values []float64
}

// NewSVD returns the thin singular value decomposition of a.
func NewSVD(a Matrix64) (SVD, error) {
	var svd mat.SVD
	if !svd.Factorize(view(a), mat.SVDThin) {
		return SVD{}, errors.New("a singular value decomposition did not converge")
	}
	k := min(a.Rows, a.Cols)
	out := SVD{New[float64](a.Rows, k), New[float64](a.Cols, k), svd.Values(nil)}
	svd.UTo(view(out.U))
	svd.VTo(view(out.V))
	return out, nil
}

// Polar returns UVᵀ for the thin SVD UΣVᵀ of a: the nearest matrix with
// orthonormal columns, or rows if a is wide. It is orthonormal at any rank.
func Polar[T Float](a Dense[T]) (Dense[T], error) {
	svd, err := NewSVD(Convert[float64](a))
	if err != nil {
		return Dense[T]{}, err
	}
	return Convert[T](MulNT(svd.U, svd.V)), nil
}
