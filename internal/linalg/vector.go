package linalg

import "ranklab/internal/kernels"

// Dot returns x·y.
func Dot[T Float](x, y []T) T { return kernels.Dot(x, y) }

// Axpy adds alpha·x to y.
func Axpy[T Float](alpha T, x, y []T) { kernels.Axpy(alpha, x, y) }

// Scale multiplies x by alpha.
func Scale[T Float](alpha T, x []T) { kernels.Scale(alpha, x) }

// Axpby sets y = alpha·x + beta·y.
func Axpby[T Float](alpha T, x []T, beta T, y []T) { kernels.Axpby(alpha, x, beta, y) }

// MulElements multiplies y by x, entry by entry.
func MulElements[T Float](x, y []T) { kernels.MulElements(x, y) }

// AddProducts adds x⊙y to z.
func AddProducts[T Float](x, y, z []T) { kernels.AddProducts(x, y, z) }

// Sign sets dst to +1 where x > 0 and to −1 elsewhere. They may be one slice.
func Sign[T Float](x, dst []T) { kernels.Sign(x, dst) }

// ArgMin returns the index of the first smallest entry.
func ArgMin[T Float](x []T) int { return kernels.ArgMin(x) }

// Dot64 returns x·y, accumulated in float64 so that long sums stay accurate.
func Dot64[T Float](x, y []T) float64 {
	const chunk = 1024
	sum := 0.0
	for from := 0; from < len(x); from += chunk {
		to := min(from+chunk, len(x))
		sum += float64(Dot(x[from:to], y[from:to]))
	}
	return sum
}

// SumSquares returns ‖x‖², accumulated as in Dot64.
func SumSquares[T Float](x []T) float64 { return Dot64(x, x) }
