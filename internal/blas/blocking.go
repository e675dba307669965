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
	fewTaskRows    = 240
	manyTaskRows   = 2400
	tasksPerThread = 4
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

// depthStep cuts a depth into equal blocks of at most blockDepth.
func depthStep(depth int) int { return roundUp(ceilDiv(depth, ceilDiv(depth, blockDepth)), 8) }

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func roundUp(a, step int) int { return ceilDiv(a, step) * step }

// slabStride keeps the rows of a slab in different cache sets.
const slabStride = blockDepth + 16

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
