package models

import (
	"context"

	"ranklab/algos"
	"ranklab/algos/internal/kernels"
	"ranklab/internal/linalg"
)

func init() { algos.RegisterModel("reid.kernel.1", &Kernel{}) }

// Kernel encodes a row x as k(x)·A, and compares by Euclidean distance.
type Kernel struct {
	Kernel kernels.Kernel
	A      algos.Matrix
}

// Encode implements algos.Model.
func (m *Kernel) Encode(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	k, err := m.Kernel.Against(ctx, rows)
	if err != nil {
		return algos.Encoding{}, err
	}
	return algos.Encoding{Vectors: linalg.Mul(k, m.A)}, nil
}

// Distance implements algos.Model.
func (*Kernel) Distance() algos.Distance { return algos.Distance{Kind: algos.Euclidean} }
