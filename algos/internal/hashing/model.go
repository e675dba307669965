// Package hashing holds what the hashing methods share: hash functions, learned
// codes, text encoders, the asymmetric distance, limits on the code length, and
// sign quantisation.
package hashing

import (
	"context"
	"errors"
	"fmt"
	"math"

	"ranklab/algos"
	"ranklab/internal/hamming"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

func init() {
	algos.RegisterModel("linear hash", Linear{})
	algos.RegisterModel("lsh gaussian kernel", Fourier{})
}

// Function is a model whose bits are the signs of real values.
type Function interface {
	algos.Model
	// Project returns those values, with any threshold subtracted.
	Project(ctx context.Context, x linalg.Matrix) (linalg.Matrix, error)
}

// CheckRows refuses rows of another width than a model's, or that are not finite.
func CheckRows(x linalg.Matrix, width int) error {
	if x.Cols != width {
		return fmt.Errorf("the model takes rows of %d features, and these have %d", width, x.Cols)
	}
	if linalg.FirstNonFinite(x) >= 0 {
		return errors.New("a row holds NaN or an infinite value")
	}
	return nil
}

// Centre checks rows, and returns what project makes of a centred copy of them.
func Centre(x linalg.Matrix, mean []float32, project func(centred linalg.Matrix) linalg.Matrix) (linalg.Matrix, error) {
	if err := CheckRows(x, len(mean)); err != nil {
		return linalg.Matrix{}, err
	}
	return project(linalg.Centred(x, mean)), nil
}

// Encode is the Encode method of a Function.
func Encode(ctx context.Context, f Function, rows algos.Rows) (algos.Encoding, error) {
	return encode(ctx, f, rows.X.Rows, rows.X.Slice, false)
}

// encode packs the signs of n rows' projections, a block of rows at a time, and
// keeps the projections too if asked.
func encode(ctx context.Context, f Function, n int, block func(from, to int) linalg.Matrix, keepValues bool) (algos.Encoding, error) {
	const size = 256
	first, err := f.Project(ctx, block(0, min(n, 1))) // tells the code length
	if err != nil {
		return algos.Encoding{}, err
	}
	e, words := algos.Encoding{Codes: hamming.New(n, first.Cols)}, (first.Cols+63)/64
	if keepValues {
		e.Vectors = algos.NewMatrix(n, first.Cols)
	}
	return e, parallel.Try(ctx, (n+size-1)/size, func(b int) error {
		values, err := f.Project(ctx, block(b*size, min(n, (b+1)*size)))
		copy(e.Codes.Words[b*size*words:], hamming.Pack(values).Words)
		if keepValues {
			copy(e.Vectors.Data[b*size*values.Cols:], values.Data)
		}
		return err
	})
}

// Hamming is the distance of every Function.
func Hamming() algos.Distance { return algos.Distance{Kind: algos.Hamming} }

// Subtract takes a row from every row of m, in place, and returns m. A nil row
// changes nothing.
func Subtract(m linalg.Matrix, row []float32) linalg.Matrix {
	if row != nil {
		linalg.EachRow(m, func(_ int, own []float32) { linalg.Axpy(-1, row, own) })
	}
	return m
}

// Signs returns a copy of m rounded to ±1.
func Signs(m linalg.Matrix) linalg.Matrix {
	signs := linalg.New[float32](m.Rows, m.Cols)
	linalg.Sign(m.Data, signs.Data)
	return signs
}

// Linear is the hash function [(x − Mean)W > Threshold].
type Linear struct {
	Mean      []float32
	W         linalg.Matrix
	Threshold []float32 // nil for zeros
}

// Project implements Function.
func (m Linear) Project(_ context.Context, x linalg.Matrix) (linalg.Matrix, error) {
	return Centre(x, m.Mean, func(x linalg.Matrix) linalg.Matrix { return Subtract(linalg.Mul(x, m.W), m.Threshold) })
}

// Encode implements algos.Model.
func (m Linear) Encode(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	return Encode(ctx, m, rows)
}

// Distance implements algos.Model.
func (Linear) Distance() algos.Distance { return Hamming() }

// Fourier is the hash function [cos((x − Mean)W + Phase) + Shift > 0].
type Fourier struct {
	Mean         []float32
	W            linalg.Matrix
	Phase, Shift []float64
}

// Project implements Function.
func (m Fourier) Project(ctx context.Context, x linalg.Matrix) (linalg.Matrix, error) {
	projected, err := Linear{Mean: m.Mean, W: m.W}.Project(ctx, x)
	linalg.EachRow(projected, func(_ int, row []float32) {
		for j, v := range row {
			row[j] = float32(math.Cos(float64(v)+m.Phase[j]) + m.Shift[j])
		}
	})
	return projected, err
}

// Encode implements algos.Model.
func (m Fourier) Encode(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	return Encode(ctx, m, rows)
}

// Distance implements algos.Model.
func (Fourier) Distance() algos.Distance { return Hamming() }
