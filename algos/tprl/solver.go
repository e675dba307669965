package tprl

import (
	"context"

	"ranklab/algos"
	"ranklab/algos/internal/dictionary"
	"ranklab/internal/linalg"
)

const (
	stepsPerIteration = 5
	dictionarySweeps  = 2
	grow, shrink      = 1.2, 0.8 // the factors on a step size after a success and a failure
)

// atoms is a dictionary with the two products that the codes see it through.
type atoms struct {
	d      algos.Matrix
	gram   algos.Matrix // DDᵀ + λI
	target algos.Matrix // XDᵀ
}

// state is one value of every unknown, with what has been worked out from them.
type state struct {
	geometry
	atoms
	metric   metric
	triplets triplets
	ag       algos.Matrix // A·(DDᵀ + λI)
	coding   float64      // ‖X − AD‖² + λ‖A‖²
}

func (s *state) objective() float64 { return s.coding + s.triplets.loss + s.metric.penalty }

// solver minimises the objective by blocks. A step is worked out in trial, and
// accepted by exchanging the parts that it changed, so steps allocate no matrix.
type solver struct {
	settings
	x          algos.Matrix
	energy     float64 // ‖X‖²
	ranking    ranking
	miner      *miner
	now, trial state
	gradients
	codeRate, metricRate float64
	codeGram, moments    algos.Matrix // AᵀA and AᵀX
}

// newSolver starts from the k leading axes of x, and their ridge codes.
func newSolver(ctx context.Context, x algos.Matrix, energy float64, labels []int, k int, s settings) *solver {
	n := x.Rows
	v := &solver{settings: s, x: x, energy: energy, ranking: newRanking(labels, s), miner: newMiner(labels),
		gradients: newGradients(n, k), codeRate: s.eta, metricRate: s.eta,
		codeGram: algos.NewMatrix(k, k), moments: algos.NewMatrix(k, x.Cols)}
	codes := func() algos.Matrix { return algos.NewMatrix(n, k) }
	for _, st := range []*state{&v.now, &v.trial} {
		*st = state{geometry: geometry{codes(), codes(), codes(), make([]float32, n)},
			atoms:  atoms{algos.NewMatrix(k, x.Cols), algos.NewMatrix(k, k), codes()},
			metric: newMetric(k, s), triplets: v.ranking.newTriplets(), ag: codes()}
	}
	linalg.AddDiagonal(v.now.d, 1)
	linalg.Axpy(float32(1/(1+s.lambda)), linalg.Columns(x, 0, k).Data, v.now.a.Data)
	v.evaluate(ctx)
	return v
}

// evaluate works out the whole current state from A, D, W_M and W_B.
func (v *solver) evaluate(ctx context.Context) {
	v.project(v.now.atoms)
	v.now.coding = v.codingCost(v.now.a, v.now.atoms, v.now.ag)
	v.now.metric.derive(v.settings)
	v.now.metric.measure(v.now.geometry, v.settings)
	if !v.pullOnly {
		v.miner.mine(ctx, v.now.geometry, v.now.triplets.impostors)
	}
	v.ranking.score(v.now.geometry, &v.now.triplets)
}

func (v *solver) project(d atoms) {
	linalg.Gemm(linalg.Plain, linalg.Transposed, 1, d.d, d.d, 0, d.gram)
	linalg.AddDiagonal(d.gram, float32(v.lambda))
	linalg.Gemm(linalg.Plain, linalg.Transposed, 1, v.x, d.d, 0, d.target)
}

// codingCost returns ‖X‖² − 2⟨A, XDᵀ⟩ + ⟨A, A(DDᵀ + λI)⟩, and leaves the last product in ag.
func (v *solver) codingCost(a algos.Matrix, d atoms, ag algos.Matrix) float64 {
	linalg.Gemm(linalg.Plain, linalg.Plain, 1, a, d.gram, 0, ag)
	return v.energy - 2*linalg.Dot64(a.Data, d.target.Data) + linalg.Dot64(a.Data, ag.Data)
}

// iterate takes the steps of one iteration, and reports whether any was accepted.
func (v *solver) iterate(ctx context.Context) (moved bool) {
	adapt := func(rate *float64, accepted bool) {
		if accepted {
			*rate, moved = *rate*grow, true
		} else {
			*rate *= shrink
		}
	}
	for range stepsPerIteration {
		if ctx.Err() != nil {
			return moved
		}
		adapt(&v.codeRate, v.stepCodes(ctx))
		if v.roleM == learned || v.roleB == learned {
			adapt(&v.metricRate, v.stepMetric(ctx))
		}
	}
	return v.stepDictionary() || moved
}

