package lssh

import (
	"context"
	"math"
	"math/rand/v2"

	"ranklab/algos"
	"ranklab/algos/internal/dictionary"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// solver holds the matrices of the objective, and the product SR.
type solver struct {
	x, t, s, a, d, u, r, sr linalg.Matrix
	mu, gamma, rho          float64
	warm                    bool
	rng                     *rand.Rand
}

func newSolver(x, t linalg.Matrix, params algos.Params, rng *rand.Rand) *solver {
	atoms, bits := params.Int("atoms"), params.Int("bits")
	unit := func(rows, cols int) linalg.Matrix {
		m := linalg.Gaussian[float32](rows, cols, rng)
		linalg.NormalizeRows(m)
		return m
	}
	return &solver{x: x, t: t, s: linalg.New[float32](x.Rows, atoms), d: unit(atoms, x.Cols), u: unit(bits, t.Cols), r: unit(atoms, bits),
		mu: params.Float("mu"), gamma: params.Float("gamma"), rho: params.Float("rho"), warm: params.Bool("warm"), rng: rng}
}

// code improves S as the codes of y over the atoms, and returns their ℓ₁ penalty.
func (s *solver) code(ctx context.Context, y, atoms linalg.Matrix, steps int) (float64, error) {
	l, err := newLasso(atoms, s.rho, s.rng)
	if err != nil {
		return 0, err
	}
	penalty := parallel.Sum(y.Rows, 192, func(from, to int) float64 {
		if ctx.Err() != nil {
			return 0
		}
		return l.improve(y.Slice(from, to), s.s.Slice(from, to), steps)
	})
	return penalty, ctx.Err()
}

// fitTopics sets A = (TUᵀ + κSR)(UUᵀ + κI)⁻¹, with κ = γ/μ.
func (s *solver) fitTopics() error {
	kappa := s.gamma / s.mu
	inverse, err := linalg.SolveRidge(linalg.RowGram(s.u), kappa, linalg.Identity[float32](s.u.Rows))
	if err != nil {
		return err
	}
	target := s.sr.Clone()
	linalg.Gemm(linalg.Plain, linalg.Transposed, 1, s.t, s.u, float32(kappa), target)
	s.a = linalg.Mul(target, inverse)
	return nil
}

// fitAtoms takes the dictionary step, given gram = codesᵀ·codes, and returns
// ‖target − codes·atoms‖².
func fitAtoms(atoms, gram, codes, target linalg.Matrix) float64 {
	cross := linalg.MulTN(codes, target)
	dictionary.Step(atoms, gram, cross, 10)
	return dictionary.Error(atoms, gram, cross, linalg.SumSquares(target.Data))
}

// beside returns [left, √γ·right].
func (s *solver) beside(left, right linalg.Matrix) linalg.Matrix {
	joined := linalg.New[float32](left.Rows, left.Cols+right.Cols)
	linalg.EachRow(joined, func(i int, row []float32) {
		copy(row, left.Row(i))
		linalg.Axpy(float32(math.Sqrt(s.gamma)), right.Row(i), row[left.Cols:])
	})
	return joined
}

// step updates A, U, S, D and R, and returns the terms of the objective.
func (s *solver) step(ctx context.Context, lassoSteps int) ([]algos.Term, error) {
	if err := s.fitTopics(); err != nil {
		return nil, err
	}
	text := fitAtoms(s.u, linalg.ColumnGram(s.a), s.a, s.t)
	if !s.warm {
		clear(s.s.Data)
	}
	penalty, err := s.code(ctx, s.beside(s.x, s.a), s.beside(s.d, s.r), lassoSteps)
	if err != nil {
		return nil, err
	}
	gram := linalg.ColumnGram(s.s)
	image, link := fitAtoms(s.d, gram, s.s, s.x), fitAtoms(s.r, gram, s.s, s.a)
	s.sr = linalg.Mul(s.s, s.r)
	return []algos.Term{{Name: "image", Value: image}, {Name: "text", Value: s.mu * text},
		{Name: "link", Value: s.gamma * link}, {Name: "sparsity", Value: 2 * penalty}}, nil
}
