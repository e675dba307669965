// Example is ranklab with a method of one's own, which the command line and the
// app offer like any other:
//
//	go run ./cmd/example compare --data demo-landmarks --methods bisectors,lsh
//
// Its test holds the method to the contract, and runs it on matrices in memory.
package main

import (
	"context"
	"fmt"

	"ranklab/algos"
	"ranklab/cmd/cli"
)

var method = algos.Method{
	Name: "bisectors", Title: "Bisectors of random pairs of rows", Task: algos.Hashing, Revision: 1,
	Params: []algos.Param{algos.Bits()}, Train: train,
}

// bisectors gives a row x the bits [x·Normals[k] > Offsets[k]].
type bisectors struct {
	Normals algos.Matrix
	Offsets []float32
}

// train draws two rows for each bit, which then says which of them is nearer.
func train(ctx context.Context, set algos.Training, params algos.Params, _ algos.Observer) (algos.Model, algos.Stop, error) {
	bits, rng := params.Int("bits"), set.Rand("pairs")
	model := bisectors{algos.NewMatrix(bits, set.X.Cols), make([]float32, bits)}
	for k := range bits {
		a, b := set.X.Row(rng.IntN(set.X.Rows)), set.X.Row(rng.IntN(set.X.Rows))
		for j := range a {
			model.Normals.Set(k, j, a[j]-b[j])
			model.Offsets[k] += (a[j]*a[j] - b[j]*b[j]) / 2
		}
	}
	return model, algos.Solved, ctx.Err()
}

func (m bisectors) Encode(_ context.Context, rows algos.Rows) (algos.Encoding, error) {
	if rows.X.Cols != m.Normals.Cols {
		return algos.Encoding{}, fmt.Errorf("the model takes %d features, not %d", m.Normals.Cols, rows.X.Cols)
	}
	margins := algos.MulNT(rows.X, m.Normals)
	for at := range margins.Data {
		margins.Data[at] -= m.Offsets[at%margins.Cols]
	}
	return algos.Encoding{Codes: algos.Pack(margins)}, nil
}

func (bisectors) Distance() algos.Distance { return algos.Distance{Kind: algos.Hamming} }

func init() {
	algos.RegisterModel("example.bisectors", bisectors{})
	algos.Register(method)
}

func main() { cli.Main() }
