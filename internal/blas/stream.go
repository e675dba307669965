package blas

import (
	"context"
	"runtime"
	"sync"

	"ranklab/internal/kernels"
	"ranklab/internal/parallel"
)

// The rows of a streamed block. A shallow product is visited while its block
// is still in the level-2 cache; a deep one must make up for reading all of B.
const (
	shallowStreamRows = 96
	deepStreamRows    = 960
)

var streamBuffers = sync.Pool{New: func() any { return new([deepStreamRows * wideBlockBytes]byte) }}

// StreamNT passes A·Bᵀ to visit block by block, with the bits that Gemm would
// give, and never holds it whole. The blocks of one row come from left to right
// on one goroutine, cut at columns that do not depend on A. Visit may overwrite
// the block.
func StreamNT[T Float](ctx context.Context, a, b View[T], visit func(top, left int, c View[T])) error {
	if a.Cols != b.Cols {
		panic("blas: the rows of a product's factors differ in length")
	}
	height, width, threads := shallowStreamRows, blockCols[T](), runtime.GOMAXPROCS(0)
	if a.Cols > blockDepth {
		tasks := roundUp(a.Rows/deepStreamRows+1, threads)
		height = max(height, roundUp(ceilDiv(a.Rows, tasks), kernels.TileRows))
	}
	var packed [][]block[T]
	if a.Rows > 2*height && a.Cols > 0 { // otherwise packing on the way costs less
		packed = packAll(ctx, b)
	}
	return parallel.Blocks(ctx, a.Rows, height, func(top, bottom int) {
		buffer := streamBuffers.Get().(*[deepStreamRows * wideBlockBytes]byte)
		defer streamBuffers.Put(buffer)
		rows := a.Block(top, 0, bottom-top, a.Cols)
		for left := 0; left < b.Rows && ctx.Err() == nil; left += width {
			c := View[T]{rows.Rows, min(width, b.Rows-left), width, elements[T](buffer[:])}
			if packed == nil {
				Gemm(Full, Plain, Transposed, 1, rows, b.Block(left, 0, c.Cols, b.Cols), 0, c)
			} else {
				mulPacked(rows, packed[left/width], c)
			}
			visit(top, left, c)
		}
	})
}

// packAll packs the whole of bᵀ: for each block of columns, its blocks in depth.
// It stops short if ctx is cancelled.
func packAll[T Float](ctx context.Context, b View[T]) [][]block[T] {
	width, step := blockCols[T](), depthStep(b.Cols, blockDepth)
	full, _ := kernels.TileCols[T]()
	packed := make([][]block[T], ceilDiv(b.Rows, width))
	parallel.Chunks(b.Rows, width, func(left, right int) {
		for k := 0; k < b.Cols && ctx.Err() == nil; k += step {
			source := b.Block(left, k, right-left, min(step, b.Cols-k))
			buffer := make([]T, roundUp(source.Rows, full)*source.Cols)
			packed[left/width] = append(packed[left/width], pack(Transposed, source, buffer))
		}
	})
	return packed
}

// mulPacked sets c = a·B for a B that is packed in blocks of depth.
func mulPacked[T Float](a View[T], blocks []block[T], c View[T]) {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	p, k := product[T]{alpha: 1, a: a, c: c}, 0
	for _, b := range blocks {
		p.runBlock(w, 0, a.Rows, 0, k, b)
		k += b.Rows
	}
}
