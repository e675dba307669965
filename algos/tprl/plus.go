package tprl

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/models"
	"ranklab/algos/internal/span"
)

// plusStartB starts W_B nearer to zero than the paper does: whitened codes rank
// best under a distance close to the Euclidean.
const plusStartB = -1.0 / 3

func plusMethod() algos.Method {
	full := variant{roleM: learned, roleB: learned}
	defaults := algos.Params{"alpha": 0.02, "beta": 0.3, "K": 400, "tau": 1, "lambda": 0.05}
	declared := slices.DeleteFunc(params(), func(p algos.Param) bool { return p.Name == "printed" })
	for i, p := range declared {
		if declared[i].Paper = nil; defaults[p.Name] != nil {
			declared[i].Default = defaults[p.Name]
		}
	}
	return algos.Method{
		Name: "tprl-plus", Title: "TPRL on camera-aware, whitened features",
		Summary:  "Gives each camera directions of its own, whitens within identities, and trains TPRL for as long as held-out identities gain.",
		Citation: "ranklab's own, after Chen, Cheng, Li, Song, 2025",
		Task:     algos.ReID, Group: algos.GroupTPRL, Origin: algos.Original, Revision: 1,
		Params: append(declared,
			algos.Param{Name: "sharing", Symbol: "ρ", Type: algos.Float, Min: 0.05, Max: 1, Default: algos.Auto,
				Help: "The share of a feature that is common to all cameras. Auto is 0.7 for two cameras, and 1 otherwise."},
			algos.Param{Name: "ridge", Type: algos.Float, Min: 1e-4, Max: 1000, Log: true, Default: algos.Auto,
				Help: "Softens the whitening, in mean within-identity variances. Auto is 0.05, 0.3 or 2, whichever suits the held-out identities."},
			algos.Param{Name: "holdout", Type: algos.Float, Max: 0.5, Default: 0.25,
				Help: "The share of training identities on which the ridge and the number of iterations are chosen; 0 runs every iteration."},
		),
		Objective: full.objective(),
		Memory: func(shape algos.Shape, params algos.Params) int64 {
			wide := shape
			wide.Cols = min(span.MaxRank(shape)*(1+shape.Cameras), mostColumns)
			return memory(shape, params) + 2*span.Memory(wide) + 12*int64(wide.Rows)*int64(wide.Cols)
		},
		Train: full.trainPlus,
	}
}

func (v variant) trainPlus(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	base, err := span.Of(ctx, set, true, observer)
	if err != nil {
		return nil, algos.Failed, err
	}
	s, sharing, cameras := v.settings(params, observer), 1.0, set.Shape().Cameras
	if s.startB = plusStartB; cameras == 2 {
		sharing = 0.7
	}
	sharing = params.Resolve("sharing", sharing, observer)
	if most := mostColumns / (1 + cameras); sharing < 1 && base.Coordinates.Cols > most {
		base = base.Leading(max(most, 1))
	}
	set.X = base.Coordinates // the stages below depend on sharing, which settles these
	t, white, err := prepare(ctx, set, sharing, params, observer)
	if err != nil {
		return nil, algos.Failed, err
	}
	k, limit := atomCount(params, white.x.Cols, observer), s.iterations
	if t.people == nil && params.Float("holdout") > 0 && limit > blindIterations {
		s.iterations = blindIterations
		observer.Resolved("iterations", blindIterations)
		observer.Note(fmt.Sprintf("There are too few identities to hold some out, so training stops after %d iterations.", blindIterations))
	}
	if s.iterations, err = t.iterations(ctx, k, s, observer); err != nil {
		return nil, algos.Failed, err
	}

	observer.Progress("training", 0, 0)
	solver := white.solver(ctx, set.Labels, k, s)
	stop, err := solver.run(ctx, observer)
	if err != nil {
		return nil, stop, err
	}
	if s.iterations < limit {
		stop = algos.Converged
	}
	coder, err := solver.coder()
	if err != nil {
		return nil, algos.Failed, err
	}
	return &plusModel{Span: &models.Linear{Map: base.Map, Metric: solver.now.metric.distance(s)}, Views: white.views.then(coder)}, stop, nil
}

// prepare settles the ridge, and whitens both the trial and the whole training set.
func prepare(ctx context.Context, set algos.Training, sharing float64, params algos.Params, observer algos.Observer) (trial, whitened, error) {
	observer.Progress("whitening", 0, 0)
	share, candidates := params.Float("holdout"), ridges
	if !params.IsAuto("ridge") {
		candidates = []float64{params.Float("ridge")}
	}
	t, err := algos.Stage(ctx, set.Rows, "held-out whitening", fmt.Sprint(sharing, candidates, share), func() (trial, error) {
		return newTrial(ctx, set, sharing, candidates, share)
	})
	if err != nil {
		return t, whitened{}, err
	}
	ridge := params.Resolve("ridge", cmp.Or(t.ridge, usualRidge), observer)
	white, err := algos.Stage(ctx, set.Rows, "whitening", fmt.Sprint(sharing, ridge), func() (whitened, error) {
		wide, err := widen(ctx, set, sharing)
		if err != nil {
			return whitened{}, err
		}
		return wide.whiten(ctx, ridge)
	})
	return t, white, err
}

func init() { algos.RegisterModel("tprl-plus.1", &plusModel{}) }

// plusModel takes rows into the span, and codes them there by their camera's map.
type plusModel struct {
	Span  *models.Linear
	Views views
}

func (m *plusModel) Encode(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	e, err := m.Span.Encode(ctx, rows)
	if err != nil {
		return e, err
	}
	return algos.Encoding{Vectors: m.Views.apply(e.Vectors, rows.Cameras)}, nil
}

func (m *plusModel) Distance() algos.Distance { return m.Span.Metric }
