package kernels

// The loops of the factorisations, in float64. Those on four rows of A take
// the rows' length from x or y, and use four sums or weights.

// DotFour adds A·x to sums.
func DotFour(a []float64, lda int, x, sums []float64) {
	need(a, 4, len(x), lda)
	if done := dotFour(a, lda, x, (*[4]float64)(sums)); done < len(x) {
		for i := range 4 {
			sums[i] += Dot(x[done:], a[i*lda+done:])
		}
	}
}

// AxpyFour adds Aᵀ·weights to y.
func AxpyFour(a []float64, lda int, weights, y []float64) {
	need(a, 4, len(y), lda)
	if done := axpyFour(a, lda, (*[4]float64)(weights), y); done < len(y) {
		for i := range 4 {
			Axpy(weights[i], a[i*lda:][done:len(y)], y[done:])
		}
	}
}

// DotAxpyFour does both DotFour and AxpyFour, reading A once.
func DotAxpyFour(a []float64, lda int, x, sums, weights, y []float64) {
	need(a, 4, len(x), lda)
	y = y[:len(x):len(y)]
	if done := dotAxpyFour(a, lda, x, (*[4]float64)(sums), (*[4]float64)(weights), y); done < len(x) {
		DotFour(a[done:], lda, x[done:], sums)
		AxpyFour(a[done:], lda, weights, y[done:])
	}
}

// Rotate sets x, y = c·x + s·y, c·y − s·x.
func Rotate(x, y []float64, c, s float64) { rotate(x, y[:len(x):len(y)], c, s) }

func rotateGo(x, y []float64, c, s float64) {
	for i, v := range x {
		x[i], y[i] = c*v+s*y[i], c*y[i]-s*v
	}
}

// PoleSums returns Σ w/δ and Σ w/δ², where δ = (pole − origin) − offset.
func PoleSums(poles, weights []float64, origin, offset float64) (value, slope float64) {
	return poleSums(poles, weights[:len(poles):len(weights)], origin, offset)
}

func poleSumsGo(poles, weights []float64, origin, offset float64) (value, slope float64) {
	for i, pole := range poles {
		inverse := 1 / (pole - origin - offset)
		term := weights[i] * inverse
		value += term
		slope += term * inverse
	}
	return value, slope
}
