package dhpe

import (
	"fmt"
	"math"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
	"ranklab/internal/seeded"
)

type matrix = linalg.Matrix64

func wide(m linalg.Matrix) matrix { return linalg.Convert[float64](m) }

// plus returns a + scale·b.
func plus(a matrix, scale float64, b matrix) matrix {
	out := a.Clone()
	linalg.Axpy(scale, b.Data, out.Data)
	return out
}

func times(scale float64, m matrix) matrix { return plus(m, scale-1, m) }

func columnLengths(m matrix) []float64 {
	lengths := linalg.SquaredNorms(linalg.Transpose(m))
	for j, squared := range lengths {
		lengths[j] = math.Sqrt(squared)
	}
	return lengths
}

func complete(tb testing.TB, given algos.Params) algos.Params {
	tb.Helper()
	p, err := algos.Complete(declaredParams(), given)
	toy.Must(tb, err)
	return p
}

// textbook is the solver as the formulas state it, with every matrix written out.
type textbook struct {
	variant
	weights
	meanLength       float64
	y, omega         matrix
	z, b, u, a       matrix
	tagDual, bitDual matrix // E_y and E_z
}

func newPair(t *testing.T, v variant) (*solver, *textbook) {
	s, found, err := v.prepare(t.Context(), toy.Clusters(400, 12, 10), complete(t, algos.Params{"bits": 6, "K": 40, "alpha": 2e-4}), algos.Discard)
	toy.Must(t, err)
	k := &textbook{variant: v, weights: s.weights, meanLength: s.y.meanLength(), z: wide(s.z), omega: denseLaplacian(s.graph)}
	k.y = wide(linalg.GatherSparse(found.text, s.graph.group).Dense())
	k.u = times(1/float64(k.z.Rows), linalg.MulTN(k.z, k.y))
	k.tagDual, k.bitDual = times(0, k.y), times(0, k.z)
	return s, k
}

func denseLaplacian(g *graph) matrix {
	v := wide(g.v.Dense())
	scaled, degrees := v.Clone(), linalg.ColumnMeans(v)
	linalg.EachRow(scaled, func(_ int, row []float64) {
		for e := range row {
			row[e] /= degrees[e] * float64(v.Rows)
		}
	})
	return plus(linalg.Identity[float64](v.Rows), -1, linalg.MulNT(scaled, v))
}

func (k *textbook) loss(errors matrix) float64 {
	if k.frobenius {
		return linalg.SumSquares(errors.Data) / (2 * k.meanLength)
	}
	return sum(columnLengths(errors))
}

func (k *textbook) residual() matrix { return plus(plus(k.y, -1, linalg.Mul(k.z, k.u)), -1, k.a) }

// lagrangian is the augmented Lagrangian, which each step minimises in one variable.
func (k *textbook) lagrangian() float64 {
	value := k.alpha*linalg.Dot(k.z.Data, linalg.Mul(k.omega, k.b).Data) +
		k.mu/2*linalg.SumSquares(plus(plus(k.z, -1, k.b), 1/k.mu, k.bitDual).Data)
	if k.noTags {
		return value
	}
	return value + k.loss(k.a) + k.beta/2*linalg.SumSquares(plus(k.residual(), 1/k.beta, k.tagDual).Data)
}

func (k *textbook) project(t *testing.T, c matrix) matrix {
	if !k.unbalanced {
		c = linalg.Centred(c, linalg.ColumnMeans(c))
	}
	svd, err := linalg.NewSVD(c)
	toy.Must(t, err)
	return times(math.Sqrt(float64(c.Rows)), linalg.MulNT(svd.U, svd.V))
}

