// Package hashing holds what the hashing baselines share: the linear hash
// function, learned codes, limits on the code length, and sign quantisation.
package hashing

import (
	"context"
	"fmt"

	"ranklab/algos"
	"ranklab/internal/hamming"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

func init() {
	algos.RegisterModel("linear hash", Linear{})
	algos.RegisterModel("hash with learned codes", Learned{})
}

// CheckRows refuses rows of another width than a model's, or that are not finite.
func CheckRows(x linalg.Matrix, width int) error {
	if x.Cols != width {
		return fmt.Errorf("the model takes rows of %d features, and these have %d", width, x.Cols)
	}
	if row := linalg.FirstNonFinite(x); row >= 0 {
		return fmt.Errorf("row %d holds NaN or an infinite value", row)
	}
	return nil
}

// Encode checks rows and packs the signs that project gives to centred blocks of
// them. Project may overwrite its block.
func Encode(ctx context.Context, rows algos.Rows, mean []float32, bits int, project func(centred linalg.Matrix) linalg.Matrix) (algos.Encoding, error) {
	if err := CheckRows(rows.X, len(mean)); err != nil {
		return algos.Encoding{}, err
	}
	codes, words := hamming.New(rows.X.Rows, bits), (bits+63)/64
	err := parallel.Blocks(ctx, rows.X.Rows, 256, func(from, to int) {
		copy(codes.Words[from*words:], hamming.Pack(project(linalg.Centred(rows.X.Slice(from, to), mean))).Words)
	})
	return algos.Encoding{Codes: codes}, err
}

// Hamming is the distance of every hashing model.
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

// Encode implements algos.Model.
func (m Linear) Encode(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	return Encode(ctx, rows, m.Mean, m.W.Cols, func(x linalg.Matrix) linalg.Matrix {
		return Subtract(linalg.Mul(x, m.W), m.Threshold)
	})
}

// Distance implements algos.Model.
func (Linear) Distance() algos.Distance { return Hamming() }

// Learned is a hash function with the codes that training gave to some rows.
type Learned struct {
	algos.Model
	Rows  []int
	Codes algos.Codes
}

// LearnedCodes implements algos.CodeLearner.
func (m Learned) LearnedCodes() ([]int, algos.Codes) { return m.Rows, m.Codes }