func (v *solver) stepCodes(ctx context.Context) bool {
	now, trial := &v.now, &v.trial
	step(trial.a, now.a, v.codeRate, v.codeGradient())
	coding := v.codingCost(trial.a, now.atoms, trial.ag)
	now.metric.measure(trial.geometry, v.settings)
	if !v.improves(ctx, trial.geometry, coding, now.metric.penalty) {
		return false
	}
	now.geometry, trial.geometry = trial.geometry, now.geometry
	now.ag, trial.ag, now.coding = trial.ag, now.ag, coding
	return true
}

func (v *solver) stepMetric(ctx context.Context) bool {
	now, trial := &v.now, &v.trial
	byM, byB := v.metricGradient()
	if v.roleM == learned {
		step(trial.metric.wm, now.metric.wm, v.metricRate, byM)
	}
	if v.roleB == learned {
		step(trial.metric.wb, now.metric.wb, v.metricRate, byB)
	}
	trial.metric.derive(v.settings)
	g := trial.geometry
	g.a = now.a
	trial.metric.measure(g, v.settings)
	if !v.improves(ctx, g, now.coding, trial.metric.penalty) {
		return false
	}
	now.geometry, trial.geometry = g, geometry{trial.a, now.am, now.cross, now.own}
	now.metric, trial.metric = trial.metric, now.metric
	return true
}

// improves reports whether the objective is lower at g, and if so makes its
// triplets the current ones. The present impostors are no nearer than the true
// ones, so they bound Γ from below: a step that fails with them needs no mining.
func (v *solver) improves(ctx context.Context, g geometry, coding, penalty float64) bool {
	t := &v.trial.triplets
	lower := func() bool {
		v.ranking.score(g, t)
		return coding+t.loss+penalty < v.now.objective()
	}
	copy(t.impostors, v.now.triplets.impostors)
	if (v.pullOnly || !v.printed) && !lower() { // as printed, w moves with the impostors, and the bound fails
		return false
	}
	if !v.pullOnly {
		if v.miner.mine(ctx, g, t.impostors); !lower() {
			return false
		}
	}
	v.now.triplets, v.trial.triplets = v.trial.triplets, v.now.triplets
	return true
}

func (v *solver) stepDictionary() bool {
	now, trial := &v.now, &v.trial
	linalg.Gemm(linalg.Transposed, linalg.Plain, 1, now.a, now.a, 0, v.codeGram)
	linalg.Gemm(linalg.Transposed, linalg.Plain, 1, now.a, v.x, 0, v.moments)
	copy(trial.d.Data, now.d.Data)
	dictionary.Step(trial.d, v.codeGram, v.moments, dictionarySweeps)
	v.project(trial.atoms)
	coding := v.codingCost(now.a, trial.atoms, trial.ag)
	if coding >= now.coding { // the sweeps can lose only by rounding
		return false
	}
	now.atoms, trial.atoms = trial.atoms, now.atoms
	now.ag, trial.ag, now.coding = trial.ag, now.ag, coding
	return true
}

// coder returns Dᵀ(DDᵀ + λI)⁻¹, which takes a row to its ridge code.
func (v *solver) coder() (algos.Matrix, error) {
	const jitter = 1e-6 // keeps λ = 0 solvable when atoms coincide
	solved, err := linalg.SolveRidge(v.now.gram, max(0, jitter*float64(v.now.d.Rows)-v.lambda), v.now.d)
	return linalg.Transpose(solved), err
}

func (v *solver) report(ctx context.Context, observer algos.Observer, number int, stats ...algos.Term) error {
	now := &v.now
	ridge := v.lambda * linalg.SumSquares(now.a.Data)
	terms := []algos.Term{{Name: "reconstruction", Value: now.coding - ridge}, {Name: "ranking", Value: now.triplets.loss}, {Name: "codes", Value: ridge}}
	if v.roleM == learned || v.roleB == learned {
		terms = append(terms, algos.Term{Name: "metric", Value: now.metric.penalty})
	}
	if !v.pullOnly {
		stats = append(stats, algos.Term{Name: "violations", Value: float64(now.triplets.violations)})
	}
	return algos.Report(ctx, observer, algos.Iteration{Number: number, Total: v.iterations, Objective: now.objective(),
		Terms: terms, Stats: stats, Snapshot: func() (algos.Matrix, []int) { return now.a.Clone(), nil }})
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
