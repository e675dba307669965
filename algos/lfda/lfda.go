// Package lfda implements local Fisher discriminant analysis after PCA.
package lfda

import (
	"context"

	"ranklab/algos"
	"ranklab/algos/internal/fisher"
	"ranklab/algos/internal/models"
	"ranklab/algos/internal/span"
	"ranklab/internal/linalg"
)

var (
	components = models.Size{Name: "components", Symbol: "p", Usual: 100, Help: "Principal directions kept."}
	dimensions = models.Dimensions(40)
)

// Method declares lfda.
func Method() algos.Method {
	return algos.Method{
		Name: "lfda", Title: "Local Fisher discriminant analysis",
		Summary:  "After PCA, finds directions that part identities, counting near images of one identity the most.",
		Citation: "Pedagadi, Orwell, Velastin, Boghossian, CVPR 2013; Sugiyama, JMLR 2007",
		Task:     algos.ReID, Group: algos.GroupReID, Origin: algos.Published, Revision: 1,
		Params: append(fisher.Params(0.15), dimensions.Param(), components.Param()),
		Tune:   []algos.Tunable{{Param: "beta", Min: 0.001, Max: 0.9}, {Param: "components", Min: 40, Max: 300}},
		Check:  check,
		Memory: func(shape algos.Shape, params algos.Params) int64 {
			return span.Memory(shape) + 40*int64(shape.Rows*max(components.Usual, params.Int(components.Name)))
		},
		Train: train,
	}
}

func check(shape algos.Shape, params algos.Params) error {
	for _, size := range []models.Size{components, dimensions} {
		if err := size.CheckLinear(shape, params); err != nil {
			return err
		}
	}
	return dimensions.Check(params, int(params.Resolve(components.Name, float64(components.Usual), algos.Discard)), "components")
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	s, err := span.Of(ctx, set, false, observer)
	if err != nil {
		return nil, algos.Failed, err
	}
	s = s.Leading(components.Within(s.Coordinates.Cols, params, observer))
	observer.Progress("scatter", 0, 0)
	x, k := s.Coordinates, min(params.Int("neighbours"), set.X.Rows-1)
	near, err := linalg.Nearest(ctx, x, x, k+1, linalg.NearestOptions{}) // the nearest is the row itself
	if err != nil {
		return nil, algos.Failed, err
	}
	squared := func(i, j int) (sum float64) {
		for c, v := range x.Row(i) {
			gap := float64(v - x.At(j, c))
			sum += gap * gap
		}
		return sum
	}
	reach := make([]float64, x.Rows)
	for i := range reach {
		rows, _ := near.Of(i)
		reach[i] = squared(i, int(rows[k]))
	}
	problem := fisher.Problem{X: x, Labels: set.Labels, Squared: squared, Reach: reach}
	v, err := problem.Solve(params.Float("beta"), dimensions.Within(x.Cols, params, observer))
	if err != nil {
		return nil, algos.Failed, err
	}
	return &models.Linear{Map: s.Map.Then(v), Metric: algos.Distance{Kind: algos.Euclidean}}, algos.Solved, nil
}
