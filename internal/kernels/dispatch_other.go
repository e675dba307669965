//go:build !(amd64 || arm64) || purego

package kernels

// Available lists the sets that this processor runs, best first.
func Available() []Set { return []Set{Portable} }

func tile[T Float](rows, _, depth int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int, _ *T, _ int) {
	tileGo(rows, depth, alpha, a, lda, b, ldb, beta, c, ldc)
}

func transposeSquares[T Float](_, _ int, _ []T, _ int, _ []T, _ int) (doneRows, doneCols int) {
	return 0, 0
}

// Dot returns x·y.
func Dot[T Float](x, y []T) T { return dotGo(x, y) }

// Axpy adds alpha·x to y.
func Axpy[T Float](alpha T, x, y []T) { axpyGo(alpha, x, y) }

func hammingVectors(_, _ []uint64, _ []uint16) int { return 0 }

func skipCounts([]uint16, uint16) int { return 0 }
