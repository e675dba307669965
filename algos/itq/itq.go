// Package itq is iterative quantisation: it rotates the leading principal
// components V so that they lie near the corners of a cube, by minimising
// ‖B − VR‖² over signs B and orthogonal R in turn.
package itq

import (
	"context"
	"fmt"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/pca"
	"ranklab/internal/linalg"
)

// Method declares iterative quantisation.
func Method() algos.Method {
	return algos.Method{
		Name: "itq", Title: "Iterative quantisation",
		Summary:  "Rotates the leading principal components so that rounding them to signs loses least.",
		Citation: "Gong, Lazebnik, Gordo and Perronnin, TPAMI 2013",
		Task:     algos.Hashing, Group: algos.GroupHashing, Origin: algos.Published, Revision: 1,
		Params:    []algos.Param{algos.Bits(), algos.Iterations(50)},
		Objective: []algos.TermInfo{{Name: "quantisation", Formula: "‖B − VR‖²"}},
		Check:     hashing.CheckPrincipal,
		Memory:    func(shape algos.Shape, params algos.Params) int64 { return pca.Memory(shape, params.Int("bits")) },
		Train:     train,
	}
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	bits, total := params.Int("bits"), params.Int("iterations")
	observer.Progress("principal directions", 0, 0)
	basis, v, err := pca.Scores(ctx, set.Rows, bits)
	if err != nil {
		return nil, algos.Failed, err
	}
	if v.Cols < bits {
		observer.Note(fmt.Sprintf("The rows vary in only %d directions, which the %d bits share.", v.Cols, bits))
	}
	// R keeps lengths, so ‖B − VR‖² = ‖B‖² + ‖V‖² − 2·tr(RᵀVᵀB).
	squares := float64(v.Rows*bits) + linalg.SumSquares(v.Data)
	quantiser, cross := hashing.NewQuantiser(v, bits), linalg.Gaussian[float32](v.Cols, bits, set.Rand("itq rotation"))
	for number := 0; ; number++ {
		rotation, err := linalg.Polar(cross)
		if err != nil {
			return nil, algos.Failed, err
		}
		if cross, err = quantiser.Update(ctx, rotation); err != nil {
			return nil, algos.Failed, err
		}
		it := hashing.Objective(number, total, algos.Term{Name: "quantisation", Value: squares - 2*linalg.Dot64(rotation.Data, cross.Data)})
		if err := algos.Report(ctx, observer, quantiser.Describe(it, nil)); err != nil {
			return nil, algos.Failed, err
		}
		if stop, done := hashing.Ended(it, quantiser.Settled()); done {
			return hashing.Linear{Mean: basis.Mean, W: linalg.Mul(basis.Directions, rotation)}, stop, nil
		}
	}
}
