// Package klfda implements local Fisher discriminant analysis on the rows of a kernel.
package klfda

import (
	"context"
	"math"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/fisher"
	"ranklab/algos/internal/kernels"
	"ranklab/algos/internal/models"
	"ranklab/internal/linalg"
)

var dimensions = models.Dimensions(40)

// Method declares klfda.
func Method() algos.Method {
	return algos.Method{
		Name: "klfda", Title: "Kernel local Fisher discriminant analysis",
		Summary:  "LFDA through a kernel, which needs no PCA first.",
		Citation: "Xiong, Gou, Camps, Sznaier, ECCV 2014",
		Task:     algos.ReID, Group: algos.GroupReID, Origin: algos.Published, Revision: 1,
		Quadratic: kernels.Quadratic,
		Params:    slices.Concat(fisher.Params(0.01), []algos.Param{dimensions.Param()}, kernels.Params(algos.Auto, 1)),
		Tune:      []algos.Tunable{{Param: "beta", Min: 1e-4, Max: 0.5}, {Param: "dimensions", Min: 20, Max: 200}, kernels.TuneWidth()},
		Check:     dimensions.CheckKernel, Memory: kernels.Memory(96), Train: train,
	}
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	fitted, err := kernels.Train(ctx, set, params, observer)
	if err != nil {
		return nil, algos.Failed, err
	}
	observer.Progress("scatter", 0, 0)
	k := fitted.K
	squared := func(i, j int) float64 { return float64(max(0, k.At(i, i)+k.At(j, j)-2*k.At(i, j))) }
	reach, neighbours := make([]float64, k.Rows), min(params.Int("neighbours"), k.Rows-1)
	linalg.EachRow(k, func(i int, _ []float32) {
		distances := make([]float64, k.Rows)
		for j := range distances {
			distances[j] = squared(i, j)
		}
		for range neighbours + 1 { // the nearest is the row itself
			j := linalg.ArgMin(distances)
			reach[i], distances[j] = distances[j], math.Inf(1)
		}
	})
	problem := fisher.Problem{X: k, Labels: fitted.Labels, Squared: squared, Reach: reach}
	v, err := problem.Solve(params.Float("beta"), dimensions.Within(k.Rows-1, params, observer))
	return &models.Kernel{Kernel: fitted.Kernel, A: v}, algos.Solved, err
}
