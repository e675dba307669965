package cmfh

import (
	"math"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/paired"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

// The solver never forms V; here the objective is worked out from V and the data.
func TestEveryStepLowersTheExplicitObjective(t *testing.T) {
	for _, cols := range []int{12, 90} {
		set := toy.Clusters(60, cols, 5)
		params, err := algos.Complete(Method().Params, algos.Params{"bits": 6, "lambda": 0.3, "mu": 2, "gamma": 0.1, "balance": false})
		toy.Must(t, err)
		s, err := newSolver(t.Context(), set, params, algos.Discard)
		toy.Must(t, err)
		data := []linalg.Matrix{toy.Centred(set.X), toy.Centred(set.Tags.Dense())}
		explicit := func() float64 {
			v, err := s.latent(t.Context(), set)
			toy.Must(t, err)
			sum := s.gamma * linalg.SumSquares(v.Data)
			for i, w := range s.views() {
				uT, p := paired.Lift(w.Basis, w.uT), paired.Lift(w.Basis, w.p)
				sum += w.share*toy.Gap(data[i], linalg.MulNT(v, uT)) + s.mu*toy.Gap(v, linalg.Mul(data[i], p)) +
					s.gamma*(linalg.SumSquares(uT.Data)+linalg.SumSquares(p.Data))
			}
			return sum
		}
		toy.Must(t, s.fitFactors())
		previous := math.Inf(1)
		for step := range 15 {
			switch step % 3 {
			case 0:
				toy.Must(t, s.fitLatent())
			case 1:
				s.fitProjections()
			default:
				toy.Must(t, s.fitFactors())
			}
			now, reported := explicit(), 0.0
			for _, term := range s.terms() {
				reported += term.Value
			}
			toy.Near(t, "the reported objective", reported, now, 1e-4)
			if now > previous*(1+1e-6) {
				t.Errorf("step %d raised the objective from %g to %g", step, previous, now)
			}
			previous = now
		}
	}
}

func TestBalancedViewsIgnoreTheirScale(t *testing.T) {
	set, scaled := toy.Clusters(60, 12, 5), toy.Clusters(60, 12, 5)
	linalg.Scale(64, scaled.X.Data)
	linalg.Scale(1.0/16, scaled.Tags.Value)
	want, trace := toy.Fit[hashing.Learned](t, Method(), set, algos.Params{"bits": 6})
	trace.Falls(t)
	got, _ := toy.Fit[hashing.Learned](t, Method(), scaled, algos.Params{"bits": 6})
	toy.Same(t, "the learned codes", got.Codes.Signs(), want.Codes.Signs(), 0)
	toy.Same(t, "the encoded rows", toy.Encode(t, got, scaled.X).Codes.Signs(), toy.Encode(t, want, set.X).Codes.Signs(), 0)
}
