// Package sh is spectral hashing: the bits are the signs of the smoothest cosines
// along the principal axes of a box that encloses the data.
package sh

import (
	"context"
	"math"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/pca"
	"ranklab/internal/linalg"
)

// Method declares spectral hashing.
func Method() algos.Method {
	return algos.Method{
		Name: "sh", Title: "Spectral hashing",
		Summary:  "Takes the signs of the slowest cosines along the principal axes.",
		Citation: "Weiss, Torralba and Fergus, NIPS 2008",
		Task:     algos.Hashing, Group: algos.GroupHashing, Origin: algos.Published, Revision: 1,
		Params: []algos.Param{algos.Bits()},
		Memory: func(shape algos.Shape, params algos.Params) int64 {
			return pca.Memory(shape, params.Int("bits")) + 8*int64(shape.Rows)*int64(min(shape.Cols, params.Int("bits")))
		},
		Train: train,
	}
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	observer.Progress("principal directions", 0, 0)
	basis, scores, err := pca.Scores(ctx, set.Rows, params.Int("bits"))
	if err != nil {
		return nil, algos.Failed, err
	}
	return cosines(basis, scores, params.Int("bits")), algos.Solved, ctx.Err()
}

// cosines returns the bits [cos(kπ(v − start)/range) > 0] of the smallest k/range,
// where v is a row's coordinate on an axis, whose scores have that start and range.
func cosines(basis pca.Basis, scores linalg.Matrix, bits int) hashing.Fourier {
	axes, directions := linalg.Transpose(scores), linalg.Transpose(basis.Directions)
	starts, steps := make([]float64, axes.Rows), make([]float64, axes.Rows)
	for j := range axes.Rows {
		starts[j] = float64(slices.Min(axes.Row(j)))
		steps[j] = math.Pi / (float64(slices.Max(axes.Row(j))) - starts[j])
	}
	next := slices.Clone(steps) // each axis's lowest frequency that is not yet taken
	w, phases := linalg.New[float32](bits, directions.Cols), make([]float64, bits)
	for bit := range bits {
		j := linalg.ArgMin(next)
		linalg.Axpy(float32(next[j]), directions.Row(j), w.Row(bit))
		phases[bit] = -next[j] * starts[j]
		next[j] += steps[j]
	}
	return hashing.Fourier{Mean: basis.Mean, W: linalg.Transpose(w), Phase: phases, Shift: make([]float64, bits)}
}
