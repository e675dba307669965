package span

import (
	"context"
	"crypto/sha256"
	"fmt"

	"ranklab/algos"
	"ranklab/algos/internal/pca"
	"ranklab/internal/linalg"
)

// panelWidth is how many columns are centred at a time. Centring before the
// product keeps float32 accurate whatever the mean, and a panel at a time needs
// no copy of the rows.
const panelWidth = 1024

// Anchors are training rows that other rows are compared with.
type Anchors struct {
	X    algos.Matrix // shares the training set's storage
	Mean []float32
	ID   string // a digest of the rows, for the keys of stages
}

// Products holds the dot products of some rows with anchors, the anchors' mean
// having been taken from both.
type Products struct {
	Dots    algos.Matrix // rows × anchors
	Squared []float32    // each row's squared distance from the mean
}

// Gram returns the rows as anchors, and their products with themselves.
func Gram(ctx context.Context, rows algos.Rows) (Anchors, Products, error) {
	type stage struct {
		anchors  Anchors // without X, which is not the cache's to hold
		products Products
	}
	s, err := algos.SharedStage(ctx, rows, "row products", "", func() (stage, error) {
		x, mean := rows.X, linalg.ColumnMeans(rows.X)
		products := Products{algos.NewMatrix(x.Rows, x.Rows), make([]float32, x.Rows)}
		buffer := make([]float32, x.Rows*min(panelWidth, x.Cols))
		for from := 0; from < x.Cols; from += panelWidth {
			if err := ctx.Err(); err != nil {
				return stage{}, err
			}
			linalg.Axpy(1, linalg.RowGram(centredPanel(buffer, x, mean, from)).Data, products.Dots.Data)
		}
		if linalg.FirstNonFinite(products.Dots) >= 0 {
			return stage{}, pca.ErrTooLarge
		}
		for i := range x.Rows {
			products.Squared[i] = products.Dots.At(i, i)
		}
		return stage{Anchors{Mean: mean, ID: Digest(mean, products.Dots.Data)}, products}, nil
	})
	s.anchors.X = rows.X
	return s.anchors, s.products, err
}

// Digest names some numbers by their content.
func Digest(parts ...[]float32) string {
	sum := sha256.New()
	for _, part := range parts {
		sum.Write(linalg.Bytes(part))
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:16])
}

// Products compares rows with the anchors.
func (a Anchors) Products(ctx context.Context, rows algos.Rows) (Products, error) {
	return algos.SharedStage(ctx, rows, "projection", a.ID, func() (Products, error) {
		const height = 2048
		x := rows.X
		out := Products{algos.NewMatrix(x.Rows, a.X.Rows), make([]float32, x.Rows)}
		width := min(panelWidth, x.Cols)
		ours, theirs := make([]float32, a.X.Rows*width), make([]float32, min(height, x.Rows)*width)
		for from := 0; from < x.Cols; from += panelWidth {
			anchors := centredPanel(ours, a.X, a.Mean, from)
			for top := 0; top < x.Rows; top += height {
				if err := ctx.Err(); err != nil {
					return Products{}, err
				}
				end := min(top+height, x.Rows)
				panel := centredPanel(theirs, x.Slice(top, end), a.Mean, from)
				linalg.Axpy(1, linalg.SquaredNorms(panel), out.Squared[top:end])
				linalg.Gemm(linalg.Plain, linalg.Transposed, 1, panel, anchors, 1, out.Dots.Slice(top, end))
			}
		}
		return out, nil
	})
}

// Combine returns (X − mean)ᵀ·weights: each column of weights, which has a row
// per anchor, as a direction among the features.
func (a Anchors) Combine(weights algos.Matrix) algos.Matrix {
	out := algos.NewMatrix(a.X.Cols, weights.Cols)
	buffer := make([]float32, a.X.Rows*min(panelWidth, a.X.Cols))
	for from := 0; from < a.X.Cols; from += panelWidth {
		panel := centredPanel(buffer, a.X, a.Mean, from)
		linalg.Gemm(linalg.Transposed, linalg.Plain, 1, panel, weights, 0, out.Slice(from, from+panel.Cols))
	}
	return out
}

// centredPanel writes the panel of x − mean that starts at a column into buffer.
func centredPanel(buffer []float32, x algos.Matrix, mean []float32, from int) algos.Matrix {
	return centre(buffer, x, mean, from, min(from+panelWidth, x.Cols))
}

// centre writes columns [from, to) of x − mean into buffer.
func centre(buffer []float32, x algos.Matrix, mean []float32, from, to int) algos.Matrix {
	out := algos.Matrix{Rows: x.Rows, Cols: to - from, Data: buffer[:x.Rows*(to-from)]}
	linalg.EachRow(out, func(i int, row []float32) {
		copy(row, x.Row(i)[from:to])
		linalg.Axpy(-1, mean[from:to], row)
	})
	return out
}