// step calls updated after it has set each variable.
func (k *textbook) step(t *testing.T, updated func(variable *matrix)) {
	k.a = plus(plus(k.y, -1, linalg.Mul(k.z, k.u)), 1/k.beta, k.tagDual)
	shares := columnLengths(k.a)
	for j, length := range shares {
		if shares[j] = max(0, 1-1/(k.beta*length)); k.frobenius {
			shares[j] = k.beta / (k.beta + 1/k.meanLength)
		}
	}
	scaleColumns(k.a, shares)
	k.b = k.z
	updated(&k.a)
	r := plus(plus(k.y, -1, k.a), 1/k.beta, k.tagDual)
	k.u = times(1/float64(r.Rows), linalg.MulTN(k.z, r))
	updated(&k.u)
	if k.b = plus(plus(k.z, 1/k.mu, k.bitDual), -k.alpha/k.mu, linalg.Mul(k.omega, k.z)); !k.relaxed {
		linalg.Sign(k.b.Data, k.b.Data)
	}
	updated(&k.b)
	c := plus(plus(k.b, -1/k.mu, k.bitDual), -k.alpha/k.mu, linalg.Mul(k.omega, k.b))
	if !k.noTags {
		c = plus(c, k.beta/k.mu, linalg.MulNT(r, k.u))
	}
	k.z = k.project(t, c)
	updated(&k.z)
	k.tagDual, k.bitDual = plus(k.tagDual, k.beta, k.residual()), plus(k.bitDual, k.mu, plus(k.z, -1, k.b))
	k.mu *= k.rho
}

func eachVariant(t *testing.T, test func(*testing.T, *solver, *textbook)) {
	for _, v := range []variant{{}, {noTags: true}, {relaxed: true}, {unbalanced: true}, {frobenius: true}} {
		t.Run(fmt.Sprintf("%+v", v), func(t *testing.T) {
			s, k := newPair(t, v)
			test(t, s, k)
		})
	}
}

func TestSolverFollowsTheFormulas(t *testing.T) {
	eachVariant(t, func(t *testing.T, s *solver, k *textbook) {
		for range 4 {
			toy.Must(t, s.step(t.Context()))
			k.step(t, func(*matrix) {})
			toy.Same(t, "B", wide(s.b), k.b, 2e-3)
			toy.Same(t, "Z", wide(s.z), k.z, 2e-3)
			toy.Near(t, "‖Z − B‖", s.codeGap, math.Sqrt(linalg.SumSquares(plus(k.z, -1, k.b).Data)), 1e-3)
			if !k.noTags {
				toy.Near(t, "‖Y − ZU − A‖", s.tagResidual, math.Sqrt(linalg.SumSquares(k.residual().Data)), 1e-3)
			}
		}
	})
}

// The solver equals the formulas, so it is enough that no feasible move away from
// one of their steps lowers the Lagrangian.
func TestEachStepMinimisesItsSubproblem(t *testing.T) {
	eachVariant(t, func(t *testing.T, _ *solver, k *textbook) {
		rng := seeded.Rand(1, 0, "moves")
		check := func(variable *matrix) {
			best, least := *variable, k.lagrangian()
			for range 3 {
				move := linalg.Gaussian[float64](best.Rows, best.Cols, rng)
				for _, size := range []float64{1e-5, -1e-5} { // short, so that a slope would outweigh the curvature
					switch *variable = plus(best, size, move); {
					case variable == &k.z:
						k.z = k.project(t, k.z)
					case variable == &k.b && !k.relaxed:
						k.b = best.Clone()
						k.b.Data[rng.IntN(len(k.b.Data))] *= -1
					}
					if value := k.lagrangian(); value < least-1e-8 {
						t.Fatalf("moving a %d×%d variable lowers the Lagrangian by %g", best.Rows, best.Cols, least-value)
					}
				}
			}
			*variable = best
		}
		k.step(t, func(*matrix) {})
		k.step(t, check)
	})
}

