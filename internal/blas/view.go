// Package blas holds the blocked, threaded products and solves on strided
// row-major matrices, and offers them to gonum as its BLAS. No result depends
// on the number of threads.
package blas

import (
	"ranklab/internal/kernels"
	"ranklab/internal/parallel"
)

// Float is an element type.
type Float = kernels.Float

// View is a block of a row-major matrix.
type View[T Float] struct {
	Rows, Cols, Stride int
	Data               []T
}

// Packed views data as rows that follow each other without a gap.
func Packed[T Float](rows, cols int, data []T) View[T] { return View[T]{rows, cols, cols, data} }

// New returns a matrix of zeros.
func New[T Float](rows, cols int) View[T] { return Packed(rows, cols, make([]T, rows*cols)) }

// Block returns the rows × cols entries from (i, j) on.
func (v View[T]) Block(i, j, rows, cols int) View[T] {
	return View[T]{rows, cols, v.Stride, v.Data[min(i*v.Stride+j, len(v.Data)):]}
}

// Row returns row i.
func (v View[T]) Row(i int) []T { return v.Data[i*v.Stride:][:v.Cols] }

// Op says whether a factor is transposed.
type Op bool

// The two forms of a factor.
const (
	Plain      Op = false
	Transposed Op = true
)

// shape returns that of op(v).
func (v View[T]) shape(op Op) (rows, cols int) {
	if op == Transposed {
		return v.Cols, v.Rows
	}
	return v.Rows, v.Cols
}

// blockOf returns the block of v that holds the given block of op(v).
func (v View[T]) blockOf(op Op, i, j, rows, cols int) View[T] {
	if op == Transposed {
		return v.Block(j, i, cols, rows)
	}
	return v.Block(i, j, rows, cols)
}

// Part is the whole of a matrix, or a triangle with the diagonal.
type Part int

// The parts.
const (
	Full Part = iota
	Lower
	Upper
)

// span returns which of the columns [left, left+cols) of row i are in the part,
// counted from left.
func (p Part) span(i, left, cols int) (from, to int) {
	switch p {
	case Lower:
		return 0, max(0, min(cols, i+1-left))
	case Upper:
		return min(cols, max(0, i-left)), cols
	default:
		return 0, cols
	}
}

// Copy sets dst = src.
func Copy[T Float](src, dst View[T]) {
	kernels.CopyRows(src.Rows, src.Cols, src.Data, src.Stride, dst.Data, dst.Stride)
}

// transposeSide is the side of the squares in which a matrix is transposed.
const transposeSide = 64

func transposeBlock[T Float](src, dst View[T]) {
	kernels.Transpose(src.Rows, src.Cols, src.Data, src.Stride, dst.Data, dst.Stride)
}

func transposeStrip[T Float](src, dst View[T]) {
	for i := 0; i < src.Rows; i += transposeSide {
		rows := min(transposeSide, src.Rows-i)
		transposeBlock(src.Block(i, 0, rows, src.Cols), dst.Block(0, i, src.Cols, rows))
	}
}

// eachStrip calls do on strips of v's columns, in parallel if v is large.
func eachStrip[T Float](v View[T], do func(left, cols int)) {
	strips := 1 + 1<<12/max(v.Rows, 1)
	parallel.Chunks(v.Cols, strips*transposeSide, func(from, to int) {
		for j := from; j < to; j += transposeSide {
			do(j, min(transposeSide, to-j))
		}
	})
}

// Transpose sets dst = srcᵀ.
func Transpose[T Float](src, dst View[T]) {
	eachStrip(src, func(j, cols int) {
		transposeStrip(src.Block(0, j, src.Rows, cols), dst.Block(j, 0, cols, src.Rows))
	})
}

// MirrorLower copies the lower triangle of a square matrix onto the upper.
func MirrorLower[T Float](v View[T]) {
	eachStrip(v, func(left, cols int) {
		right := left + cols
		for i := left; i < right; i++ {
			for j := left; j < i; j++ {
				v.Data[j*v.Stride+i] = v.Data[i*v.Stride+j]
			}
		}
		transposeStrip(v.Block(right, left, v.Rows-right, cols), v.Block(left, right, cols, v.Rows-right))
	})
}
