package tprl

import (
	"ranklab/algos"
	"ranklab/algos/internal/dictionary"
	"ranklab/internal/linalg"
)

const dictionarySweeps = 2

// atoms is a dictionary with the two products that the codes see it through.
type atoms struct {
	d      algos.Matrix
	gram   algos.Matrix // DDᵀ + λI
	target algos.Matrix // XDᵀ
}

// state is one value of a part's unknowns, with what has been worked out from them.
type state struct {
	geometry
	atoms
	metric metric
	ag     algos.Matrix // A·(DDᵀ + λI)
	coding float64      // ‖X − AD‖² + λ‖A‖²
}

// part is a block of features with a dictionary and a distance of its own. TPRL has
// one. A step is worked out in trial, and accepted by exchanging what it changed, so
// steps allocate no matrix.
type part struct {
	settings
	weight     float64 // on its distance, and on its terms of the objective
	x          algos.Matrix
	energy     float64 // ‖X‖²
	now, trial state
	gradients
	codeGram, moments algos.Matrix // AᵀA and AᵀX
}

// newPart starts from the k leading axes of x, and their ridge codes.
func newPart(x algos.Matrix, energy, weight float64, k int, s settings) *part {
	n := x.Rows
	p := &part{settings: s, weight: weight, x: x, energy: energy, gradients: newGradients(n, k),
		codeGram: algos.NewMatrix(k, k), moments: algos.NewMatrix(k, x.Cols)}
	codes := func() algos.Matrix { return algos.NewMatrix(n, k) }
	for _, st := range []*state{&p.now, &p.trial} {
		*st = state{geometry: geometry{codes(), codes(), codes(), make([]float32, n)},
			atoms: atoms{algos.NewMatrix(k, x.Cols), algos.NewMatrix(k, k), codes()}, metric: newMetric(k, s), ag: codes()}
	}
	linalg.AddDiagonal(p.now.d, 1)
	linalg.Axpy(float32(1/(1+s.lambda)), linalg.Columns(x, 0, k).Data, p.now.a.Data)
	p.project(p.now.atoms)
	p.now.coding = p.codingCost(p.now.a, p.now.atoms, p.now.ag)
	p.now.metric.measure(p.now.geometry, s)
	return p
}

func (p *part) project(d atoms) {
	linalg.Gemm(linalg.Plain, linalg.Transposed, 1, d.d, d.d, 0, d.gram)
	linalg.AddDiagonal(d.gram, float32(p.lambda))
	linalg.Gemm(linalg.Plain, linalg.Transposed, 1, p.x, d.d, 0, d.target)
}

// codingCost returns ‖X‖² − 2⟨A, XDᵀ⟩ + ⟨A, A(DDᵀ + λI)⟩, and leaves the last product in ag.
func (p *part) codingCost(a algos.Matrix, d atoms, ag algos.Matrix) float64 {
	linalg.Gemm(linalg.Plain, linalg.Plain, 1, a, d.gram, 0, ag)
	return p.energy - 2*linalg.Dot64(a.Data, d.target.Data) + linalg.Dot64(a.Data, ag.Data)
}

// proposal is where a step would take a part.
type proposal struct {
	geometry
	coding, penalty float64
}

func (p *part) present() proposal {
	return proposal{p.now.geometry, p.now.coding, p.now.metric.penalty}
}

func (p *part) proposeCodes(psi links, rate float64) proposal {
	now, trial := &p.now, &p.trial
	step(trial.a, now.a, rate, p.codeGradient(psi))
	trial.coding = p.codingCost(trial.a, now.atoms, trial.ag)
	now.metric.measure(trial.geometry, p.settings)
	return proposal{trial.geometry, trial.coding, now.metric.penalty}
}

func (p *part) acceptCodes() {
	now, trial := &p.now, &p.trial
	now.geometry, trial.geometry = trial.geometry, now.geometry
	now.ag, trial.ag, now.coding = trial.ag, now.ag, trial.coding
}

func (p *part) proposeMetric(psi links, rate float64) proposal {
	now, trial := &p.now, &p.trial
	byM, byB := p.metricGradient(psi)
	if p.roleM == learned {
		step(trial.metric.wm, now.metric.wm, rate, byM)
	}
	if p.roleB == learned {
		step(trial.metric.wb, now.metric.wb, rate, byB)
	}
	trial.metric.derive(p.settings)
	g := trial.geometry
	g.a = now.a
	trial.metric.measure(g, p.settings)
	return proposal{g, now.coding, trial.metric.penalty}
}

func (p *part) acceptMetric() {
	now, trial := &p.now, &p.trial
	now.geometry, trial.geometry = trial.geometry, now.geometry
	now.a, trial.a = trial.a, now.a
	now.metric, trial.metric = trial.metric, now.metric
}

func (p *part) stepDictionary() bool {
	now, trial := &p.now, &p.trial
	linalg.Gemm(linalg.Transposed, linalg.Plain, 1, now.a, now.a, 0, p.codeGram)
	linalg.Gemm(linalg.Transposed, linalg.Plain, 1, now.a, p.x, 0, p.moments)
	copy(trial.d.Data, now.d.Data)
	dictionary.Step(trial.d, p.codeGram, p.moments, dictionarySweeps)
	p.project(trial.atoms)
	coding := p.codingCost(now.a, trial.atoms, trial.ag)
	if coding >= now.coding { // the sweeps can lose only by rounding
		return false
	}
	now.atoms, trial.atoms = trial.atoms, now.atoms
	now.ag, trial.ag, now.coding = trial.ag, now.ag, coding
	return true
}

// coder returns Dᵀ(DDᵀ + λI)⁻¹, which takes a row to its ridge code.
func (p *part) coder() (algos.Matrix, error) {
	const jitter = 1e-6 // keeps λ = 0 solvable when atoms coincide
	solved, err := linalg.SolveRidge(p.now.gram, max(0, jitter*float64(p.now.d.Rows)-p.lambda), p.now.d)
	return linalg.Transpose(solved), err
}
