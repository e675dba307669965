// Package kissme implements the KISS metric: the log-likelihood ratio of two
// Gaussians, fitted to the differences of matching and of non-matching pairs.
package kissme

import (
	"context"

	"ranklab/algos"
	"ranklab/algos/internal/models"
	"ranklab/algos/internal/pairs"
	"ranklab/algos/internal/span"
	"ranklab/internal/linalg"
)

var components = models.Size{Name: "components", Symbol: "p", Usual: 34,
	Help: "Principal directions kept; it should be well below the number of matching pairs."}

// Method declares kissme.
func Method() algos.Method {
	return algos.Method{
		Name: "kissme", Title: "Keep it simple and straightforward metric",
		Summary:  "After PCA, takes the difference of the inverse covariances of matching and non-matching pairs.",
		Citation: "Köstinger, Hirzer, Wohlhart, Roth, Bischof, CVPR 2012",
		Task:     algos.ReID, Group: algos.GroupReID, Origin: algos.Published, Revision: 1,
		Params: []algos.Param{
			components.Param(),
			{Name: "negatives", Type: algos.Int, Min: 1, Max: 10000, Log: true, Default: 10, Common: true,
				Help: "Non-matching pairs drawn per matching pair."},
			{Name: "clip", Type: algos.Bool, Default: true, Help: "Lifts the metric's negative eigenvalues, so that no distance is negative."},
		},
		Tune:  []algos.Tunable{{Param: "components", Min: 10, Max: 120}, {Param: "clip"}},
		Check: components.CheckLinear,
		Memory: func(shape algos.Shape, params algos.Params) int64 {
			return span.Memory(shape) + 24*int64(shape.Rows*max(components.Usual, params.Int(components.Name)))
		},
		Train: train,
	}
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	s, err := span.Of(ctx, set, false, observer)
	if err != nil {
		return nil, algos.Failed, err
	}
	s = s.Leading(components.Within(s.Coordinates.Cols, params, observer))
	same, different := covariances(linalg.Convert[float64](s.Coordinates), set, params.Int("negatives"))
	model, err := newModel(s.Map, same, different, params.Bool("clip"))
	return model, algos.Solved, err
}

// covariances returns Σ_S and Σ_D. When drawing would cost more than it saves, Σ_D
// is taken over all the non-matching pairs, which has a closed form.
func covariances(x linalg.Matrix64, set algos.Training, negatives int) (same, different linalg.Matrix64) {
	const mostDraws, batch = 1 << 20, 1024
	groups, everyone := pairs.Groups(set.Labels), pairs.Groups(make([]int, x.Rows))
	same, matches := pairs.Scatter(x, groups), pairs.Count(groups)
	count := negatives * matches
	if all := pairs.Count(everyone) - matches; count >= min(all, mostDraws) {
		different, count = pairs.Scatter(x, everyone), all
		linalg.Axpy(-1, same.Data, different.Data)
	} else {
		source, rng, buffer := pairs.NewSource(set.Labels), set.Rand("different pairs"), linalg.New[float64](batch, x.Cols)
		different = linalg.New[float64](x.Cols, x.Cols)
		for done := 0; done < count; done += batch {
			gaps := buffer.Slice(0, min(batch, count-done))
			for i := range gaps.Rows {
				pair := source.Different(rng)
				copy(gaps.Row(i), x.Row(pair.I))
				linalg.Axpy(-1, x.Row(pair.J), gaps.Row(i))
			}
			linalg.Gemm(linalg.Transposed, linalg.Plain, 1, gaps, gaps, 1, different)
		}
	}
	linalg.Scale(1/float64(matches), same.Data)
	linalg.Scale(1/float64(count), different.Data)
	return same, different
}

// newModel applies M = Σ_S⁻¹ − Σ_D⁻¹. Once clipped, M = LLᵀ, and mapping rows by
// L gives distances that rounding cannot make negative.
func newModel(projection span.Map, same, different linalg.Matrix64, clip bool) (*models.Linear, error) {
	metric, err := pairs.LikelihoodRatio(same, different, 1e-6)
	if err != nil || !clip {
		return &models.Linear{Map: projection, Metric: algos.Distance{Kind: algos.Quadratic, M: linalg.Convert[float32](metric)}}, err
	}
	eigen, err := linalg.EigenSym(metric)
	if err != nil {
		return nil, err
	}
	floor := 1e-6 * float64(metric.Rows) / (linalg.Trace(same) + linalg.Trace(different)) // M scales as 1/Σ
	for i, value := range eigen.Values {
		eigen.Values[i] = max(value, floor)
	}
	return &models.Linear{Map: projection.Then(span.Scaled(eigen, 0.5)), Metric: algos.Distance{Kind: algos.Euclidean}}, nil
}
