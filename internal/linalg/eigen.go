package linalg

import (
	"fmt"

	"ranklab/internal/eigen"
)

// Eigen holds eigenvalues in descending order, and their vectors as columns.
type Eigen struct {
	Values  []float64
	Vectors Matrix64
}

// EigenSym returns every eigenpair of the symmetric matrix a.
func EigenSym(a Matrix64) (Eigen, error) { return EigenTop(a, a.Rows) }

// EigenTop returns the k eigenpairs of the symmetric matrix a with the largest
// algebraic eigenvalues. Each vector's largest entry is positive.
func EigenTop(a Matrix64, k int) (Eigen, error) {
	if a.Rows != a.Cols || k > a.Rows {
		panic(fmt.Sprintf("linalg: %d eigenpairs of a %d×%d matrix", k, a.Rows, a.Cols))
	}
	values, vectors, err := eigen.Top(a.view(), k)
	if err != nil {
		return Eigen{}, err
	}
	return Eigen{values, Transpose(Matrix64{k, a.Rows, vectors.Data})}, nil
}

// EigenGeneral returns the k leading solutions of Av = θBv, scaled so that
// vᵀBv = 1. A is symmetric and B positive definite.
func EigenGeneral(a, b Matrix64, k int) (Eigen, error) {
	factor, err := NewCholesky(b)
	if err != nil {
		return Eigen{}, err
	}
	top, err := EigenTop(factor.SolveLower(Transpose(factor.SolveLower(a))), k)
	if err != nil {
		return Eigen{}, err
	}
	return Eigen{top.Values, factor.SolveUpper(top.Vectors)}, nil
}
