package blas

import (
	"sync"
	"unsafe"

	"ranklab/internal/kernels"
)

// A product keeps a packed block of B, blockDepth deep, in the level-2 cache,
// and runs six rows of A at a time along it from the level-1 cache.
const (
	// blockDepth is the most terms summed in registers. It decides the rounding.
	blockDepth = 512
	// thinDepth replaces it in AᵀB with at most thinRows rows, where B is used so
	// briefly that its next block must arrive in the cache meanwhile.
	thinDepth = 256
	thinRows  = 128
	// The bytes in a row of B's block, for processors with AVX-512, whose
	// level-2 cache has 1 MB or more, and for the others.
	wideBlockBytes   = 1024
	narrowBlockBytes = 512
	// slabRows is how many rows of Aᵀ are transposed at a time.
	slabRows = 48
	// inPlaceRows is the height of A up to which packing a plain B does not pay.
	inPlaceRows = 2 * kernels.TileRows

	// Each task packs B for itself, so it should have fewTaskRows or more. Over
	// manyTaskRows, its block of C leaves the cache.
	fewTaskRows    = 480
	manyTaskRows   = 2400
	tasksPerThread = 4
	// A triangle is shared out in strips of at least stripCols columns.
	stripCols = 128
	// serialWork is the number of multiplications that is not worth a second thread.
	serialWork = 1 << 21

	// AᵀB with at most splitEntries entries is summed in at most splitChunks
	// chunks of at least splitDepth terms. They decide the rounding.
	splitEntries = 1 << 15
	splitChunks  = 16
	splitDepth   = 2048
)

// blockCols returns the width of B's block.
func blockCols[T Float]() int {
	if kernels.Active() == kernels.AVX512 {
		return wideBlockBytes / kernels.Size[T]()
	}
	return narrowBlockBytes / kernels.Size[T]()
}

// depthStep cuts a depth into equal blocks of at most limit.
func depthStep(depth, limit int) int { return roundUp(ceilDiv(depth, ceilDiv(depth, limit)), 8) }

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func roundUp(a, step int) int { return ceilDiv(a, step) * step }

// slabStride keeps the rows of a slab in different cache sets.
const slabStride = blockDepth + 16

// upcoming is a block that will soon be packed. Each tile on the way prefetches
// one of its columns of cache lines.
type upcoming[T Float] View[T]

// take returns the next such column, or nil.
func (u *upcoming[T]) take() (first *T, stride int) {
	const line = 64
	if u.Rows <= 0 || u.Cols <= 0 {
		return nil, 0
	}
	first, step := &u.Data[0], min(line/kernels.Size[T](), max(1, u.Cols-1))
	u.Cols, u.Data = u.Cols-step, u.Data[step:]
	return first, u.Stride
}

// workspace is one task's buffers, sized for float64.
type workspace struct {
	block [blockDepth * wideBlockBytes]byte
	slab  [slabRows * slabStride * 8]byte
	edge  [kernels.TileRows * kernels.MaxTileCols * 8]byte
}

// A workspace is large enough to be given pages of its own, so it is aligned.
var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func elements[T Float](bytes []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(bytes))), len(bytes)/kernels.Size[T]())
}
