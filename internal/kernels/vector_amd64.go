//go:build !purego

package kernels

// Dot returns x·y.
func Dot[T Float](x, y []T) T {
	switch {
	case active < AVX2:
		return dotGo(x, y)
	case single(T(0)):
		return T(dotAVX2F32(len(x), f32(x), f32(y[:len(x):len(y)])))
	default:
		return T(dotAVX2F64(len(x), f64(x), f64(y[:len(x):len(y)])))
	}
}

// Axpy adds alpha·x to y.
func Axpy[T Float](alpha T, x, y []T) {
	switch {
	case active < AVX2:
		axpyGo(alpha, x, y)
	case single(T(0)):
		axpyAVX2F32(len(x), float32(alpha), f32(x), f32(y[:len(x):len(y)]))
	default:
		axpyAVX2F64(len(x), float64(alpha), f64(x), f64(y[:len(x):len(y)]))
	}
}

// Scale multiplies x by alpha.
func Scale[T Float](alpha T, x []T) {
	switch {
	case active < AVX2:
		scaleGo(alpha, x)
	case single(T(0)):
		scaleAVX2F32(len(x), float32(alpha), f32(x))
	default:
		scaleAVX2F64(len(x), float64(alpha), f64(x))
	}
}

// Axpby sets y = alpha·x + beta·y.
func Axpby[T Float](alpha T, x []T, beta T, y []T) {
	switch {
	case active < AVX2:
		axpbyGo(alpha, x, beta, y)
	case single(T(0)):
		axpbyAVX2F32(len(x), float32(alpha), f32(x), float32(beta), f32(y[:len(x):len(y)]))
	default:
		axpbyAVX2F64(len(x), float64(alpha), f64(x), float64(beta), f64(y[:len(x):len(y)]))
	}
}

// MulElements multiplies y by x, entry by entry.
func MulElements[T Float](x, y []T) {
	switch {
	case active < AVX2:
		mulElementsGo(x, y)
	case single(T(0)):
		mulElementsAVX2F32(len(x), f32(x), f32(y[:len(x):len(y)]))
	default:
		mulElementsAVX2F64(len(x), f64(x), f64(y[:len(x):len(y)]))
	}
}

// AddProducts adds x⊙y to z.
func AddProducts[T Float](x, y, z []T) {
	switch {
	case active < AVX2:
		addProductsGo(x, y, z)
	case single(T(0)):
		addProductsAVX2F32(len(x), f32(x), f32(y[:len(x):len(y)]), f32(z[:len(x):len(z)]))
	default:
		addProductsAVX2F64(len(x), f64(x), f64(y[:len(x):len(y)]), f64(z[:len(x):len(z)]))
	}
}

// Sign sets dst to +1 where x > 0 and to −1 elsewhere.
func Sign[T Float](x, dst []T) {
	switch {
	case active < AVX2:
		signGo(x, dst)
	case single(T(0)):
		signAVX2F32(len(x), f32(x), f32(dst[:len(x):len(dst)]))
	default:
		signAVX2F64(len(x), f64(x), f64(dst[:len(x):len(dst)]))
	}
}

// ArgMin returns the index of the first smallest entry.
func ArgMin[T Float](x []T) int {
	switch {
	case active < AVX2 || len(x) < 8:
		return argMinGo(x)
	case single(T(0)):
		return argMinAVX2F32(len(x), f32(x))
	default:
		return argMinAVX2F64(len(x), f64(x))
	}
}
