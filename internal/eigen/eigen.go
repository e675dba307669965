// Package eigen solves dense symmetric eigenproblems: Householder reduction to
// a tridiagonal matrix, divide and conquer on that, and back-transformation of
// the vectors that are wanted. Vectors are rows throughout.
package eigen

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"ranklab/internal/blas"
	"ranklab/internal/kernels"
	"ranklab/internal/parallel"
)

type matrix = blas.View[float64]

const (
	epsilon = 0x1p-52
	// negligible is a size that does not matter beside entries of about one.
	// Dropping what is smaller keeps squares clear of underflow.
	negligible = 1e-30
)

// The ways in which Top fails.
var (
	ErrNotFinite     = errors.New("a matrix to be decomposed holds NaN or an infinity")
	errNoConvergence = errors.New("a symmetric eigenproblem did not converge")
)

// Top returns the k largest eigenvalues, descending, of the symmetric matrix
// with a's upper triangle. The vectors are rows, each with its largest entry
// positive.
func Top(a blas.View[float64], k int) ([]float64, blas.View[float64], error) {
	n := a.Rows
	values, vectors := make([]float64, k), blas.New[float64](k, n)
	if k == 0 {
		return values, vectors, nil
	}
	work, exponent, err := scaledCopy(a)
	if err != nil {
		return nil, matrix{}, err
	}
	square := float64(n) * float64(n)
	step := parallel.Begin("finding eigenvectors", 2*square*float64(n))
	defer step.End()
	// The shares are rough. All the vectors take about as long again as the reduction.
	wanted := float64(k) / float64(n)
	step.Phase(0.85-0.35*wanted, square*float64(n)/3)
	reduced := tridiagonalize(work)
	step.Phase(0.15+0.1*wanted, square*float64(n/8+k/2))
	t := newTridiagonal(reduced.diagonal, reduced.beside)
	if err := t.solve(k); err != nil {
		return nil, matrix{}, err
	}
	order := ascending(t.values)
	for i := range k {
		from := order[n-1-i]
		values[i] = math.Ldexp(t.values[from], exponent)
		copy(vectors.Row(i), t.vectors.Row(from))
	}
	step.Phase(0.25*wanted, square*float64(k))
	reduced.transformBack(vectors)
	for i := range k {
		if low, high := extremes(vectors.Row(i)); -low > high {
			kernels.Scale(-1, vectors.Row(i))
		}
	}
	return values, vectors, nil
}

func extremes(x []float64) (low, high float64) {
	for _, v := range x {
		if v < low {
			low = v
		}
		if v > high {
			high = v
		}
	}
	return low, high
}

// scaledCopy returns the upper triangle over 2^exponent, with entries of about
// one. Its rows end on cache lines, and do not share cache sets.
func scaledCopy(a matrix) (scaled matrix, exponent int, err error) {
	n, largest := a.Rows, 0.0
	for i := range n {
		low, high := extremes(a.Row(i)[i:])
		largest = max(largest, -low, high)
	}
	_, exponent = math.Frexp(largest)
	exponent = max(exponent, -1022)
	stride := (n+7)&^7 | 8
	scaled = blas.New[float64](n, stride).Block(0, stride-n, n, n)
	for i := range n {
		row := scaled.Row(i)[i:]
		kernels.Axpy(math.Ldexp(1, -exponent), a.Row(i)[i:], row)
		if sum := kernels.Dot(row, row); math.IsNaN(sum) || math.IsInf(sum, 0) {
			return matrix{}, 0, ErrNotFinite
		}
	}
	return scaled, exponent, nil
}

// ascending returns the indices that sort values, ties in their own order.
func ascending(values []float64) []int {
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(cmp.Compare(values[i], values[j]), i-j) })
	return order
}
