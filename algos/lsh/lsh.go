// Package lsh hashes with random projections: hyperplanes through the mean, or
// random Fourier features of a Gaussian kernel.
package lsh

import (
	"context"
	"math"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/pca"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// Method declares locality-sensitive hashing.
func Method() algos.Method {
	return algos.Method{
		Name: "lsh", Title: "Locality-sensitive hashing",
		Summary:  "Cuts the data with random hyperplanes: the floor that a learned hash should beat.",
		Citation: "Charikar, STOC 2002; Gaussian kernel: Raginsky and Lazebnik, NIPS 2009",
		Task:     algos.Hashing, Group: algos.GroupHashing, Origin: algos.Published, Revision: 1,
		Tune: []algos.Tunable{{Param: "kernel"}, {Param: "gamma", Min: 0.1, Max: 10}},
		Params: []algos.Param{
			algos.Bits(),
			{Name: "kernel", Type: algos.Choice, Choices: []string{"linear", "gaussian"}, Default: "linear",
				Help: "Whether codes keep angles (linear) or a Gaussian kernel of the distance."},
			{Name: "gamma", Symbol: "γ", Type: algos.Float, Min: 1e-12, Max: 1e12, Log: true, Default: algos.Auto, Paper: 1,
				Help: "The γ of the Gaussian kernel exp(−γ‖x − y‖²/2); auto is 1 over the mean squared distance to the mean."},
		},
		Train: train,
	}
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	centred, err := pca.Centre(ctx, set.Rows)
	if err != nil {
		return nil, algos.Failed, err
	}
	w := hashing.Hyperplanes(set, params.Int("bits"))
	if params.Choice("kernel") == "linear" {
		return hashing.Linear{Mean: centred.Mean, W: w}, algos.Solved, nil
	}
	scatter := parallel.Sum(set.X.Rows, 256, func(from, to int) float64 { return linalg.SumSquares(centred.Block(from, to).Data) })
	if scatter == 0 {
		return nil, algos.Failed, pca.ErrNoSpread
	}
	linalg.Scale(float32(math.Sqrt(params.Resolve("gamma", float64(set.X.Rows)/scatter, observer))), w.Data)
	model, rng := hashing.Fourier{Mean: centred.Mean, W: w}, set.Rand("lsh phases")
	for range w.Cols {
		model.Phase, model.Shift = append(model.Phase, 2*math.Pi*rng.Float64()), append(model.Shift, 2*rng.Float64()-1)
	}
	return model, algos.Solved, nil
}
