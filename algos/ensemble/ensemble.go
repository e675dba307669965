// Package ensemble implements a metric ensemble: a weighted sum of the distances
// of several methods on several descriptors, with weights that favour the top ranks.
package ensemble

import (
	"context"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/crossview"
	"ranklab/algos/internal/pairs"
	"ranklab/algos/nfst"
	"ranklab/algos/xqda"
	"ranklab/internal/linalg"
	"ranklab/internal/regions"
)

// mostPairs bounds the pairs of one half, whose distances are all held.
const mostPairs = 500

// Method declares ensemble.
func Method() algos.Method {
	return algos.Method{
		Name: "ensemble", Title: "Metric ensemble",
		Summary:  "Adds up the distances of xqda and nfst on each descriptor, with weights learned on held-out training identities.",
		Citation: "Paisitkriangkrai, Shen, van den Hengel, CVPR 2015",
		Task:     algos.ReID, Group: algos.GroupReID, Origin: algos.Reconstruction, Revision: 1, SeesGallery: true,
		Quadratic: nfst.Method().Quadratic,
		Params: []algos.Param{
			{Name: "nu", Symbol: "ν", Type: algos.Float, Min: 0.01, Max: 1e5, Log: true, Default: 100, Help: "Weight of the ranking loss against the size of the weights."},
			{Name: "top", Symbol: "k", Type: algos.Int, Min: 1, Max: mostPairs, Log: true, Default: 10, Help: "Nearest non-matches that each match must rank above."},
			algos.Iterations(500),
		},
		Tune: []algos.Tunable{{Param: "nu", Min: 1, Max: 1e4}, {Param: "top", Min: 1, Max: 100}},
		Memory: func(shape algos.Shape, params algos.Params) int64 {
			defaults, _ := algos.Complete(nfst.Method().Params, nil) // declared defaults are valid
			return crossview.Memory(shape, params) + nfst.Method().Memory(shape, defaults) + 8*int64(shape.Rows)*int64(shape.Cols)
		},
		Train: train,
	}
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	observer.Progress("held-out distances", 0, 0)
	heldOut, err := algos.Stage(ctx, set.Rows, "held-out distances", "", func() ([]comparison, error) { return crossDistances(ctx, set) })
	if err != nil {
		return nil, algos.Failed, err
	}
	m, err := trainBases(ctx, set, observer)
	if err != nil {
		return nil, algos.Failed, err
	}
	if heldOut == nil {
		observer.Note("Too few training identities have two images to learn the ensemble's weights, so they are equal.")
		return m, algos.Solved, nil
	}
	observer.Progress("weights", 0, 0)
	weights, err := learnWeights(ctx, heldOut, params.Float("nu"), params.Int("top"), params.Int("iterations"))
	if slices.Max(weights) > 0 {
		for t := range m.Bases {
			m.Bases[t].Weight = float32(weights[t])
		}
	}
	return m, algos.IterationLimit, err
}

// trainBases returns the ensemble with equal weights.
func trainBases(ctx context.Context, set algos.Training, observer algos.Observer) (*model, error) {
	m := &model{Columns: set.X.Cols}
	for _, d := range regions.OrWhole(set.Descriptors, set.X.Cols) {
		part := set
		part.Rows, part.Descriptors = columns(set.Rows, d.From, d.To), nil
		for _, method := range []algos.Method{xqda.Method(), nfst.Method()} {
			trained, _, err := method.Fit(ctx, part, nil, notesOnly{observer})
			if err != nil {
				return nil, err
			}
			e, err := trained.Encode(ctx, algos.Rows{X: part.X.Slice(0, 0)})
			if err != nil {
				return nil, err
			}
			m.Bases = append(m.Bases, base{Model: trained, From: d.From, To: d.To, Width: e.Vectors.Cols, Weight: 1})
		}
	}
	return m, nil
}

// notesOnly keeps a base's parameters from being reported as the ensemble's.
type notesOnly struct{ algos.Observer }

func (notesOnly) Resolved(string, float64) {}

// crossDistances trains the bases on each half of the identities, and compares a
// pair per identity of the other half: a base fits its own training people too well
// to be judged on them. It returns nothing if a half would have under two pairs.
func crossDistances(ctx context.Context, set algos.Training) (all []comparison, err error) {
	matched := pairs.Across(set.Labels, set.Cameras, 1, set.X.Rows, set.Rand("cross-camera pairs"))
	if matched.People < 4 {
		return nil, nil
	}
	cuts := []int{0, matched.People / 2, matched.People}
	for half := range 2 {
		probes, gallery := matched.Probes[cuts[half]:cuts[half+1]], matched.Gallery[cuts[half]:cuts[half+1]]
		held, others := map[int]bool{}, []int{}
		for _, i := range probes {
			held[set.Labels[i]] = true
		}
		for i, label := range set.Labels {
			if !held[label] {
				others = append(others, i)
			}
		}
		m, err := trainBases(ctx, pairs.Subset(set, others), algos.Discard)
		if err != nil {
			return nil, err
		}
		n := min(len(probes), mostPairs)
		e, err := m.Encode(ctx, algos.Rows{X: linalg.Gather(set.X, slices.Concat(probes[:n], gallery[:n]))})
		if err != nil {
			return nil, err
		}
		var c comparison
		for _, score := range m.scorers(e.Vectors.Slice(0, n), e.Vectors.Slice(n, 2*n)) {
			c = append(c, algos.NewMatrix(n, n))
			score(0, c[len(c)-1])
		}
		all = append(all, c)
	}
	return all, nil
}
