package sgh

import (
	"context"
	"math/rand/v2"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/lanczos"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

const (
	reportsPerPass = 8 // the objective takes a pass over the data, so bits are reported in groups
	block          = 1024
)

// solver learns the bits in turn. W, V and B have a row per bit.
type solver struct {
	k        linalg.Matrix // whitened
	graph    similarity
	residual linalg.Matrix64 // Kᵀ(L·S − BBᵀ)K
	w, v     linalg.Matrix64 // v = Kᵀb
	b        linalg.Matrix   // zero for the bits to come
	parts    linalg.Matrix   // each block's share of a v
	explains []float64       // bᵀSb for each bit
	rng      *rand.Rand
}

func newSolver(k linalg.Matrix, graph similarity, target linalg.Matrix64, bits int, rng *rand.Rand) *solver {
	s := &solver{k: k, graph: graph, residual: target.Clone(), rng: rng, explains: make([]float64, bits),
		w: linalg.New[float64](bits, k.Cols), v: linalg.New[float64](bits, k.Cols),
		b: linalg.New[float32](bits, k.Rows), parts: linalg.New[float32]((k.Rows+block-1)/block, k.Cols)}
	linalg.Scale(float64(bits), s.residual.Data)
	return s
}

func (s *solver) run(ctx context.Context, passes int, observer algos.Observer) error {
	bits := s.b.Rows
	order, learned := linalg.Counting(0, bits), 0
	for range passes {
		for group := range slices.Chunk(order, (bits+reportsPerPass-1)/reportsPerPass) {
			for _, bit := range group {
				if err := s.learn(ctx, bit); err != nil {
					return err
				}
			}
			learned += len(group)
			terms, err := s.terms(ctx, group, min(learned, bits))
			if err != nil {
				return err
			}
			it := hashing.Objective(learned, passes*bits, terms...)
			it.Snapshot = func() (algos.Matrix, []int) { return linalg.Transpose(s.b), nil }
			if err := algos.Report(ctx, observer, it); err != nil {
				return err
			}
		}
		order = s.rng.Perm(bits)
	}
	return nil
}

// learn fits one bit to what the others leave unexplained.
func (s *solver) learn(ctx context.Context, bit int) error {
	v, b := s.v.Row(bit), s.b.Row(bit)
	s.addOuter(1, v)
	_, top, err := lanczos.Top(s.residual, s.rng)
	if err != nil {
		return err
	}
	copy(s.w.Row(bit), top)
	w := linalg.Convert[float32](s.w.Slice(bit, bit+1)).Data
	clear(s.parts.Data)
	err = parallel.Blocks(ctx, s.k.Rows, block, func(from, to int) {
		for i := from; i < to; i++ {
			if b[i] = -1; linalg.Dot(s.k.Row(i), w) > 0 {
				b[i] = 1
			}
			linalg.Axpy(b[i], s.k.Row(i), s.parts.Row(from/block))
		}
	})
	for j, mean := range linalg.ColumnMeans(s.parts) {
		v[j] = float64(mean) * float64(s.parts.Rows)
	}
	s.addOuter(-1, v)
	return err
}

func (s *solver) addOuter(sign float64, v []float64) {
	for i, weight := range v {
		linalg.Axpy(sign*weight, v, s.residual.Row(i))
	}
}

// terms returns ‖L·S − BBᵀ‖² less its constant ‖L·S‖², over (NL)², when the first
// count bits have been learned and those in changed are new.
func (s *solver) terms(ctx context.Context, changed []int, count int) ([]algos.Term, error) {
	between, err := s.graph.between(ctx, linalg.Transpose(linalg.Gather(s.b, changed)))
	for k, bit := range changed {
		s.explains[bit] = between.At(k, k)
	}
	n, bits := float64(s.b.Cols), float64(s.b.Rows)
	overlap, explained := linalg.SumSquares(linalg.RowGram(s.b.Slice(0, count)).Data), 0.0
	for _, value := range s.explains {
		explained += value
	}
	return []algos.Term{{Name: "overlap", Value: overlap / (n * n * bits * bits)}, {Name: "similarity", Value: -2 * explained / (n * n * bits)}}, err
}
