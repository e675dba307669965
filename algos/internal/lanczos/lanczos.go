// Package lanczos finds the top eigenpair of a symmetric matrix from products
// with it, at a fraction of the cost of a factorisation.
package lanczos

import (
	"math"
	"math/rand/v2"

	"ranklab/internal/linalg"
)

const (
	steps     = 24 // between restarts
	restarts  = 8
	tolerance = 1e-4 // on the residual, relative to the eigenvalue
)

// Top returns the largest algebraic eigenvalue of a, and its vector. If others
// lie very close, the vector may be a blend of theirs.
func Top(a linalg.Matrix64, rng *rand.Rand) (value float64, vector []float64, err error) {
	vector = linalg.Gaussian[float64](1, a.Rows, rng).Data
	linalg.Normalize(vector)
	basis := linalg.New[float64](min(steps, a.Rows)+1, a.Rows)
	for range restarts {
		copy(basis.Row(0), vector)
		projected, remainder := extend(a, basis)
		eigen, err := linalg.EigenTop(projected, 1)
		if err != nil {
			return 0, nil, err
		}
		clear(vector)
		for k, weight := range eigen.Vectors.Data {
			linalg.Axpy(weight, basis.Row(k), vector)
		}
		if value = eigen.Values[0]; remainder*math.Abs(eigen.Vectors.Data[projected.Rows-1]) <= tolerance*math.Abs(value) {
			break
		}
	}
	return value, vector, nil
}

// extend fills the basis of the Krylov space of its first row. It returns the
// tridiagonal form of a in that space, and the length of what falls outside.
func extend(a, basis linalg.Matrix64) (projected linalg.Matrix64, remainder float64) {
	size := basis.Rows - 1
	projected = linalg.New[float64](size, size)
	for k := range size {
		current, next := basis.Row(k), basis.Row(k+1)
		for i := range next {
			next[i] = linalg.Dot(a.Row(i), current)
		}
		projected.Set(k, k, linalg.Dot(next, current))
		length := math.Sqrt(linalg.SumSquares(next))
		for earlier := k; earlier >= 0; earlier-- {
			linalg.Axpy(-linalg.Dot(next, basis.Row(earlier)), basis.Row(earlier), next)
		}
		if remainder = math.Sqrt(linalg.SumSquares(next)); remainder <= 1e-8*length {
			return linalg.Columns(projected.Slice(0, k+1), 0, k+1), 0
		}
		linalg.Scale(1/remainder, next)
		if k+1 < size {
			projected.Set(k, k+1, remainder)
			projected.Set(k+1, k, remainder)
		}
	}
	return projected, remainder
}
