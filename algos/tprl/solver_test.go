package tprl

import (
	"fmt"
	"math"
	"runtime"
	"slices"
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
	s := settings{variant: v, alpha1: 0.2, alpha2: 0.3, beta: 0.7, tau: 0.5, lambda: 0.35, codeStep: 0.01, metricStep: 0.01, startB: -1, rounds: 5, impostors: 1}
	solver := newSolver(tb.Context(), []*part{newPart(set.X, linalg.SumSquares(set.X.Data), 1, k, s)}, people{labels: set.Labels}, s)
	solver.iterate(tb.Context())
	return solver, set.Labels
}

// point holds a part's A, W_M and W_B in double precision, to evaluate the definitions on.
type point struct{ a, wm, wb linalg.Matrix64 }

func pointOf(p *part) point {
	return point{linalg.Convert[float64](p.now.a), linalg.Convert[float64](p.now.metric.wm), linalg.Convert[float64](p.now.metric.wb)}
}

func (p point) distances() linalg.Matrix64 {
	mapped := linalg.MulNT(p.a, p.wm)
	f := linalg.SquaredDistances(mapped, mapped)
	linalg.Axpy(2, linalg.MulNT(linalg.Mul(p.a, p.wb), p.a).Data, f.Data)
	return f
}

// impostorDistances returns those of row i, ascending.
func impostorDistances(f []float64, who people, i int) (distances []float64) {
	for k, label := range who.labels {
		if label != who.labels[i] && (who.cameras == nil || who.cameras[k] != who.cameras[i]) {
			distances = append(distances, f[k])
		}
	}
	slices.Sort(distances)
	return distances
}

func objectiveAt(points []point, v *solver, who people) (total float64) {
	n := len(who.labels)
	f := linalg.New[float64](n, n)
	away := func(w linalg.Matrix64, rest float64) float64 {
		w = w.Clone()
		linalg.AddDiagonal(w, -rest)
		return linalg.SumSquares(w.Data)
	}
	for l, p := range points {
		part := v.parts[l]
		linalg.Axpy(part.weight, p.distances().Data, f.Data)
		residual := linalg.Mul(p.a, linalg.Convert[float64](part.now.d))
		linalg.Axpy(-1, linalg.Convert[float64](part.x).Data, residual.Data)
		total += part.weight * (linalg.SumSquares(residual.Data) + v.lambda*linalg.SumSquares(p.a.Data))
		if v.roleM == learned {
			total += part.weight * v.alpha1 * away(p.wm, v.restM)
		}
		if v.roleB == learned {
			total += part.weight * v.alpha2 * away(p.wb, v.restB)
		}
	}
	gamma, count := 0.0, 0
	for i := range n {
		for j := range n {
			if i == j || who.labels[i] != who.labels[j] {
				continue
			}
			for _, impostor := range impostorDistances(f.Row(i), who, i)[:v.impostors] {
				if count++; v.pullOnly {
					gamma += f.At(i, j)
				} else {
					gamma += max(0, f.At(i, j)-impostor+v.tau)
				}
			}
		}
	}
	return total + v.beta*float64(n)/float64(count)*gamma
}

// inParts returns a solver under way on two unequal parts, with three impostors from the
// other camera, and a metric that is drawn to where it started.
func inParts(t *testing.T) (*solver, people) {
	set, s := toy.Clusters(31, 16, 10), settings{variant: variants["tprl"], alpha1: 0.2, alpha2: 0.3, beta: 0.7, tau: 0.2, lambda: 0.35,
		codeStep: 0.01, metricStep: 0.01, startB: 0.5, restM: 1, restB: 0.5, rounds: 5, impostors: 3}
	first, second, who := linalg.Columns(set.X, 0, 9), linalg.Columns(set.X, 9, 16), people{set.Labels, set.Cameras}
	v := newSolver(t.Context(), []*part{newPart(first, linalg.SumSquares(first.Data), 0.3, 6, s), newPart(second, linalg.SumSquares(second.Data), 0.7, 4, s)}, who, s)
	v.iterate(t.Context())
	return v, who
}

func TestObjectiveAndGradientsFollowTheDefinition(t *testing.T) {
	for name, variant := range variants {
		v, labels := underWay(t, variant, 31, 9, 10, 6)
		checkDefinition(t, name, v, people{labels: labels})
	}
	v, who := inParts(t)
	checkDefinition(t, "in parts", v, who)
}

