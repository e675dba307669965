package tprl

import (
	"fmt"
	"math"
	"runtime"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

var variants = map[string]variant{
	"tprl": {roleM: learned, roleB: learned}, "dictl": {roleM: fixed, pullOnly: true}, "dictr": {roleM: fixed, roleB: fixed},
	"dictrwm": {roleM: learned}, "dictrwb": {roleB: learned},
}

// underWay returns a solver that has left its starting point.
func underWay(tb testing.TB, v variant, rows, cols, classes, k int) (*solver, []int) {
	set := toy.Clusters(rows, cols, classes)
	s := settings{variant: v, alpha1: 0.2, alpha2: 0.3, beta: 0.7, tau: 0.5, lambda: 0.35, eta: 0.01, startB: -1}
	solver := newSolver(tb.Context(), set.X, linalg.SumSquares(set.X.Data), set.Labels, k, s)
	solver.iterate(tb.Context())
	return solver, set.Labels
}

// point holds A, W_M and W_B in double precision, to evaluate the definitions on.
type point struct{ a, wm, wb linalg.Matrix64 }

func pointOf(v *solver) point {
	return point{linalg.Convert[float64](v.now.a), linalg.Convert[float64](v.now.metric.wm), linalg.Convert[float64](v.now.metric.wb)}
}

func (p point) distances() linalg.Matrix64 {
	mapped := linalg.MulNT(p.a, p.wm)
	f := linalg.SquaredDistances(mapped, mapped)
	linalg.Axpy(2, linalg.MulNT(linalg.Mul(p.a, p.wb), p.a).Data, f.Data)
	return f
}

func nearestImpostor(f []float64, labels []int, i int) float64 {
	best := math.Inf(1)
	for k, label := range labels {
		if label != labels[i] {
			best = min(best, f[k])
		}
	}
	return best
}

func (p point) objective(v *solver, labels []int) float64 {
	f, gamma, count := p.distances(), 0.0, 0
	for i := range labels {
		for j := range labels {
			if i == j || labels[i] != labels[j] {
				continue
			}
			if count++; v.pullOnly {
				gamma += f.At(i, j)
			} else {
				gamma += max(0, f.At(i, j)-nearestImpostor(f.Row(i), labels, i)+v.tau)
			}
		}
	}
	residual := linalg.Mul(p.a, linalg.Convert[float64](v.now.d))
	linalg.Axpy(-1, linalg.Convert[float64](v.x).Data, residual.Data)
	total := linalg.SumSquares(residual.Data) + v.beta*float64(len(labels))/float64(count)*gamma + v.lambda*linalg.SumSquares(p.a.Data)
	if v.roleM == learned {
		total += v.alpha1 * linalg.SumSquares(p.wm.Data)
	}
	if v.roleB == learned {
		total += v.alpha2 * linalg.SumSquares(p.wb.Data)
	}
	return total
}

func TestObjectiveAndGradientsFollowTheDefinition(t *testing.T) {
	for name, variant := range variants {
		v, labels := underWay(t, variant, 31, 9, 10, 6)
		p := pointOf(v)
		toy.Near(t, name+" objective", v.now.objective(), p.objective(v, labels), 1e-5)
		check := func(block string, values linalg.Matrix64, gradient algos.Matrix) {
			for seed := range uint64(5) {
				direction := toy.Gaussian(values.Rows, values.Cols, seed)
				if block == "W_B" {
					symmetrise(direction)
				}
				const h = 1e-7
				move := func(by float64) float64 {
					linalg.Axpy(by, linalg.Convert[float64](direction).Data, values.Data)
					return p.objective(v, labels)
				}
				slope := (move(h) - move(-2*h)) / (2 * h)
				move(h)
				toy.Near(t, name+" ∂"+block, linalg.Dot64(gradient.Data, direction.Data), slope, 1e-3)
			}
		}
		check("A", p.a, v.codeGradient())
		byM, byB := v.metricGradient()
		if v.roleM == learned {
			check("W_M", p.wm, byM)
		}
		if v.roleB == learned {
			check("W_B", p.wb, byB)
		}
	}
}

// w·Γ = 2·tr(W_M AᵀΨ_M A W_Mᵀ) + 2·tr(AᵀΨ_B A W_B) + w·τ·violations, with w inside Ψ.
func TestLaplacianIdentity(t *testing.T) {
	v, _ := underWay(t, variants["tprl"], 60, 12, 20, 8)
	now := v.now
	if now.triplets.violations == 0 || now.triplets.violations == v.ranking.pairs {
		t.Fatalf("%d of %d triplets are violated, so the hinge is not exercised", now.triplets.violations, v.ranking.pairs)
	}
	psiB, psiM := algos.NewMatrix(60, 60), algos.NewMatrix(60, 60)
	v.ranking.spread(now.triplets, linalg.Identity[float32](60), psiB, v.degree)
	for i, degree := range v.degree {
		psiM.Set(i, i, degree)
	}
	linalg.Axpy(-1, psiB.Data, psiM.Data)
	form := func(psi, w algos.Matrix) float64 {
		return linalg.Trace(linalg.Mul(linalg.MulTN(now.a, linalg.Mul(psi, now.a)), w))
	}
	margins := now.triplets.weight * v.tau * float64(now.triplets.violations)
	toy.Near(t, "w·Γ", 2*form(psiM, now.metric.m)+2*form(psiB, now.metric.wb)+margins, now.triplets.loss, 1e-4)
}

func TestMiningAgreesWithBruteForce(t *testing.T) {
	for _, rows := range []int{3, tileRows + 1, tileCols + tileRows + 7} {
		v, labels := underWay(t, variants["tprl"], rows, 8, max(2, rows/3), 5)
		f := pointOf(v).distances()
		for i, k := range v.now.triplets.impostors {
			if labels[k] == labels[i] {
				t.Fatalf("row %d has an impostor of its own identity", i)
			}
			toy.Near(t, "nearest impostor", f.At(i, int(k)), nearestImpostor(f.Row(i), labels, i), 1e-5)
		}
	}
}

func TestTiedImpostorsGoToTheFirstRow(t *testing.T) {
	labels, zeros := toy.Clusters(300, 1, 2).Labels, algos.NewMatrix(300, 2)
	impostors := make([]int32, 300)
	newMiner(labels).mine(t.Context(), geometry{zeros, zeros, zeros, make([]float32, 300)}, impostors)
	for i, k := range impostors {
		if int(k) != 1-labels[i] {
			t.Fatalf("row %d has impostor %d", i, k)
		}
	}
}

func allocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestNoLargeSquareMatrixIsFormed(t *testing.T) {
	const long = 6000 // a square of this side is 144 MB
	for _, set := range []algos.Training{toy.Clusters(long, 16, long/4), toy.Clusters(40, long, 20)} {
		if bytes := allocated(func() { toy.Fit[algos.Model](t, Methods()[0], set, algos.Params{"iterations": 1}) }); bytes > long*long*2 {
			t.Errorf("training on %d×%d allocated %d bytes", set.X.Rows, set.X.Cols, bytes)
		}
	}
}

func TestStepsAllocateNoMatrix(t *testing.T) {
	const rows, k = 600, 100
	v, _ := underWay(t, variants["tprl"], rows, 120, rows/2, k)
	least := uint64(math.MaxUint64) // a collection may empty the products' pool of buffers
	for range 10 {
		least = min(least, allocated(func() { v.stepCodes(t.Context()); v.stepMetric(t.Context()) }))
	}
	if least >= 4*k*k {
		t.Errorf("two steps allocated %d bytes, as much as a K×K matrix", least)
	}
}

func BenchmarkIteration(b *testing.B) {
	for _, rows := range []int{632, 13000} {
		b.Run(fmt.Sprint(rows, " rows"), func(b *testing.B) {
			v, _ := underWay(b, variants["tprl"], rows, 631, rows/2, 250)
			for b.Loop() {
				v.iterate(b.Context())
			}
		})
	}
}
