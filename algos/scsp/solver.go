package scsp

import (
	"context"
	"math"

	"ranklab/algos"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

const (
	mostSweeps     = 200
	sweepTolerance = 1e-6 // as a share of α's upper bound
)

// solver minimises the objective by ADMM. W is tied to one copy that bears the
// loss and one that bears the penalty; u1 and u2 are the scaled multipliers.
type solver struct {
	blocks     []*constraints
	w, u1, u2  []weights
	h          linalg.Matrix64 // ⟨Ψ_i, Ψ_j⟩
	alpha      []float64
	gamma, rho float64
}

func solve(ctx context.Context, blocks []*constraints, params algos.Params, observer algos.Observer) ([]weights, error) {
	n, limit := blocks[0].d.Rows, params.Int("iterations")
	s := &solver{blocks: blocks, h: linalg.New[float64](n, n), alpha: make([]float64, n), gamma: params.Float("gamma"), rho: params.Float("rho")}
	for _, k := range blocks {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		k.addGram(s.h)
		s.w, s.u1, s.u2 = append(s.w, k.zero()), append(s.u1, k.zero()), append(s.u2, k.zero())
	}
	err := s.report(ctx, observer, 0, limit)
	for round := 1; round <= limit && err == nil; round++ {
		if err = s.round(ctx); err == nil {
			err = s.report(ctx, observer, round, limit)
		}
	}
	return s.w, err
}

func (s *solver) margins(w []weights) []float64 {
	margins := make([]float64, len(s.alpha))
	for l, k := range s.blocks {
		k.addMargins(margins, w[l])
	}
	return margins
}

func (s *solver) report(ctx context.Context, observer algos.Observer, round, limit int) error {
	loss, lengths := 0.0, 0.0
	for _, margin := range s.margins(s.w) {
		loss += max(0, 1-margin) / float64(len(s.alpha))
	}
	for _, w := range s.w {
		for _, m := range w.both() {
			for _, squared := range linalg.SquaredNorms(m) {
				lengths += math.Sqrt(squared)
			}
		}
	}
	penalty := s.gamma / 2 * lengths
	return algos.Report(ctx, observer, algos.Iteration{Number: round, Total: limit, Objective: loss + penalty,
		Terms: []algos.Term{{Name: "ranking", Value: loss}, {Name: "sparsity", Value: penalty}}})
}

func difference(a, b weights) weights {
	out := weights{a.m.Clone(), a.b.Clone()}
	linalg.Axpy(-1, b.m.Data, out.m.Data)
	linalg.Axpy(-1, b.b.Data, out.b.Data)
	return out
}

func (s *solver) round(ctx context.Context) error {
	fitted := make([]weights, len(s.blocks)) // the copy that bears the loss
	for l := range fitted {
		fitted[l] = difference(s.w[l], s.u1[l])
	}
	targets := s.margins(fitted)
	for i, margin := range targets {
		targets[i] = s.rho * (1 - margin)
	}
	descend(s.h, targets, s.alpha)
	return parallel.Try(ctx, len(s.blocks), func(l int) error {
		s.blocks[l].addCombination(fitted[l], 1/s.rho, s.alpha)
		sparse := difference(s.w[l], s.u2[l])
		w, u1, u2 := s.w[l].both(), s.u1[l].both(), s.u2[l].both()
		for k := range w {
			shrinkRows(sparse.both()[k], s.gamma/s.rho)
			linalg.Axpy(1, fitted[l].both()[k].Data, u1[k].Data)
			linalg.Axpy(1, sparse.both()[k].Data, u2[k].Data)
			copy(w[k].Data, u1[k].Data)
			linalg.Axpby(0.5, u2[k].Data, 0.5, w[k].Data)
		}
		if err := dropPositivePart(s.w[l].m); err != nil {
			return err
		}
		s.u1[l], s.u2[l] = difference(s.u1[l], s.w[l]), difference(s.u2[l], s.w[l])
		return nil
	})
}

// descend minimises ½αᵀHα − bᵀα over 0 ≤ α_i ≤ 1/n, a coordinate at a time, from
// the given α. It overwrites b with the residual b − Hα.
func descend(h linalg.Matrix64, b, alpha []float64) {
	bound := 1 / float64(len(alpha))
	for i, a := range alpha {
		linalg.Axpy(-a, h.Row(i), b)
	}
	for range mostSweeps {
		largest := 0.0
		for i, a := range alpha {
			if h.At(i, i) <= 0 {
				continue
			}
			if alpha[i] = min(bound, max(0, a+b[i]/h.At(i, i))); alpha[i] != a {
				linalg.Axpy(a-alpha[i], h.Row(i), b)
				largest = max(largest, math.Abs(alpha[i]-a))
			}
		}
		if largest <= sweepTolerance*bound {
			return
		}
	}
}

// shrinkRows shortens each row of m by a length, and makes m symmetric again.
func shrinkRows(m linalg.Matrix64, by float64) {
	for i, squared := range linalg.SquaredNorms(m) {
		if squared > 0 {
			linalg.Scale(max(0, 1-by/math.Sqrt(squared)), m.Row(i))
		}
	}
	linalg.Axpby(0.5, linalg.Transpose(m).Data, 0.5, m.Data)
}

// dropPositivePart sets the positive eigenvalues of m to zero.
func dropPositivePart(m linalg.Matrix64) error {
	eigen, err := linalg.EigenSym(m)
	if err != nil {
		return err
	}
	for j, value := range eigen.Values {
		eigen.Values[j] = math.Sqrt(max(0, -value))
	}
	linalg.EachRow(eigen.Vectors, func(_ int, row []float64) { linalg.MulElements(eigen.Values, row) })
	copy(m.Data, linalg.RowGram(eigen.Vectors).Data)
	linalg.Scale(-1, m.Data)
	return nil
}