func TestObjectiveIsThatOfTheBinaryCodes(t *testing.T) {
	eachVariant(t, func(t *testing.T, s *solver, k *textbook) {
		for number := range 3 {
			it, err := s.iteration(number, 3)
			toy.Must(t, err)
			snapshot, _ := it.Snapshot()
			b := wide(snapshot)
			toy.Near(t, "‖B‖²", linalg.SumSquares(b.Data), float64(len(b.Data)), 0)
			roughness := linalg.Dot(b.Data, linalg.Mul(k.omega, b).Data)
			toy.Near(t, "the graph term", it.Terms[len(it.Terms)-1].Value/k.alpha, roughness, 1e-3)
			want := k.alpha * roughness
			if !k.noTags {
				u, err := linalg.SolveRidge(linalg.ColumnGram(b), 0, linalg.MulTN(b, k.y))
				toy.Must(t, err)
				want += k.loss(plus(k.y, -1, linalg.Mul(b, u)))
			}
			toy.Near(t, "the objective", it.Objective, want, 1e-3)
			toy.Must(t, s.step(t.Context()))
		}
	})
}

func TestProjectionMeetsTheConstraintsAtAnyRank(t *testing.T) {
	const rows, bits = 40, 8
	skewed := toy.Gaussian(rows, bits, 1)
	scaleColumns(skewed, []float32{1e4, 1, 1, 1, 1, 1, 1, 1})
	constant := linalg.New[float32](rows, bits)
	linalg.EachRow(constant, func(_ int, row []float32) { copy(row, skewed.Row(0)) })
	for name, c := range map[string]linalg.Matrix{
		"full": toy.Gaussian(rows, bits, 1), "skewed": skewed, "constant": constant,
		"rank 3": linalg.Mul(toy.Gaussian(rows, 3, 2), toy.Gaussian(3, bits, 3)),
		"zero":   linalg.New[float32](rows, bits), "no spare row": linalg.New[float32](bits+1, bits),
	} {
		for _, balance := range []bool{true, false} {
			t.Run(fmt.Sprint(name, " ", balance), func(t *testing.T) {
				p, z := projector{balance: balance, rng: seeded.Rand(1, 0, "completion")}, c.Clone()
				toy.Must(t, p.project(z, c.Clone()))
				toy.Same(t, "ZᵀZ", linalg.ColumnGram(wide(z)), times(float64(c.Rows), linalg.Identity[float64](bits)), 1e-3)
				if balance {
					toy.Near(t, "‖Zᵀ1‖²", linalg.SumSquares(linalg.ColumnMeans(z)), 0, 1e-9)
				}
				nearest := (&textbook{variant: variant{unbalanced: !balance}}).project(t, wide(c))
				if name != "constant" || !balance { // there the SVD's own completion is not balanced
					toy.Near(t, "tr(ZᵀC)", linalg.Dot(wide(z).Data, wide(c).Data), linalg.Dot(nearest.Data, wide(c).Data), 1e-4)
				}
			})
		}
	}
}

func TestGraphMatchesItsDenseForm(t *testing.T) {
	s, k := newPair(t, variant{})
	for i := range k.omega.Rows {
		toy.Near(t, "a row sum of Ω = I − S", sum(k.omega.Row(i)), 0, 1e-5)
	}
	s.graph.smooth(s.c, s.z, s.byExemplar)
	toy.Same(t, "ΩZ", plus(k.z, -1, wide(s.c)), linalg.Mul(k.omega, k.z), 1e-5)
}

func TestHashFunctionSolvesTheNormalEquations(t *testing.T) {
	s, _ := newPair(t, variant{})
	v := wide(s.graph.v.Dense())
	for _, eta := range []float64{1e-4, 1, 100} {
		got, err := solveHash(t.Context(), s.graph.v, s.codes, float32(eta), 500)
		toy.Must(t, err)
		want, err := linalg.SolveRidge(linalg.ColumnGram(v), eta, linalg.MulTN(v, wide(s.codes)))
		toy.Must(t, err)
		toy.Same(t, "VW", linalg.Mul(v, wide(got)), linalg.Mul(v, want), 2e-3)
	}
}
