package linalg

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// Eigen holds eigenvalues in descending order, and their vectors as columns.
type Eigen struct {
	Values  []float64
	Vectors Matrix64
}

// EigenSym returns every eigenpair of the symmetric matrix a.
func EigenSym(a Matrix64) (Eigen, error) {
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(a.Rows, a.Data), true) {
		return Eigen{}, errors.New("a symmetric eigenproblem did not converge")
	}
	values, vectors := eigen.Values(nil), New[float64](a.Rows, a.Rows)
	eigen.VectorsTo(view(vectors))
	slices.Reverse(values)
	EachRow(vectors, func(_ int, row []float64) { slices.Reverse(row) })
	return Eigen{values, vectors}, nil
}

// EigenTop returns the k eigenpairs of the symmetric matrix a with the largest
// algebraic eigenvalues.
func EigenTop(a Matrix64, k int) (Eigen, error) {
	all, err := EigenSym(a)
	if err != nil {
		return Eigen{}, err
	}
	return Eigen{all.Values[:k], Columns(all.Vectors, 0, k)}, nil
}

// EigenGeneral returns the k leading solutions of Av = θBv, scaled so that
// vᵀBv = 1. A is symmetric and B positive definite.
func EigenGeneral(a, b Matrix64, k int) (Eigen, error) {
	factor, err := NewCholesky(b)
	if err != nil {
		return Eigen{}, err
	}
	eigen, err := EigenTop(factor.SolveLower(Transpose(factor.SolveLower(a))), k)
	if err != nil {
		return Eigen{}, err
	}
	return Eigen{eigen.Values, factor.SolveUpper(eigen.Vectors)}, nil
}
