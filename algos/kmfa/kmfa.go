// Package kmfa implements marginal Fisher analysis on the rows of a kernel.
package kmfa

import (
	"context"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/fisher"
	"ranklab/algos/internal/kernels"
	"ranklab/algos/internal/models"
)

var dimensions = models.Dimensions(30)

// Method declares kmfa.
func Method() algos.Method {
	return algos.Method{
		Name: "kmfa", Title: "Kernel marginal Fisher analysis",
		Summary:  "Finds the kernel directions that spread each image's nearest impostors and keep its nearest matches together.",
		Citation: "Yan et al., TPAMI 2007; Xiong, Gou, Camps, Sznaier, ECCV 2014",
		Task:     algos.ReID, Group: algos.GroupReID, Origin: algos.Published, Revision: 1,
		Quadratic: kernels.Quadratic,
		Params:    slices.Concat(fisher.MarginalParams(algos.Auto, 12), []algos.Param{dimensions.Param()}, kernels.Params(kernels.Gaussian, 1)),
		Tune:      []algos.Tunable{{Param: "beta", Min: 1e-4, Max: 0.5}, {Param: "impostors", Min: 4, Max: 100}, kernels.TuneWidth()},
		Check:     dimensions.CheckKernel, Memory: kernels.Memory(96), Train: train,
	}
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	fitted, err := kernels.Train(ctx, set, params, observer)
	if err != nil {
		return nil, algos.Failed, err
	}
	observer.Progress("scatter", 0, 0)
	margins := fisher.FindMargins(fitted.K, fitted.Labels, params, observer)
	v, err := margins.Solve(fitted.K, params.Float("beta"), dimensions.Within(fitted.K.Rows-1, params, observer))
	return &models.Kernel{Kernel: fitted.Kernel, A: v}, algos.Solved, err
}
