package tprl

import (
	"context"

	"ranklab/algos"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

const grow, shrink = 1.2, 0.8 // the factors on a step size after a success and a failure

// solver minimises the objective by blocks of unknowns. Its parts meet in the ranking
// loss alone, which is on the weighted sum of their distances.
type solver struct {
	settings
	parts                []*part
	ranking              ranking
	miner                *miner
	now, trial           triplets
	psi                  links      // of now
	proposals            []proposal // one for each part
	joined               geometry   // the proposals side by side, if there are several
	codeRate, metricRate float64
	rows                 []int // the training row of each code; nil if they are all there
}

func newSolver(ctx context.Context, parts []*part, people people, s settings) *solver {
	v := &solver{settings: s, parts: parts, miner: newMiner(people, s.impostors, s.shortlist), proposals: make([]proposal, len(parts)),
		codeRate: s.codeStep, metricRate: s.metricStep}
	v.ranking = newRanking(people.labels, v.miner.impostors, s)
	v.now, v.trial = v.ranking.newTriplets(), v.ranking.newTriplets()
	if len(parts) > 1 {
		n, k := len(people.labels), 0
		for _, p := range parts {
			k += p.now.a.Cols
		}
		v.joined = geometry{a: algos.NewMatrix(n, k), cross: algos.NewMatrix(n, k), own: make([]float32, n)}
	}
	v.survey(ctx)
	return v
}

// propose collects a proposal from each part. It returns their joint geometry, and
// the objective there without the ranking loss.
func (v *solver) propose(from func(*part) proposal) (g geometry, cost float64) {
	parallel.Each(len(v.parts), func(l int) { v.proposals[l] = from(v.parts[l]) })
	for l, p := range v.proposals {
		cost += v.parts[l].weight * (p.coding + p.penalty)
	}
	if len(v.parts) == 1 {
		return v.proposals[0].geometry, cost
	}
	linalg.EachRow(v.joined.a, func(i int, a []float32) {
		cross, own := v.joined.cross.Row(i), float32(0)
		for l, p := range v.proposals {
			k, weight := copy(a, p.a.Row(i)), float32(v.parts[l].weight)
			linalg.Scale(weight, cross[:copy(cross, p.cross.Row(i))])
			a, cross, own = a[k:], cross[k:], own+weight*p.own[i]
		}
		v.joined.own[i] = own
	})
	return v.joined, cost
}

// survey finds the triplets at the present point, among all rows.
func (v *solver) survey(ctx context.Context) {
	g, _ := v.propose((*part).present)
	if !v.pullOnly {
		v.miner.survey(ctx, g, v.now.impostors)
	}
	v.ranking.measure(g, &v.now)
	v.ranking.score(g, &v.now)
	v.ranking.link(v.now, &v.psi)
}

func (v *solver) objective() (cost float64) {
	for _, p := range v.parts {
		cost += p.weight * (p.now.coding + p.now.metric.penalty)
	}
	return cost + v.now.loss
}

// round tries a step in the codes and one in the metric, and reports whether either was accepted.
func (v *solver) round(ctx context.Context) (moved bool) {
	try := func(rate *float64, propose func(*part, links, float64) proposal, accept func(*part)) {
		if g, cost := v.propose(func(p *part) proposal { return propose(p, v.psi, *rate) }); !v.improves(ctx, g, cost) {
			*rate *= shrink
			return
		}
		*rate, moved = *rate*grow, true
		for _, p := range v.parts {
			accept(p)
		}
	}
	try(&v.codeRate, (*part).proposeCodes, (*part).acceptCodes)
	if v.learnsMetric() {
		try(&v.metricRate, (*part).proposeMetric, (*part).acceptMetric)
	}
	return moved
}

// iterate takes the steps of one iteration, and reports whether any was accepted.
func (v *solver) iterate(ctx context.Context) (moved bool) {
	for range v.rounds {
		if ctx.Err() != nil {
			return moved
		}
		moved = v.round(ctx) || moved
	}
	for _, p := range v.parts {
		moved = p.stepDictionary() || moved
	}
	if v.shortlist > 0 {
		v.survey(ctx)
	}
	return moved
}

// improves reports whether the objective is lower at g, and if so makes its
// triplets the current ones. The present impostors are no nearer than the true
// ones, so they bound Γ from below: a step that fails with them needs no mining.
func (v *solver) improves(ctx context.Context, g geometry, cost float64) bool {
	lower := func() bool {
		v.ranking.score(g, &v.trial)
		return cost+v.trial.loss < v.objective()
	}
	v.ranking.measure(g, &v.trial)
	copy(v.trial.impostors, v.now.impostors)
	if (v.pullOnly || !v.printed) && !lower() { // as printed, w moves with the impostors, and the bound fails
		return false
	}
	if !v.pullOnly && !v.keepsImpostors {
		if v.miner.mine(ctx, g, v.trial.impostors); !lower() {
			return false
		}
	}
	v.now, v.trial = v.trial, v.now
	v.ranking.link(v.now, &v.psi)
	return true
}

func (v *solver) report(ctx context.Context, observer algos.Observer, number int) error {
	var coding, ridge, penalty float64
	var codes []algos.Matrix
	for _, p := range v.parts {
		coding += p.weight * p.now.coding
		ridge += p.weight * v.lambda * linalg.SumSquares(p.now.a.Data)
		penalty += p.weight * p.now.metric.penalty
		codes = append(codes, p.now.a)
	}
	it := algos.Iteration{Number: number, Total: v.iterations, Objective: v.objective(),
		Terms:    []algos.Term{{Name: "reconstruction", Value: coding - ridge}, {Name: "ranking", Value: v.now.loss}, {Name: "codes", Value: ridge}},
		Snapshot: func() (algos.Matrix, []int) { return linalg.SideBySide(codes...), v.rows }}
	if v.learnsMetric() {
		it.Terms = append(it.Terms, algos.Term{Name: "metric", Value: penalty})
	}
	if !v.pullOnly {
		it.Stats = []algos.Term{{Name: "violations", Value: float64(v.now.violations)}}
	}
	return algos.Report(ctx, observer, it)
}

// run iterates to the limit, or until steps are too small to change anything.
func (v *solver) run(ctx context.Context, observer algos.Observer) (algos.Stop, error) {
	const negligible = 1e-9
	if err := v.report(ctx, observer, 0); err != nil {
		return algos.Failed, err
	}
	for number := 1; number <= v.iterations; number++ {
		moved := v.iterate(ctx)
		if err := ctx.Err(); err != nil {
			return algos.Cancelled, err
		}
		if err := v.report(ctx, observer, number); err != nil {
			return algos.Failed, err
		}
		if !moved && v.codeRate < negligible {
			return algos.Converged, nil
		}
	}
	return algos.IterationLimit, nil
}
