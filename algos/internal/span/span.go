// Package span gives training rows coordinates along their own principal
// directions. A linear method loses nothing by working there, and its cost no
// longer depends on the number of features.
package span

import (
	"context"
	"fmt"
	"math"

	"ranklab/algos"
	"ranklab/algos/internal/pca"
	"ranklab/internal/linalg"
)

const (
	// exactLimit is the largest min(rows, columns) whose span is found in full.
	// Past it, the leading sketchRank directions stand for the span.
	exactLimit, sketchRank = 4096, 2048
	// tolerance is the share of the largest eigenvalue below which one is rounding.
	tolerance = 1e-6
)

// Span holds training rows in the orthonormal basis of their principal directions.
type Span struct {
	Coordinates algos.Matrix // rows × rank, the leading direction first
	Energy      float64      // the rows' total squared length, any part outside the span included
	Map         Map          // gives any row's coordinates
}

// Of returns the span of the centred training rows, scaled to unit length if unit
// is set. It forms no matrix with two sides as long as the longer side of the data.
func Of(ctx context.Context, set algos.Training, unit bool, observer algos.Observer) (Span, error) {
	observer.Progress("span", 0, 0)
	x, key := set.X, fmt.Sprint("unit=", unit)
	switch {
	case min(x.Rows, x.Cols) > exactLimit:
		observer.Note(fmt.Sprintf("With %d rows of %d features, training keeps to the %d leading directions.", x.Rows, x.Cols, sketchRank))
		return algos.SharedStage(ctx, set.Rows, "span", key, func() (Span, error) { return bySketch(ctx, set, unit, sketchRank, observer) })
	case x.Cols <= x.Rows:
		return algos.SharedStage(ctx, set.Rows, "span", key, func() (Span, error) { return byColumns(ctx, x, unit) })
	}
	anchors, products, err := Gram(ctx, set.Rows)
	if err != nil {
		return Span{}, err
	}
	s, err := algos.SharedStage(ctx, set.Rows, "span", key, func() (Span, error) {
		return byRows(products, Map{Mean: anchors.Mean, Unit: unit})
	})
	s.Map.anchors = &anchors
	return s, err
}

// MaxRank returns the largest rank that the span of such data can have.
func MaxRank(shape algos.Shape) int {
	if rank := min(shape.Rows, shape.Cols); rank <= exactLimit {
		return rank
	}
	return sketchRank
}

// Memory estimates the bytes that Of needs.
func Memory(shape algos.Shape) int64 {
	rank := int64(MaxRank(shape))
	bytes := 48*rank*rank + 8*rank*int64(shape.Rows) + 1<<25
	if min(shape.Rows, shape.Cols) > exactLimit {
		bytes += 4 * rank * int64(shape.Cols)
	}
	return bytes
}

// Principal returns the eigenpairs of a positive semi-definite matrix, made from
// single-precision data, that stand above its rounding errors.
func Principal(gram linalg.Matrix64) (linalg.Eigen, error) {
	if linalg.FirstNonFinite(gram) >= 0 {
		return linalg.Eigen{}, pca.ErrTooLarge
	}
	eigen, err := linalg.EigenSym(gram)
	if err != nil {
		return linalg.Eigen{}, err
	}
	rank := 0
	for rank < len(eigen.Values) && eigen.Values[rank] > max(tolerance*eigen.Values[0], 1e-30) {
		rank++
	}
	if rank == 0 {
		return linalg.Eigen{}, pca.ErrNoSpread
	}
	return linalg.Eigen{Values: eigen.Values[:rank], Vectors: linalg.Columns(eigen.Vectors, 0, rank)}, nil
}

// Scaled returns the eigenvectors, each times its eigenvalue to a power.
func Scaled(eigen linalg.Eigen, power float64) algos.Matrix {
	factors := make([]float32, len(eigen.Values))
	for j, value := range eigen.Values {
		factors[j] = float32(math.Pow(value, power))
	}
	out := linalg.Convert[float32](eigen.Vectors)
	linalg.EachRow(out, func(_ int, row []float32) { linalg.MulElements(factors, row) })
	return out
}

