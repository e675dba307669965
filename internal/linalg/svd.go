package linalg

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"

	"ranklab/internal/eigen"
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

// tallSVD overwrites a. It takes LAPACK's steps one by one so that the QR
// iteration rotates short contiguous rows; Dgesvd would rotate U's long columns.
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
	impl.Dgebrd(m, n, a.Data, n, values, beside, tauQ, tauP, work, len(work))
	vt, ut := a.Slice(0, n).Clone(), Identity[float64](n)
	impl.Dorgbr(lapack.GeneratePT, n, n, n, vt.Data, n, tauP, work, len(work))
	impl.Dorgbr(lapack.GenerateQ, m, n, n, a.Data, n, tauQ, work, len(work))
	if !impl.Dbdsqr(blas.Upper, n, n, 0, n, values, beside, vt.Data, n, nil, 1, ut.Data, n, work) {
		return SVD{}, errors.New("a singular value decomposition did not converge")
	}
	for i, v := range values {
		values[i] = math.Ldexp(v, exponent)
	}
	return SVD{MulNT(a, ut), Transpose(vt), values}, nil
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
