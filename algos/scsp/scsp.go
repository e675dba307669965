// Package scsp implements spatially constrained similarity learning on a
// polynomial feature map: a Mahalanobis and a bilinear term for each stripe of the
// picture and for the whole, learned together.
package scsp

import (
	"context"
	"errors"

	"ranklab/algos"
	"ranklab/algos/internal/kernels"
	"ranklab/algos/internal/pairs"
	"ranklab/algos/internal/span"
	"ranklab/internal/linalg"
	"ranklab/internal/regions"
)

// wholeWeight is ω for a block that covers the whole picture; a stripe's is 1.
const wholeWeight = 1.1

// Method declares scsp.
func Method() algos.Method {
	return algos.Method{
		Name: "scsp", Title: "Spatially constrained similarity on a polynomial feature map",
		Summary:  "Learns a Mahalanobis and a bilinear similarity for each stripe of the picture and for the whole.",
		Citation: "Chen, Yuan, Chen, Zheng, CVPR 2016",
		Task:     algos.ReID, Group: algos.GroupReID, Origin: algos.Published, Revision: 1,
		Quadratic: kernels.Quadratic,
		Params: []algos.Param{
			{Name: "gamma", Symbol: "γ", Type: algos.Float, Max: 1, Log: true, Default: 3e-4, Paper: 3e-4,
				Help: "Shrinks whole rows of the learned matrices to zero."},
			{Name: "rho", Symbol: "ρ", Type: algos.Float, Min: 1e-6, Max: 10, Log: true, Default: 1e-3, Paper: 1e-3,
				Help: "The penalty of ADMM. Training stops early, so a larger one also regularises."},
			{Name: "components", Symbol: "p", Type: algos.Int, Min: 1, Max: 512, Log: true, Default: 120, Paper: 120,
				Help: "Whitened principal directions per block, at most. The Mahalanobis term takes the first three quarters."},
			{Name: "stripes", Type: algos.Bool, Default: true, Paper: true,
				Help: "Adds four stripes to each whole descriptor, if the order of its columns is known."},
			{Name: "pairs", Type: algos.Int, Min: 1, Max: 1000, Log: true, Default: 16,
				Help: "The most matching pairs to draw per training identity, if it has several images."},
			algos.Iterations(20), kernels.Samples(),
		},
		Tune: []algos.Tunable{{Param: "gamma", Min: 1e-5, Max: 3e-3}, {Param: "rho", Min: 1e-4, Max: 1e-2}, {Param: "components", Min: 30, Max: 200}},
		Objective: []algos.TermInfo{
			{Name: "ranking", Formula: "mean of max(0, 1 − ⟨W, Ψᵢ⟩)"},
			{Name: "sparsity", Formula: "(γ/2)·Σ ‖row of W‖"},
		},
		Memory: memory, Train: train,
	}
}

func memory(shape algos.Shape, params algos.Params) int64 {
	constraints := int64(min(shape.Classes*params.Int("pairs"), params.Int("samples")))
	shape.Rows = kernels.Size(shape, params)
	return span.Memory(shape) + 24*constraints*constraints + 8*int64(shape.Cols)*int64(shape.Rows+2*params.Int("components"))
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	sample := pairs.Subset(set, kernels.Sample(set, params, observer))
	matched := pairs.Across(sample.Labels, sample.Cameras, params.Int("pairs"), params.Int("samples"), set.Rand("cross-camera pairs"))
	if matched.People < 2 {
		return nil, algos.Failed, errors.New("scsp needs two or more training identities with two images each")
	}
	reduced, err := reduceAll(ctx, set.Rows, sample, chooseRegions(set, params, observer), params, observer)
	if err != nil {
		return nil, algos.Failed, err
	}
	blocks := make([]*constraints, len(reduced))
	for l, r := range reduced {
		weight := 1.0
		if r.Reduction.Region.Stripe == 0 && len(reduced) > 1 {
			weight = wholeWeight
		}
		x := linalg.Convert[float64](r.whitened)
		blocks[l] = newConstraints(linalg.Gather(x, matched.Probes), linalg.Gather(x, matched.Gallery), weight/float64(len(reduced)))
	}
	observer.Progress("training", 0, 0)
	w, err := solve(ctx, blocks, params, observer)
	if err != nil {
		return nil, algos.Failed, err
	}
	m := &model{Columns: set.X.Cols}
	for l, r := range reduced {
		m.Blocks = append(m.Blocks, block{r.Reduction, linalg.Convert[float32](w[l].m), linalg.Convert[float32](w[l].b)})
	}
	return m, algos.IterationLimit, nil
}

func chooseRegions(set algos.Training, params algos.Params, observer algos.Observer) (chosen []regions.Region) {
	striped := false
	for _, region := range regions.All(set.Descriptors, set.X.Cols) {
		if region.Stripe == 0 || params.Bool("stripes") {
			chosen, striped = append(chosen, region), striped || region.Stripe > 0
		}
	}
	if params.Bool("stripes") && !striped {
		observer.Note("These features have no known stripes, as lomo, gog and scsp-cues do, so SCSP takes each descriptor whole.")
	}
	return chosen
}
