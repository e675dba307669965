package lssh

import (
	"math/rand/v2"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

// At the minimum, an atom's correlation with the residual is ±weight where the code
// uses it, and no larger elsewhere. The two shapes take the two kinds of product.
func TestLassoMeetsItsOptimalityConditions(t *testing.T) {
	for _, width := range []int{8, 30} {
		atoms, y := toy.Gaussian(20, width, 1), toy.Gaussian(5, width, 2)
		for _, rho := range []float64{0.2, 1} {
			l, err := newLasso(atoms, rho, rand.New(rand.NewPCG(1, 1)))
			toy.Must(t, err)
			s, residual := linalg.New[float32](5, 20), y.Clone()
			l.improve(y, s, 1500)
			if rho == 1 {
				toy.Near(t, "the codes at ρ = 1", linalg.SumSquares(s.Data), 0, 1e-12)
			}
			linalg.Gemm(linalg.Plain, linalg.Plain, -1, s, atoms, 1, residual)
			start, end := linalg.MulNT(y, atoms), linalg.MulNT(residual, atoms)
			for i := range s.Rows {
				weight := 0.0
				for _, v := range start.Row(i) {
					weight = max(weight, rho*float64(max(v, -v)))
				}
				for j, code := range s.Row(i) {
					got := float64(end.At(i, j))
					want := max(-weight, min(weight, got))
					if code != 0 {
						want = weight * float64(code/max(code, -code))
					}
					toy.Near(t, "a correlation", got, want, 2e-3)
				}
			}
		}
	}
}

func TestStepsLowerTheQuadraticTerms(t *testing.T) {
	set := toy.Clusters(100, 8, 5)
	params, err := algos.Complete(Method().Params, algos.Params{"bits": 8, "atoms": 24, "gamma": 2})
	toy.Must(t, err)
	s := newSolver(set.X, set.Tags.Dense(), params, set.Rand("test"))
	s.sr = linalg.Mul(s.s, s.r)
	quadratic := func() float64 {
		return toy.Gap(s.x, linalg.Mul(s.s, s.d)) + s.mu*toy.Gap(s.t, linalg.Mul(s.a, s.u)) + s.gamma*toy.Gap(s.a, linalg.Mul(s.s, s.r))
	}
	for range 4 {
		terms, err := s.step(t.Context(), 5)
		toy.Must(t, err)
		before := quadratic()
		toy.Near(t, "the reported terms", terms[0].Value+terms[1].Value+terms[2].Value, before, 1e-4)
		toy.Must(t, s.fitTopics())
		between := quadratic()
		fitAtoms(s.r, linalg.ColumnGram(s.s), s.s, s.a)
		if after := quadratic(); between > before || after > between {
			t.Errorf("they went from %g to %g to %g", before, between, after)
		}
		s.sr = linalg.Mul(s.s, s.r)
		for _, atoms := range []linalg.Matrix{s.d, s.u, s.r} {
			for _, squared := range linalg.SquaredNorms(atoms) {
				toy.Near(t, "an atom's excess length", float64(max(squared, 1)), 1, 1e-5)
			}
		}
	}
}

func BenchmarkTrain(b *testing.B) {
	set := toy.Clusters(8000, 945, 160)
	for b.Loop() {
		toy.Fit[algos.Model](b, Method(), set, nil)
	}
}
