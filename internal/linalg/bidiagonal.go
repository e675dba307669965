package linalg

import (
	"math"

	"ranklab/internal/kernels"
	"ranklab/internal/parallel"
)

// bidiagonal is leftᵀ·B·right, where B has d on its diagonal and e above it.
// Rotations keep that product while they drive e to zero (Golub and Kahan).
type bidiagonal struct {
	d, e        []float64
	left, right Matrix64
}

// diagonalize leaves the singular values in d, with any sign and in any order.
// It reports whether it converged.
func (b bidiagonal) diagonalize(step *parallel.Step) bool {
	const sweepsPerValue = 30 // about two are needed
	tolerance := 0.0
	for i := range b.d {
		tolerance = max(tolerance, 0x1p-52*(math.Abs(b.d[i])+math.Abs(b.e[i])))
	}
	for last, sweeps := len(b.d)-1, 0; last > 0; sweeps++ {
		if sweeps > sweepsPerValue*len(b.d) {
			return false
		}
		first := last
		for first > 0 && math.Abs(b.e[first-1]) > tolerance {
			if math.Abs(b.d[first-1]) <= tolerance {
				b.clearRow(first-1, last)
				break
			}
			first--
		}
		if first > 0 {
			b.e[first-1] = 0
		}
		if first == last {
			last--
		} else {
			parallel.Check()
			b.sweep(first, last)
			step.Count(float64(last - first))
		}
	}
	return true
}

// givens returns the rotation that takes (x, y) to (length, 0).
func givens(x, y float64) (cos, sin, length float64) {
	if length = math.Hypot(x, y); length < 1e-290 { // dividing by a subnormal would not give a rotation
		return 1, 0, x
	}
	return x / length, y / length, length
}

// clearRow zeroes row i, whose diagonal entry is negligible, against the rows below.
func (b bidiagonal) clearRow(i, last int) {
	stray := b.e[i]
	b.d[i] = 0
	for j := i + 1; j <= last; j++ {
		cos, sin, length := givens(b.d[j], stray)
		b.d[j], b.e[j], stray = length, cos*b.e[j], -sin*b.e[j]
		kernels.Rotate(b.left.Row(j), b.left.Row(i), cos, sin)
	}
}

// shift returns the eigenvalue of the last 2×2 block of BBᵀ that is nearer its last entry.
func (b bidiagonal) shift(last int) float64 {
	p, q, r := b.d[last-1], b.e[last-1], b.d[last]
	half, corner := ((p-r)*(p+r)+q*q)/2, q*r
	return r*r - corner*corner/(half+math.Copysign(math.Hypot(half, corner), half))
}

// sweep is one implicitly shifted QR step on rows first to last.
func (b bidiagonal) sweep(first, last int) {
	d, e := b.d, b.e
	pivot, bulge := d[first]*d[first]-b.shift(last), d[first]*e[first]
	for i := first; i < last; i++ {
		cos, sin, length := givens(pivot, bulge)
		if i > first {
			e[i-1] = length
		}
		pivot, e[i] = cos*d[i]+sin*e[i], cos*e[i]-sin*d[i]
		bulge, d[i+1] = sin*d[i+1], cos*d[i+1]
		kernels.Rotate(b.right.Row(i), b.right.Row(i+1), cos, sin)

		cos, sin, d[i] = givens(pivot, bulge)
		pivot, d[i+1] = cos*e[i]+sin*d[i+1], cos*d[i+1]-sin*e[i]
		bulge, e[i+1] = sin*e[i+1], cos*e[i+1]
		kernels.Rotate(b.left.Row(i), b.left.Row(i+1), cos, sin)
	}
	e[last-1] = pivot
}