// byRows works from XXᵀ = UΛUᵀ: the coordinates are UΛ^½ and the directions XᵀUΛ^−½.
func byRows(products Products, m Map) (Span, error) {
	gram := linalg.Convert[float64](products.Dots)
	scales := make([]float64, gram.Rows)
	for i, squared := range products.Squared {
		scales[i] = m.scale(squared)
	}
	linalg.EachRow(gram, func(i int, row []float64) {
		linalg.MulElements(scales, row)
		linalg.Scale(scales[i], row)
	})
	eigen, err := Principal(gram)
	if err != nil {
		return Span{}, err
	}
	m.W = Scaled(eigen, -0.5)
	linalg.EachRow(m.W, func(i int, row []float32) { linalg.Scale(float32(scales[i]), row) })
	return Span{Scaled(eigen, 0.5), linalg.Trace(gram), m}, nil
}

// byColumns takes the directions from XᵀX.
func byColumns(ctx context.Context, x algos.Matrix, unit bool) (Span, error) {
	m, scatter := Map{Mean: linalg.ColumnMeans(x), Unit: unit}, algos.NewMatrix(x.Cols, x.Cols)
	err := m.eachBlock(ctx, x, func(_ int, block algos.Matrix) {
		linalg.Axpy(1, linalg.ColumnGram(block).Data, scatter.Data)
	})
	if err != nil {
		return Span{}, err
	}
	eigen, err := Principal(linalg.Convert[float64](scatter))
	if err != nil {
		return Span{}, err
	}
	m.W = linalg.Convert[float32](eigen.Vectors)
	coordinates, err := m.Apply(ctx, algos.Rows{X: x})
	return Span{coordinates, linalg.Trace(scatter), m}, err
}

// bySketch finds leading directions by randomised subspace iteration (Halko,
// Martinsson and Tropp, 2011), reading the rows in blocks.
func bySketch(ctx context.Context, set algos.Training, unit bool, rank int, observer algos.Observer) (Span, error) {
	const rounds = 2
	x := set.X
	m := Map{Mean: linalg.ColumnMeans(x), Unit: unit}
	coordinates, energy := linalg.Gaussian[float32](x.Rows, rank, set.Rand("span")), 0.0
	m.W = algos.NewMatrix(x.Cols, rank)
	for round := range rounds {
		observer.Progress("span", round, rounds)
		clear(m.W.Data)
		energy = 0
		err := m.eachBlock(ctx, x, func(from int, block algos.Matrix) {
			energy += linalg.SumSquares(block.Data)
			linalg.Gemm(linalg.Transposed, linalg.Plain, 1, block, coordinates.Slice(from, from+block.Rows), 1, m.W)
		})
		if err != nil {
			return Span{}, err
		}
		axes, err := axesOf(m.W)
		if err != nil {
			return Span{}, err
		}
		m.W = mulInPlace(m.W, Scaled(axes, -0.5))
		if coordinates, err = m.Apply(ctx, algos.Rows{X: x}); err != nil {
			return Span{}, err
		}
		if axes, err = axesOf(coordinates); err != nil {
			return Span{}, err
		}
		if round < rounds-1 {
			coordinates = mulInPlace(coordinates, Scaled(axes, -0.5))
			m.W = algos.Matrix{Rows: x.Cols, Cols: coordinates.Cols, Data: m.W.Data[:x.Cols*coordinates.Cols]}
			continue
		}
		rotation := linalg.Convert[float32](axes.Vectors)
		coordinates, m.W = mulInPlace(coordinates, rotation), mulInPlace(m.W, rotation)
	}
	return Span{coordinates, energy, m}, ctx.Err()
}

// axesOf returns the eigenpairs of aᵀa.
func axesOf(a algos.Matrix) (linalg.Eigen, error) {
	return Principal(linalg.Convert[float64](linalg.ColumnGram(a)))
}

// mulInPlace returns A·B in the storage of A, which is at least as wide.
func mulInPlace(a, b algos.Matrix) algos.Matrix {
	const height = 2048
	out := algos.Matrix{Rows: a.Rows, Cols: b.Cols, Data: a.Data[:a.Rows*b.Cols]}
	for from := 0; from < a.Rows; from += height {
		to := min(from+height, a.Rows)
		copy(out.Slice(from, to).Data, linalg.Mul(a.Slice(from, to), b).Data)
	}
	return out
}

// Leading returns the span cut to its first k directions.
func (s Span) Leading(k int) Span {
	s.Coordinates, s.Map.W = linalg.Columns(s.Coordinates, 0, k), linalg.Columns(s.Map.W, 0, k)
	return s
}