func checkDefinition(t *testing.T, name string, v *solver, who people) {
	var points []point
	for _, part := range v.parts {
		points = append(points, pointOf(part))
	}
	toy.Near(t, name+" objective", v.objective(), objectiveAt(points, v, who), 1e-5)
	for l, part := range v.parts {
		check := func(block string, values linalg.Matrix64, gradient algos.Matrix) {
			for seed := range uint64(5) {
				direction := toy.Gaussian(values.Rows, values.Cols, seed)
				if block == "W_B" {
					symmetrise(direction)
				}
				const h = 1e-7
				move := func(by float64) float64 {
					linalg.Axpy(by, linalg.Convert[float64](direction).Data, values.Data)
					return objectiveAt(points, v, who)
				}
				slope := (move(h) - move(-2*h)) / (2 * h)
				move(h)
				toy.Near(t, name+" ∂"+block, part.weight*linalg.Dot64(gradient.Data, direction.Data), slope, 1e-3)
			}
		}
		check("A", points[l].a, part.codeGradient(v.psi))
		byM, byB := part.metricGradient(v.psi)
		if v.roleM == learned {
			check("W_M", points[l].wm, byM)
		}
		if v.roleB == learned {
			check("W_B", points[l].wb, byB)
		}
	}
}

// With shortlists, an iteration ends at the objective of the true impostors, and gets about
// as far as one that surveys at every step.
func TestShortlistsFollowExactMining(t *testing.T) {
	set := toy.Clusters(600, 12, 200)
	who, reached, length := people{labels: set.Labels}, map[int]float64{}, shortlistLength(600, 12)
	for _, shortlist := range []int{0, length} {
		s := settings{variant: variants["tprl"], alpha1: 0.2, alpha2: 0.2, beta: 0.7, tau: 1, lambda: 0.35,
			codeStep: 0.01, metricStep: 0.01, startB: -1, rounds: 5, impostors: 1, shortlist: shortlist}
		v := newSolver(t.Context(), []*part{newPart(set.X, linalg.SumSquares(set.X.Data), 1, 12, s)}, who, s)
		for range 15 {
			v.iterate(t.Context())
		}
		reached[shortlist] = v.objective()
		toy.Near(t, "objective", v.objective(), objectiveAt([]point{pointOf(v.parts[0])}, v, who), 1e-5)
	}
	toy.Near(t, "the objective with shortlists", reached[length], reached[0], 0.05)
}

// w·Γ = 2·tr(W_M AᵀΨ_M A W_Mᵀ) + 2·tr(AᵀΨ_B A W_B) + w·τ·violations, with w inside Ψ.
func TestLaplacianIdentity(t *testing.T) {
	v, _ := underWay(t, variants["tprl"], 60, 12, 20, 8)
	now := v.parts[0].now
	if v.now.violations == 0 || v.now.violations == v.ranking.pairs {
		t.Fatalf("%d of %d triplets are violated, so the hinge is not exercised", v.now.violations, v.ranking.pairs)
	}
	psiB, psiM := algos.NewMatrix(60, 60), algos.NewMatrix(60, 60)
	v.psi.addProduct(psiB, 1, linalg.Identity[float32](60))
	for i, degree := range v.psi.degree {
		psiM.Set(i, i, degree)
	}
	linalg.Axpy(-1, psiB.Data, psiM.Data)
	form := func(psi, w algos.Matrix) float64 {
		return linalg.Trace(linalg.Mul(linalg.MulTN(now.a, linalg.Mul(psi, now.a)), w))
	}
	margins := v.now.weight * v.tau * float64(v.now.violations)
	toy.Near(t, "w·Γ", 2*form(psiM, now.metric.m)+2*form(psiB, now.metric.wb)+margins, v.now.loss, 1e-4)
}

func TestMiningAgreesWithBruteForce(t *testing.T) {
	for _, rows := range []int{3, tileRows + 1, tileCols + tileRows + 7} {
		v, labels := underWay(t, variants["tprl"], rows, 8, max(2, rows/3), 5)
		f := pointOf(v.parts[0]).distances()
		for i, k := range v.now.impostors {
			if labels[k] == labels[i] {
				t.Fatalf("row %d has an impostor of its own identity", i)
			}
			toy.Near(t, "nearest impostor", f.At(i, int(k)), impostorDistances(f.Row(i), people{labels: labels}, i)[0], 1e-5)
		}
	}
}

func TestTiedImpostorsGoToTheFirstRow(t *testing.T) {
	labels, zeros := toy.Clusters(300, 1, 2).Labels, algos.NewMatrix(300, 2)
	impostors := make([]int32, 300)
	newMiner(people{labels: labels}, 1, 0).mine(t.Context(), geometry{zeros, zeros, zeros, make([]float32, 300)}, impostors)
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
		least = min(least, allocated(func() { v.round(t.Context()) }))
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
