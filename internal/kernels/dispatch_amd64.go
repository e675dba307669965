//go:build !purego

package kernels

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// Available lists the sets that this processor runs, best first.
func Available() []Set {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA:
		return []Set{Portable}
	case x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512VL && x.HasAVX512BW:
		return []Set{AVX512, AVX2, Portable}
	default:
		return []Set{AVX2, Portable}
	}
}

func tile[T Float](rows, cols, depth int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int, next *T, ldn int) {
	switch {
	case active == AVX512 && single(alpha):
		tileAVX512F32(rows, cols, depth, float32(alpha), f32(a), lda, f32(b), ldb, float32(beta), f32(c), ldc, (*float32)(unsafe.Pointer(next)), ldn)
	case active == AVX512:
		tileAVX512F64(rows, cols, depth, float64(alpha), f64(a), lda, f64(b), ldb, float64(beta), f64(c), ldc, (*float64)(unsafe.Pointer(next)), ldn)
	case active == AVX2 && single(alpha):
		tileAVX2F32(rows, cols, depth, float32(alpha), f32(a), lda, f32(b), ldb, float32(beta), f32(c), ldc)
	case active == AVX2:
		tileAVX2F64(rows, cols, depth, float64(alpha), f64(a), lda, f64(b), ldb, float64(beta), f64(c), ldc)
	default:
		tileGo(rows, depth, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

func copyRows[T Float](rows, cols int, src []T, lds int, dst []T, ldd int) {
	switch {
	case active < AVX2 || cols*Size[T]()%32 != 0:
		copyRowsGo(rows, cols, src, lds, dst, ldd)
	case single(T(0)):
		copyRowsAVX2F32(rows, cols, f32(src), lds, f32(dst), ldd)
	default:
		copyRowsAVX2F64(rows, cols, f64(src), lds, f64(dst), ldd)
	}
}

// transposeSquares transposes the corner that whole registers cover, and returns its shape.
func transposeSquares[T Float](rows, cols int, src []T, lds int, dst []T, ldd int) (doneRows, doneCols int) {
	switch {
	case active < AVX2:
		return 0, 0
	case single(T(0)):
		transposeAVX2F32(rows, cols, f32(src), lds, f32(dst), ldd)
		return rows &^ 7, cols &^ 7
	default:
		transposeAVX2F64(rows, cols, f64(src), lds, f64(dst), ldd)
		return rows &^ 3, cols &^ 3
	}
}

func combineRows(index []int32, weight, b, dst []float32) {
	if active < AVX2 {
		combineRowsGo(index, weight, b, dst)
		return
	}
	combineRowsAVX2F32(len(dst), len(index), unsafe.SliceData(index), f32(weight), f32(b), f32(dst))
}
