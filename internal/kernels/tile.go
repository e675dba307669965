package kernels

// TileRows is the height of a tile of a product, and MaxTileCols the greatest
// width in any set.
const (
	TileRows    = 6
	MaxTileCols = 64
)

// TileCols returns the full width of a tile, and the step in which it narrows.
func TileCols[T Float]() (full, step int) {
	switch active {
	case AVX512:
		return 256 / Size[T](), 64 / Size[T]()
	case AVX2:
		return 64 / Size[T](), 32 / Size[T]()
	case NEON:
		return 64 / Size[T](), 64 / Size[T]()
	default:
		return 4, 4
	}
}

// Tile sets C = alpha·A·B + beta·C for a row-major A of rows × depth and B of
// depth × cols, with 0 < rows ≤ TileRows and cols as TileCols allows. Every
// entry is summed in the order of depth, wherever it lies. With beta = 0, C is
// not read. Meanwhile it may prefetch depth cache lines, ldn apart, from next on.
func Tile[T Float](rows, cols, depth int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int, next *T, ldn int) {
	need(a, rows, depth, lda)
	need(b, depth, cols, ldb)
	need(c, rows, cols, ldc)
	tile(rows, cols, depth, alpha, a, lda, b, ldb, beta, c, ldc, next, ldn)
}

func tileGo[T Float](rows, depth int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) {
	for i := range rows {
		var s0, s1, s2, s3 T
		for p, v := range a[i*lda:][:depth] {
			row := b[p*ldb:][:4]
			s0 += v * row[0]
			s1 += v * row[1]
			s2 += v * row[2]
			s3 += v * row[3]
		}
		for j, sum := range [...]T{s0, s1, s2, s3} {
			sum *= alpha
			if beta != 0 {
				sum += beta * c[i*ldc+j]
			}
			c[i*ldc+j] = sum
		}
	}
}

// CopyRows copies a block of rows × cols.
func CopyRows[T Float](rows, cols int, src []T, lds int, dst []T, ldd int) {
	if rows <= 0 || cols <= 0 {
		return
	}
	need(src, rows, cols, lds)
	need(dst, rows, cols, ldd)
	copyRows(rows, cols, src, lds, dst, ldd)
}

func copyRowsGo[T Float](rows, cols int, src []T, lds int, dst []T, ldd int) {
	for i := range rows {
		copy(dst[i*ldd:][:cols], src[i*lds:])
	}
}

// Transpose writes the transpose of a block of rows × cols.
func Transpose[T Float](rows, cols int, src []T, lds int, dst []T, ldd int) {
	if rows <= 0 || cols <= 0 {
		return
	}
	need(src, rows, cols, lds)
	need(dst, cols, rows, ldd)
	doneRows, doneCols := transposeSquares(rows, cols, src, lds, dst, ldd)
	for i := range rows {
		from := 0
		if i < doneRows {
			from = doneCols
		}
		for j := from; j < cols; j++ {
			dst[j*ldd+i] = src[i*lds+j]
		}
	}
}
