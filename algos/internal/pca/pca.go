// Package pca finds principal directions through the smaller of the two Gram
// matrices, so that no d×d matrix is formed when d > N. Its results are stages:
// they are shared, and must not be modified. For a matrix that is not the
// training set itself, pass algos.Rows{X: m}.
package pca

import (
	"context"
	"errors"
	"math"
	"strconv"

	"ranklab/algos"
	"ranklab/internal/linalg"
)

// Errors about data that has no principal directions.
var (
	ErrNoSpread = errors.New("the training rows are all the same")
	ErrTooLarge = errors.New("the features are too large to square in single precision: scale them down")
)

// noiseFloor is the share of the largest eigenvalue below which an eigenvalue of
// a Gram matrix made in float32 cannot be told from zero.
const noiseFloor = 1e-6

// Basis holds leading principal directions.
type Basis struct {
	Mean       []float32
	Directions linalg.Matrix // d×k, with orthonormal columns
	Scatter    []float64     // ‖(X − mean)·direction‖² for each, descending
}

// Project returns the coordinates (X − mean)·Directions.
func (b Basis) Project(ctx context.Context, x linalg.Matrix) (linalg.Matrix, error) {
	return Centred{x, b.Mean}.Mul(ctx, b.Directions)
}

// Gram returns the smaller Gram matrix of the centred rows: XXᵀ if there are
// more columns than rows, and XᵀX otherwise.
func Gram(ctx context.Context, rows algos.Rows) (linalg.Matrix64, error) {
	return algos.SharedStage(ctx, rows, "gram", "", func() (linalg.Matrix64, error) {
		centred, err := Centre(ctx, rows)
		if err != nil {
			return linalg.Matrix64{}, err
		}
		gram, err := centred.gram(ctx)
		switch trace := linalg.Trace(gram); {
		case err != nil:
			return gram, err
		case trace == 0:
			return gram, ErrNoSpread
		case math.IsInf(trace, 0) || math.IsNaN(trace):
			return gram, ErrTooLarge
		}
		return gram, nil
	})
}

// Memory estimates the bytes that Fit needs for k directions.
func Memory(shape algos.Shape, k int) int64 {
	side := int64(min(shape.Rows, shape.Cols))
	return 28*side*side + 8*int64(shape.Cols)*int64(Batch(shape.Rows, shape.Cols, k))
}

// Batch rounds k up to the number of eigenvectors that are computed together. It
// depends on sizes alone, so that a result never depends on what was cached.
func Batch(rows, cols, k int) int {
	size := 256
	for size < k {
		size *= 2
	}
	return min(size, rows, cols)
}

// Fit returns the k leading principal directions, or as many as the rank of the
// centred rows if that is lower.
func Fit(ctx context.Context, rows algos.Rows, k int) (Basis, error) {
	size := Batch(rows.X.Rows, rows.X.Cols, k)
	basis, err := algos.SharedStage(ctx, rows, "pca", strconv.Itoa(size), func() (Basis, error) { return leading(ctx, rows, size) })
	if err != nil || k >= basis.Directions.Cols {
		return basis, err
	}
	return Basis{basis.Mean, linalg.Columns(basis.Directions, 0, k), basis.Scatter[:k]}, nil
}

// Scores returns Fit's basis and the rows' own coordinates in it.
func Scores(ctx context.Context, rows algos.Rows, k int) (Basis, linalg.Matrix, error) {
	basis, err := Fit(ctx, rows, k)
	if err != nil {
		return Basis{}, linalg.Matrix{}, err
	}
	scores, err := algos.SharedStage(ctx, rows, "pca scores", strconv.Itoa(k), func() (linalg.Matrix, error) {
		return basis.Project(ctx, rows.X)
	})
	return basis, scores, err
}

func leading(ctx context.Context, rows algos.Rows, k int) (Basis, error) {
	centred, err := Centre(ctx, rows)
	if err != nil {
		return Basis{}, err
	}
	gram, err := Gram(ctx, rows)
	if err != nil {
		return Basis{}, err
	}
	eigen, err := linalg.EigenTop(gram, k)
	if err != nil {
		return Basis{}, err
	}
	rank := 1
	for rank < min(k, rows.X.Rows-1) && eigen.Values[rank] > noiseFloor*eigen.Values[0] {
		rank++
	}
	vectors, scatter := linalg.Columns(eigen.Vectors, 0, rank), eigen.Values[:rank]
	if !centred.Wide() {
		return Basis{centred.Mean, linalg.Convert[float32](vectors), scatter}, ctx.Err()
	}
	// An eigenvector u of XXᵀ with eigenvalue θ gives the direction Xᵀu/√θ.
	scales := make([]float64, rank)
	for j, value := range scatter {
		scales[j] = 1 / math.Sqrt(value)
	}
	linalg.EachRow(vectors, func(_ int, row []float64) { linalg.MulElements(scales, row) })
	directions, err := centred.TransposeMul(ctx, linalg.Convert[float32](vectors))
	return Basis{centred.Mean, directions, scatter}, err
}
