// Package xqda implements cross-view quadratic discriminant analysis: a subspace
// in which pairs of different people differ more than pairs of one person, and
// the Gaussian likelihood ratio of the two kinds of pair within it.
package xqda

import (
	"context"

	"ranklab/algos"
	"ranklab/algos/internal/crossview"
	"ranklab/algos/internal/models"
	"ranklab/algos/internal/span"
)

// Method declares xqda.
func Method() algos.Method {
	return algos.Method{
		Name: "xqda", Title: "Cross-view quadratic discriminant analysis",
		Summary:  "Learns a subspace and a metric from the covariances of matching and non-matching cross-camera differences.",
		Citation: "Liao, Hu, Zhu, Li, CVPR 2015",
		Task:     algos.ReID, Group: algos.GroupReID, Origin: algos.Published, Revision: 1,
		Params: []algos.Param{
			{Name: "lambda", Symbol: "λ", Type: algos.Float, Min: 1e-12, Max: 1e12, Log: true, Default: algos.Auto, Paper: crossview.PublishedRidge,
				Help: "Ridge on the same-identity covariance. Auto is 0.001 for rows of about unit length, and follows their scale otherwise."},
			{Name: "dimensions", Symbol: "r", Type: algos.Int, Min: 1, Max: 4096, Log: true, Default: algos.Auto,
				Help: "Size of the subspace. Auto keeps every direction in which non-matches differ more than matches."},
		},
		Tune:  []algos.Tunable{{Param: "lambda", Min: 1e-5, Max: 0.1}, {Param: "dimensions", Min: 20, Max: 300}},
		Check: models.Size{Name: "dimensions"}.CheckLinear, Memory: crossview.Memory, Train: train,
	}
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	s, err := span.Of(ctx, set, false, observer)
	if err != nil {
		return nil, algos.Failed, err
	}
	ridge := params.Resolve("lambda", crossview.UsualRidge(s), observer)
	found, err := crossview.Solve(ctx, set, s, ridge, params.Int("dimensions"), observer)
	if err != nil {
		return nil, algos.Failed, err
	}
	observer.Resolved("dimensions", float64(found.M.Rows))
	return found.Model(s), algos.Solved, nil
}
