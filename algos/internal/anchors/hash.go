package anchors

import (
	"context"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/internal/linalg"
)

func init() { algos.RegisterModel("anchor hash", Hash{}) }

// Hash is the hash function [z(x)W > Threshold].
type Hash struct {
	Map       Map
	W         linalg.Matrix
	Threshold []float32 // nil for zeros
}

// Project returns z(x)W − Threshold for each row.
func (h Hash) Project(ctx context.Context, x linalg.Matrix) (linalg.Matrix, error) {
	if err := hashing.CheckRows(x, h.Map.Anchors.Cols); err != nil {
		return linalg.Matrix{}, err
	}
	z, err := h.Map.Apply(ctx, x)
	if err != nil {
		return linalg.Matrix{}, err
	}
	return hashing.Subtract(linalg.SparseMul(z, h.W), h.Threshold), nil
}

// Encode implements algos.Model.
func (h Hash) Encode(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	projected, err := h.Project(ctx, rows.X)
	return algos.Encoding{Codes: algos.Pack(projected)}, err
}

// Distance implements algos.Model.
func (Hash) Distance() algos.Distance { return hashing.Hamming() }
