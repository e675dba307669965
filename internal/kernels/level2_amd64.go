//go:build !purego

package kernels

// The functions on four rows return how many columns they did.

func dotFour(a []float64, lda int, x []float64, sums *[4]float64) int {
	if active < AVX2 {
		return 0
	}
	dotFourAVX2F64(len(x), f64(a), lda, f64(x), &sums[0])
	return len(x) &^ 3
}

func axpyFour(a []float64, lda int, weights *[4]float64, y []float64) int {
	if active < AVX2 {
		return 0
	}
	axpyFourAVX2F64(len(y), f64(a), lda, &weights[0], f64(y))
	return len(y) &^ 3
}

func dotAxpyFour(a []float64, lda int, x []float64, sums, weights *[4]float64, y []float64) int {
	if active < AVX2 {
		return 0
	}
	dotAxpyFourAVX2F64(len(x), f64(a), lda, f64(x), &sums[0], &weights[0], f64(y))
	return len(x) &^ 3
}

func rotate(x, y []float64, c, s float64) {
	if active < AVX2 {
		rotateGo(x, y, c, s)
		return
	}
	rotateAVX2F64(len(x), f64(x), f64(y), c, s)
}

func poleSums(poles, weights []float64, origin, offset float64) (value, slope float64) {
	if active < AVX2 {
		return poleSumsGo(poles, weights, origin, offset)
	}
	return poleSumsAVX2F64(len(poles), f64(poles), f64(weights), origin, offset)
}
