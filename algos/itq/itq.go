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
		Tune:      []algos.Tunable{{Param: "iterations", Min: 1, Max: 200}},
		Params:    []algos.Param{algos.Bits(), algos.Iterations(50)},
		Objective: []algos.TermInfo{{Name: "quantisation", Formula: "‖B − VR‖²"}},
		Check:     hashing.CheckPrincipal,
		Memory:    func(shape algos.Shape, params algos.Params) int64 { return pca.Memory(shape, params.Int("bits")) },
		Train:     train,
	}
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	bits := params.Int("bits")
	observer.Progress("principal directions", 0, 0)
	basis, v, err := pca.Scores(ctx, set.Rows, bits)
	if err != nil {
		return nil, algos.Failed, err
	}
	if v.Cols < bits {
		observer.Note(fmt.Sprintf("The rows vary in only %d directions, which the %d bits share.", v.Cols, bits))
	}
	rotation, stop, err := hashing.Rotate(ctx, set, v, params, observer)
	if err != nil {
		return nil, stop, err
	}
	return hashing.Linear{Mean: basis.Mean, W: linalg.Mul(basis.Directions, rotation)}, stop, nil
}
