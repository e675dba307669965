package linalg

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"

	"ranklab/internal/eigen"
	"ranklab/internal/parallel"
)

// SVD is the thin decomposition A = U·diag(Values)·Vᵀ, values descending.
type SVD struct {
	U, V   Matrix64
	Values []float64
}

// NewSVD returns the thin singular value decomposition of a.
func NewSVD(a Matrix64) (SVD, error) {
	if FirstNonFinite(a) >= 0 {
		return SVD{}, eigen.ErrNotFinite
	}
	if a.Rows >= a.Cols {
		return tallSVD(a.Clone())
	}
	svd, err := tallSVD(Transpose(a))
	return SVD{svd.V, svd.U, svd.Values}, err
}

// tallSVD overwrites a. LAPACK reduces it to a bidiagonal matrix; the QR
// iteration is our own, as gonum's rotates vectors an entry at a time.
func tallSVD(a Matrix64) (SVD, error) {
	const block = 64 // at least LAPACK's block size
	m, n := a.Rows, a.Cols
	if n == 0 {
		return SVD{U: a}, nil
	}
	var impl gonum.Implementation
	exponent := normalizeExponent(a.Data)
	values, beside, tauQ, tauP := make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)
	work := make([]float64, (m+n)*block)
	square := float64(n) * float64(n)
	reduction, tall := square*(float64(m)-float64(n)/3), 1-float64(n)/float64(m)
	step := parallel.Begin("finding singular vectors", 10*reduction)
	defer step.End()
	step.Phase(0.35+0.45*tall, reduction) // the shares are rough
	impl.Dgebrd(m, n, a.Data, n, values, beside, tauQ, tauP, work, len(work))
	step.Phase(0.1, reduction+square*float64(n)*2/3)
	vt, ut := a.Slice(0, n).Clone(), Identity[float64](n)
	impl.Dorgbr(lapack.GeneratePT, n, n, n, vt.Data, n, tauP, work, len(work))
	impl.Dorgbr(lapack.GenerateQ, m, n, n, a.Data, n, tauQ, work, len(work))
	step.Phase(0.55-0.45*tall, square) // about two sweeps a value, of half the rows on average
	if !(bidiagonal{values, beside, ut, vt}).diagonalize(step) {
		return SVD{}, errors.New("a singular value decomposition did not converge")
	}
	order := make([]int, n)
	for i, v := range values {
		if v < 0 {
			Scale(-1, vt.Row(i))
		}
		order[i], values[i] = i, math.Ldexp(math.Abs(v), exponent)
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(values[j], values[i]) })
	return SVD{MulNT(a, Gather(ut, order)), Transpose(Gather(vt, order)), Gather(Matrix64{n, 1, values}, order).Data}, nil
}

// normalizeExponent divides x by the power of two that brings its largest entry
// near one, and returns that power.
func normalizeExponent(x []float64) int {
	largest := 0.0
	for _, v := range x {
		if v = math.Abs(v); v > largest {
			largest = v
		}
	}
	_, exponent := math.Frexp(largest)
	exponent = max(exponent, -1022)
	Scale(math.Ldexp(1, -exponent), x)
	return exponent
}
