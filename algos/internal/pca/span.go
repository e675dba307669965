package pca

import (
	"context"

	"ranklab/algos"
	"ranklab/internal/linalg"
)

// Span returns every principal direction. In these coordinates XᵀX is diagonal,
// so one eigenproblem serves every ridge, at any shape and rank.
func Span(ctx context.Context, rows algos.Rows) (Basis, error) {
	return Fit(ctx, rows, min(rows.X.Rows, rows.X.Cols))
}

// SpanMemory estimates the bytes that Span needs.
func SpanMemory(shape algos.Shape) int64 { return Memory(shape, min(shape.Rows, shape.Cols)) }

// MeanScatter returns the mean of Scatter: the scale on which to set a ridge.
func (b Basis) MeanScatter() float64 {
	sum := 0.0
	for _, value := range b.Scatter {
		sum += value
	}
	return sum / float64(len(b.Scatter))
}

// Regress returns (XᵀX + ridge·I)⁻¹XᵀY for the centred rows X whose Span b is.
func (b Basis) Regress(ctx context.Context, x, y linalg.Matrix, ridge float64) (linalg.Matrix, error) {
	cross, err := Centred{x, b.Mean}.TransposeMul(ctx, y)
	if err != nil {
		return linalg.Matrix{}, err
	}
	weights := linalg.MulTN(b.Directions, cross)
	linalg.EachRow(weights, func(j int, row []float32) { linalg.Scale(float32(1/(b.Scatter[j]+ridge)), row) })
	return linalg.Mul(b.Directions, weights), nil
}
