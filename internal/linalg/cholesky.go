package linalg

import (
	"errors"
	"fmt"
	"math"

	"ranklab/internal/blas"
	"ranklab/internal/parallel"
)

// ErrNotPositiveDefinite reports a matrix that has no Cholesky factor.
var ErrNotPositiveDefinite = errors.New("a matrix that should be positive definite is not")

// choleskyLeaf is the size up to which a matrix is factored row by row.
const choleskyLeaf = 32

// Cholesky is the lower triangular G of A = GGᵀ.
type Cholesky struct{ transposed blas.Triangle }

// NewCholesky factors a symmetric positive definite matrix.
func NewCholesky(a Matrix64) (Cholesky, error) { return choleskyInPlace(Transpose(a)) }

func choleskyInPlace(a Matrix64) (Cholesky, error) {
	if a.Rows != a.Cols {
		panic(fmt.Sprintf("linalg: Cholesky factor of a %d×%d matrix", a.Rows, a.Cols))
	}
	step := parallel.Begin("factorising", math.Pow(float64(a.Rows), 3)/6)
	defer step.End()
	if !factorUpper(a.view()) {
		return Cholesky{}, ErrNotPositiveDefinite
	}
	return Cholesky{blas.Triangle{View: a.view(), Part: blas.Upper}}, nil
}

// factorUpper overwrites the upper triangle of a with Gᵀ, by halves.
func factorUpper(a blas.View[float64]) bool {
	if a.Rows <= choleskyLeaf {
		return factorRows(a)
	}
	half := a.Rows / 2 &^ 7
	rest := a.Rows - half
	first, side, second := a.Block(0, 0, half, half), a.Block(0, half, half, rest), a.Block(half, half, rest, rest)
	if !factorUpper(first) {
		return false
	}
	blas.Triangle{View: first, Part: blas.Upper}.Solve(blas.Transposed, side)
	blas.Gemm(blas.Upper, blas.Transposed, blas.Plain, -1, side, side, 1, second)
	return factorUpper(second)
}

func factorRows(a blas.View[float64]) bool {
	for i := range a.Rows {
		row := a.Row(i)
		if !(row[i] > 0 && row[i] <= math.MaxFloat64) {
			return false
		}
		Scale(1/math.Sqrt(row[i]), row[i:])
		for j := i + 1; j < a.Rows; j++ {
			Axpy(-row[j], row[j:], a.Row(j)[j:])
		}
	}
	return true
}

func (c Cholesky) solveInPlace(x Matrix64, ops ...blas.Op) Matrix64 {
	step := parallel.Begin("solving", float64(len(ops)*x.Rows)*float64(len(x.Data))/2)
	defer step.End()
	for _, op := range ops {
		c.transposed.Solve(op, x.view())
	}
	return x
}

// SolveLower returns G⁻¹B.
func (c Cholesky) SolveLower(b Matrix64) Matrix64 { return c.solveInPlace(b.Clone(), blas.Transposed) }

// SolveUpper returns G⁻ᵀB.
func (c Cholesky) SolveUpper(b Matrix64) Matrix64 { return c.solveInPlace(b.Clone(), blas.Plain) }

// Solve returns A⁻¹B.
func (c Cholesky) Solve(b Matrix64) Matrix64 {
	return c.solveInPlace(b.Clone(), blas.Transposed, blas.Plain)
}

// SolveRidge returns (A + ridge·I)⁻¹B for a symmetric A, solved in float64.
func SolveRidge[T Float](a Dense[T], ridge float64, b Dense[T]) (Dense[T], error) {
	system := Convert[float64](a)
	AddDiagonal(system, ridge)
	factor, err := choleskyInPlace(system)
	if err != nil {
		return Dense[T]{}, err
	}
	return Convert[T](factor.Solve(Convert[float64](b))), nil
}
