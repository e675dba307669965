package kernels

// The portable forms of the vector kernels. Their exported forms, which choose
// a set, are written per architecture so that a short vector costs one call.

func dotGo[T Float](x, y []T) T {
	var s0, s1, s2, s3 T
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		s0 += x[0] * y[0]
		s1 += x[1] * y[1]
		s2 += x[2] * y[2]
		s3 += x[3] * y[3]
	}
	for i, v := range x {
		s0 += v * y[i]
	}
	return (s0 + s1) + (s2 + s3)
}

func axpyGo[T Float](alpha T, x, y []T) {
	for i, v := range x {
		y[i] += alpha * v
	}
}

func scaleGo[T Float](alpha T, x []T) {
	for i := range x {
		x[i] *= alpha
	}
}

func axpbyGo[T Float](alpha T, x []T, beta T, y []T) {
	for i, v := range x {
		y[i] = alpha*v + beta*y[i]
	}
}

func mulElementsGo[T Float](x, y []T) {
	for i, v := range x {
		y[i] *= v
	}
}

func addProductsGo[T Float](x, y, z []T) {
	for i, v := range x {
		z[i] += v * y[i]
	}
}

func signGo[T Float](x, dst []T) {
	for i, v := range x {
		dst[i] = -1
		if v > 0 {
			dst[i] = 1
		}
	}
}

func argMinGo[T Float](x []T) int {
	best := 0
	for i, v := range x {
		if v < x[best] {
			best = i
		}
	}
	return best
}

// CombineRows sets dst to the sum of weight[k] times row index[k] of b, which
// has that many rows, each as long as dst.
func CombineRows(index []int32, weight, b []float32, rows int, dst []float32) {
	need(b, rows, len(dst), len(dst))
	for _, i := range index {
		if uint(i) >= uint(rows) {
			panic("kernels: a row index is out of range")
		}
	}
	combineRows(index, weight[:len(index)], b, dst)
}

func combineRowsGo(index []int32, weight, b, dst []float32) {
	clear(dst)
	for k, i := range index {
		Axpy(weight[k], b[int(i)*len(dst):][:len(dst)], dst)
	}
}
