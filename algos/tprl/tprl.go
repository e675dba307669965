// Package tprl implements dictionary learning with a top-push polynomial ranking
// loss, its ablation, and tprl-plus.
//
// Rows X are coded as X ≈ AD, and codes are compared by
// f(a, b) = ‖(a − b)W_Mᵀ‖² + 2·aW_Bbᵀ. The loss Γ asks each pair of one identity
// to be nearer, by a margin τ, than the first of them is to anyone else.
package tprl

import (
	"context"
	"fmt"

	"ranklab/algos"
	"ranklab/algos/internal/models"
	"ranklab/algos/internal/span"
)

// Past so many training rows, steps look for impostors in shortlists.
const mostSurveyedRows = 2048

// shortlistLength grows where there are few rows to an atom, since the metric can then
// push away those on a list and let others in.
func shortlistLength(rows, atoms int) int { return min(max(8, 64*atoms/rows), 32) }

// variant says which parts of the full model are present.
type variant struct {
	roleM, roleB role
	pullOnly     bool
}

func (v variant) learnsMetric() bool { return v.roleM == learned || v.roleB == learned }

// settings is a variant with values for its parameters.
type settings struct {
	variant
	alpha1, alpha2, beta, tau, lambda float64
	codeStep, metricStep              float64 // the first step sizes
	startB                            float64 // W_B starts as this multiple of I
	restM, restB                      float64 // α draws W_M and W_B to these multiples of I
	iterations                        int
	rounds                            int  // of steps, in an iteration
	impostors                         int  // per row
	shortlist                         int  // how many are kept from one iteration's survey to the next; 0 surveys at every step
	keepsImpostors                    bool // those of the starting point
	printed                           bool
}

// Methods declares tprl, its variants and tprl-plus.
func Methods() []algos.Method {
	full := variant{roleM: learned, roleB: learned}.method("tprl", "Top-push polynomial ranking embedded dictionary learning",
		"Learns a dictionary and a polynomial distance that together push each true match above the nearest impostor.")
	full.Aliases, full.VariantOf = []string{"dictrwmb"}, ""
	return append([]algos.Method{
		full,
		variant{roleM: fixed, pullOnly: true}.method("dictl", "Dictionary learning with a Laplacian term",
			"Pulls the codes of one identity together, with no ranking loss and no learned distance."),
		variant{roleM: fixed, roleB: fixed}.method("dictr", "Dictionary learning with the ranking loss",
			"Has the top-push loss, with W_M and W_B fixed at their starting values."),
		variant{roleM: learned}.method("dictrwm", "Ranking dictionary with a Mahalanobis distance",
			"Learns W_M, and has no bilinear term."),
		variant{roleB: learned}.method("dictrwb", "Ranking dictionary with a bilinear distance",
			"Learns W_B, and has no Mahalanobis term."),
	}, plusMethods()...)
}

func (v variant) method(name, title, summary string) algos.Method {
	declared, paper := params(), algos.Params{}
	for _, p := range declared {
		if p.Paper != nil {
			paper[p.Name] = p.Paper
		}
	}
	return algos.Method{
		Name: name, Title: title, Summary: summary,
		Citation: "Chen, Cheng, Li, Song, Top-Push Polynomial Ranking Embedded Dictionary Learning for Enhanced Re-Id, 2025",
		Task:     algos.ReID, Group: algos.GroupTPRL, Origin: algos.Published, VariantOf: "tprl", Revision: 2,
		Quadratic: "never samples, but mines less often past 2,048 rows",
		Params:    declared,
		Presets:   []algos.Preset{{Name: "paper", Help: "The published values of α, β, K, τ, λ and η.", Values: paper}},
		Tune:      v.tunables(),
		Objective: v.objective(), Memory: memory, Train: v.train,
	}
}

func (v variant) tunables() []algos.Tunable {
	tune := []algos.Tunable{{Param: "beta", Min: 0.05, Max: 5}, {Param: "lambda", Min: 0.005, Max: 2}}
	if v.learnsMetric() {
		tune = append(tune, algos.Tunable{Param: "alpha", Min: 0.01, Max: 2})
	}
	return tune
}

