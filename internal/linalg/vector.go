package linalg

// Dot returns x·y.
func Dot[T Float](x, y []T) T {
	var sum T
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}

// Axpy adds alpha·x to y.
func Axpy[T Float](alpha T, x, y []T) {
	for i, v := range x {
		y[i] += alpha * v
	}
}

// Scale multiplies x by alpha.
func Scale[T Float](alpha T, x []T) {
	for i := range x {
		x[i] *= alpha
	}
}

// Axpby sets y = alpha·x + beta·y.
func Axpby[T Float](alpha T, x []T, beta T, y []T) {
	for i, v := range x {
		y[i] = alpha*v + beta*y[i]
	}
}

// MulElements multiplies y by x, entry by entry.
func MulElements[T Float](x, y []T) {
	for i, v := range x {
		y[i] *= v
	}
}

// AddProducts adds x⊙y to z.
func AddProducts[T Float](x, y, z []T) {
	for i, v := range x {
		z[i] += v * y[i]
	}
}

// Sign sets dst to +1 where x > 0 and to −1 elsewhere. They may be one slice.
func Sign[T Float](x, dst []T) {
	for i, v := range x {
		dst[i] = -1
		if v > 0 {
			dst[i] = 1
		}
	}
}

// ArgMin returns the index of the first smallest entry.
func ArgMin[T Float](x []T) int {
	best := 0
	for i, v := range x {
		if v < x[best] {
			best = i
		}
	}
	return best
}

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
