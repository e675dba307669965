//go:build !amd64 || purego

package kernels

// Available lists the sets that this processor runs, best first.
func Available() []Set { return []Set{Portable} }

func tile[T Float](rows, _, depth int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) {
	tileGo(rows, depth, alpha, a, lda, b, ldb, beta, c, ldc)
}

func copyRows[T Float](rows, cols int, src []T, lds int, dst []T, ldd int) {
	copyRowsGo(rows, cols, src, lds, dst, ldd)
}

func transposeSquares[T Float](_, _ int, _ []T, _ int, _ []T, _ int) (doneRows, doneCols int) {
	return 0, 0
}

func combineRows(index []int32, weight, b, dst []float32) { combineRowsGo(index, weight, b, dst) }
