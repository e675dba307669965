//go:build !amd64 || purego

package kernels

// Scale multiplies x by alpha.
func Scale[T Float](alpha T, x []T) { scaleGo(alpha, x) }

// Axpby sets y = alpha·x + beta·y.
func Axpby[T Float](alpha T, x []T, beta T, y []T) { axpbyGo(alpha, x, beta, y) }

// MulElements multiplies y by x, entry by entry.
func MulElements[T Float](x, y []T) { mulElementsGo(x, y) }

// AddProducts adds x⊙y to z.
func AddProducts[T Float](x, y, z []T) { addProductsGo(x, y, z) }

// Sign sets dst to +1 where x > 0 and to −1 elsewhere.
func Sign[T Float](x, dst []T) { signGo(x, dst) }

// ArgMin returns the index of the first smallest entry.
func ArgMin[T Float](x []T) int { return argMinGo(x) }

func copyRows[T Float](rows, cols int, src []T, lds int, dst []T, ldd int) {
	copyRowsGo(rows, cols, src, lds, dst, ldd)
}

func combineRows(index []int32, weight, b, dst []float32) { combineRowsGo(index, weight, b, dst) }
