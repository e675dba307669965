//go:build !purego

package kernels

import "unsafe"

// Available lists the sets that this processor runs, best first.
func Available() []Set { return []Set{NEON, Portable} }

//go:noescape
func tileNEONF32(rows, depth int, alpha float32, a *float32, lda int, b *float32, ldb int, beta float32, c *float32, ldc int)

//go:noescape
func tileNEONF64(rows, depth int, alpha float64, a *float64, lda int, b *float64, ldb int, beta float64, c *float64, ldc int)

func tile[T Float](rows, cols, depth int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int, _ *T, _ int) {
	switch {
	case active != NEON:
		tileGo(rows, depth, alpha, a, lda, b, ldb, beta, c, ldc)
	case cols*Size[T]() != 64:
		panic("kernels: a NEON tile has one width")
	case single(alpha):
		tileNEONF32(rows, depth, float32(alpha), f32(a), lda, f32(b), ldb, float32(beta), f32(c), ldc)
	default:
		tileNEONF64(rows, depth, float64(alpha), f64(a), lda, f64(b), ldb, float64(beta), f64(c), ldc)
	}
}

//go:noescape
func transposeNEONF32(rows, cols int, src *float32, lds int, dst *float32, ldd int)

//go:noescape
func transposeNEONF64(rows, cols int, src *float64, lds int, dst *float64, ldd int)

// transposeSquares transposes the corner that whole registers cover, and returns its shape.
func transposeSquares[T Float](rows, cols int, src []T, lds int, dst []T, ldd int) (doneRows, doneCols int) {
	rows, cols = rows&^3, cols&^3
	switch {
	case active != NEON || rows == 0 || cols == 0:
		return 0, 0
	case single(T(0)):
		transposeNEONF32(rows, cols, f32(src), lds, f32(dst), ldd)
	default:
		transposeNEONF64(rows, cols, f64(src), lds, f64(dst), ldd)
	}
	return rows, cols
}

// The vector kernels take a positive number of 64-byte lines.

//go:noescape
func dotNEONF32(lines int, x, y *float32) float32

//go:noescape
func dotNEONF64(lines int, x, y *float64) float64

//go:noescape
func axpyNEONF32(lines int, alpha float32, x, y *float32)

//go:noescape
func axpyNEONF64(lines int, alpha float64, x, y *float64)

// wholeLines returns the lines in x, and the entries that they hold.
func wholeLines[T Float](x []T) (lines, entries int) {
	lines = len(x) * Size[T]() / 64
	return lines, lines * 64 / Size[T]()
}

// Dot returns x·y.
func Dot[T Float](x, y []T) T {
	y = y[:len(x):len(y)]
	switch lines, done := wholeLines(x); {
	case active != NEON || lines == 0:
		return dotGo(x, y)
	case single(T(0)):
		return T(dotNEONF32(lines, f32(x), f32(y))) + dotGo(x[done:], y[done:])
	default:
		return T(dotNEONF64(lines, f64(x), f64(y))) + dotGo(x[done:], y[done:])
	}
}

// Axpy adds alpha·x to y.
func Axpy[T Float](alpha T, x, y []T) {
	y = y[:len(x):len(y)]
	lines, done := wholeLines(x)
	switch {
	case active != NEON || lines == 0:
		done = 0
	case single(alpha):
		axpyNEONF32(lines, float32(alpha), f32(x), f32(y))
	default:
		axpyNEONF64(lines, float64(alpha), f64(x), f64(y))
	}
	axpyGo(alpha, x[done:], y[done:])
}

//go:noescape
func hammingNEON(rows, width int, query, codes *uint64, dst *uint16)

func hammingVectors(query, codes []uint64, dst []uint16) int {
	rows := len(dst) &^ 7
	if active != NEON || rows == 0 {
		return 0
	}
	hammingNEON(rows, len(query), unsafe.SliceData(query), unsafe.SliceData(codes), &dst[0])
	return rows
}

//go:noescape
func skipNEONU16(n int, x *uint16, most uint16) int

func skipCounts(x []uint16, most uint16) int {
	if active != NEON {
		return 0
	}
	return skipNEONU16(len(x), unsafe.SliceData(x), most)
}
