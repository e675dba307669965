package pca

import (
	"context"

	"ranklab/algos"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// Centred stands for X with Mean subtracted from each row. Its products centre
// a block at a time: X is never copied whole, and a mean that dwarfs the spread
// costs no accuracy.
type Centred struct {
	X    linalg.Matrix
	Mean []float32
}

// Centre returns the rows about their own mean.
func Centre(ctx context.Context, rows algos.Rows) (Centred, error) {
	mean, err := algos.SharedStage(ctx, rows, "mean", "", func() ([]float32, error) { return linalg.ColumnMeans(rows.X), ctx.Err() })
	return Centred{rows.X, mean}, err
}

// Block returns a centred copy of rows [from, to).
func (c Centred) Block(from, to int) linalg.Matrix {
	return linalg.Centred(c.X.Slice(from, to), c.Mean)
}

// Mul returns the product with W.
func (c Centred) Mul(ctx context.Context, w linalg.Matrix) (linalg.Matrix, error) {
	out := linalg.New[float32](c.X.Rows, w.Cols)
	return out, parallel.Blocks(ctx, c.X.Rows, 256, func(from, to int) {
		linalg.Gemm(linalg.Plain, linalg.Plain, 1, c.Block(from, to), w, 0, out.Slice(from, to))
	})
}

// TransposeMul returns the product of the transpose with B.
func (c Centred) TransposeMul(ctx context.Context, b linalg.Matrix) (linalg.Matrix, error) {
	out := linalg.New[float32](c.X.Cols, b.Cols)
	return out, c.EachBlock(ctx, func(from int, block linalg.Matrix) {
		linalg.Gemm(linalg.Transposed, linalg.Plain, 1, block, b.Slice(from, from+block.Rows), 1, out)
	})
}

// Wide reports whether there are more columns than rows.
func (c Centred) Wide() bool { return c.X.Cols > c.X.Rows }

// EachBlock visits centred blocks of rows in order. They share one buffer.
func (c Centred) EachBlock(ctx context.Context, do func(from int, block linalg.Matrix)) error {
	height := min(1024, max(128, 1<<22/max(c.X.Cols, 1)))
	buffer := linalg.New[float32](min(height, c.X.Rows), c.X.Cols)
	for from := 0; from < c.X.Rows && ctx.Err() == nil; from += height {
		block := buffer.Slice(0, min(height, c.X.Rows-from))
		linalg.EachRow(block, func(i int, row []float32) {
			copy(row, c.X.Row(from+i))
			linalg.Axpy(-1, c.Mean, row)
		})
		do(from, block)
	}
	return ctx.Err()
}

// gram returns XXᵀ if X is wide and XᵀX if not. Blocks are multiplied in
// float32 and added up in float64.
func (c Centred) gram(ctx context.Context) (linalg.Matrix64, error) {
	side := min(c.X.Rows, c.X.Cols)
	sum := linalg.New[float64](side, side)
	add := func(part linalg.Matrix) {
		linalg.EachRow(sum, func(i int, row []float64) {
			for j, v := range part.Row(i) {
				row[j] += float64(v)
			}
		})
	}
	if !c.Wide() {
		return sum, c.EachBlock(ctx, func(_ int, block linalg.Matrix) { add(linalg.ColumnGram(block)) })
	}
	const width = 2048
	for from := 0; from < c.X.Cols && ctx.Err() == nil; from += width {
		block := linalg.Columns(c.X, from, min(from+width, c.X.Cols))
		linalg.EachRow(block, func(_ int, row []float32) { linalg.Axpy(-1, c.Mean[from:from+len(row)], row) })
		add(linalg.RowGram(block))
	}
	return sum, ctx.Err()
}