func params() []algos.Param {
	return []algos.Param{
		{Name: "alpha", Symbol: "α", Type: algos.Float, Max: 1000, Log: true, Default: 0.2, Paper: 0.2,
			Help: "Shrinks the learned distance, W_M and W_B alike."},
		{Name: "beta", Symbol: "β", Type: algos.Float, Max: 1000, Log: true, Default: 0.7, Paper: 0.7,
			Help: "Weighs ranking against reconstruction."},
		{Name: "K", Type: algos.Int, Min: 1, Max: 4096, Log: true, Default: 250, Paper: 250,
			Help: "Atoms in the dictionary, and so the length of a code; at most the rank of the training rows."},
		{Name: "tau", Symbol: "τ", Type: algos.Float, Max: 100, Log: true, Default: 1, Paper: 1,
			Help: "The margin by which a true match must beat the nearest impostor."},
		{Name: "lambda", Symbol: "λ", Type: algos.Float, Max: 1000, Log: true, Default: 0.35, Paper: 0.35,
			Help: "Shrinks the codes, in training and when coding a new image."},
		{Name: "alpha1", Symbol: "α₁", Type: algos.Float, Max: 1000, Log: true, Default: algos.Auto,
			Help: "Shrinks W_M alone. Auto follows α."},
		{Name: "alpha2", Symbol: "α₂", Type: algos.Float, Max: 1000, Log: true, Default: algos.Auto,
			Help: "Shrinks W_B alone. Auto follows α."},
		{Name: "eta", Symbol: "η", Type: algos.Float, Min: 1e-6, Max: 10, Log: true, Default: 0.01, Paper: 0.01,
			Help: "The first step size. It grows by 1.2 after a step that lowers the objective, and shrinks by 0.8 otherwise."},
		algos.Iterations(15),
		{Name: "printed", Type: algos.Bool, Default: false,
			Help: "Divides the ranking term by the number of violations, as the paper prints it, which leaves it nearly inert."},
	}
}

func (v variant) objective() []algos.TermInfo {
	terms := []algos.TermInfo{
		{Name: "reconstruction", Formula: "‖X − AD‖²"},
		{Name: "ranking", Formula: "w·Σ max(0, f(i,j) − f(i,k) + τ)"},
		{Name: "codes", Formula: "λ‖A‖²"},
	}
	if v.pullOnly {
		terms[1].Formula = "w·Σ ‖aᵢ − aⱼ‖²"
	}
	switch {
	case v.roleM == learned && v.roleB == learned:
		return append(terms, algos.TermInfo{Name: "metric", Formula: "α₁‖W_M‖² + α₂‖W_B‖²"})
	case v.roleM == learned:
		return append(terms, algos.TermInfo{Name: "metric", Formula: "α₁‖W_M‖²"})
	case v.roleB == learned:
		return append(terms, algos.TermInfo{Name: "metric", Formula: "α₂‖W_B‖²"})
	}
	return terms
}

func memory(shape algos.Shape, params algos.Params) int64 {
	n, rank := int64(shape.Rows), int64(span.MaxRank(shape))
	k := rank
	if !params.IsAuto("K") {
		k = min(k, int64(params.Int("K")))
	}
	return span.Memory(shape) + 4*k*(14*n+16*k+6*rank) + 10*n*n/int64(max(shape.Classes, 1))
}

func (v variant) settings(params algos.Params, observer algos.Observer) settings {
	alpha := params.Float("alpha")
	return settings{variant: v, alpha1: params.Resolve("alpha1", alpha, observer), alpha2: params.Resolve("alpha2", alpha, observer),
		beta: params.Float("beta"), tau: params.Float("tau"), lambda: params.Float("lambda"),
		codeStep: params.Float("eta"), metricStep: params.Float("eta"), startB: -1, rounds: 5, impostors: 1,
		iterations: params.Int("iterations"), printed: params.Bool("printed")}
}

// atomCount returns K, or the rank if that is less.
func atomCount(params algos.Params, rank int, observer algos.Observer) int {
	k := int(params.Resolve("K", float64(rank), observer))
	if k > rank {
		observer.Resolved("K", float64(rank))
		observer.Note(fmt.Sprintf("K = %d is more than the rank of the training rows, so %d atoms are used.", k, rank))
	}
	return min(k, rank)
}

func (v variant) train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	rows, err := span.Of(ctx, set, true, observer)
	if err != nil {
		return nil, algos.Failed, err
	}
	s, k := v.settings(params, observer), atomCount(params, rows.Coordinates.Cols, observer)
	observer.Progress("training", 0, 0)
	if set.X.Rows > mostSurveyedRows && !v.pullOnly {
		s.shortlist = shortlistLength(set.X.Rows, k)
	}
	whole := newPart(rows.Coordinates, rows.Energy, 1, k, s)
	stop, err := newSolver(ctx, []*part{whole}, people{labels: set.Labels}, s).run(ctx, observer)
	if err != nil {
		return nil, stop, err
	}
	coder, err := whole.coder()
	if err != nil {
		return nil, algos.Failed, fmt.Errorf("coding with the dictionary: %w", err)
	}
	return &models.Linear{Map: rows.Map.Then(coder), Metric: whole.now.metric.distance(s)}, stop, nil
}
