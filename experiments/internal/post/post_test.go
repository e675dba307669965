package post

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"ranklab/algos"
	"ranklab/internal/linalg"
)

// plain is a model that leaves rows as they are.
type plain struct{ kind algos.DistanceKind }

func (p plain) Distance() algos.Distance { return algos.Distance{Kind: p.kind} }
func (plain) Encode(_ context.Context, rows algos.Rows) (algos.Encoding, error) {
	return algos.Encoding{Vectors: rows.X}, nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func points(values ...float32) algos.Matrix {
	return algos.Matrix{Rows: len(values) / 2, Cols: 2, Data: values}
}

func unitRows(n, cols int, seed uint64) algos.Matrix {
	m := linalg.Gaussian[float32](n, cols, rand.New(rand.NewPCG(seed, 1)))
	linalg.NormalizeRows(m)
	return m
}

func settings(e Entry, given algos.Params) algos.Params { return must(algos.Complete(e.Params, given)) }

func search(queries, gallery algos.Matrix, own ...int) Search {
	return Search{Model: plain{}, Queries: algos.Encoding{Vectors: queries}, Gallery: algos.Encoding{Vectors: gallery}, Own: own}
}

func near[T float32 | float64](t *testing.T, what string, got []T, want ...T) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b T) bool { return math.Abs(float64(a-b)) < 1e-4 }) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// The expected values in this file are worked from the definitions.
func TestWhiteningEvensOutTheVariances(t *testing.T) {
	p := must(fitWhitening(points(2, 0, -2, 0, 0, 1, 0, -1), settings(whiten, nil)))
	y := linalg.Mul(points(2, 1), p.Axes)
	linalg.NormalizeRows(y)
	near(t, "the squares of (2, 1), whitened", []float32{y.Data[0] * y.Data[0], y.Data[1] * y.Data[1]}, 0.5, 0.5)

	for _, c := range []struct {
		rows, cols, kept int
		params           algos.Params
	}{{40, 5, 5, nil}, {6, 30, 5, nil}, {40, 5, 2, algos.Params{"dimensions": 2}}} {
		x := unitRows(c.rows, c.cols, 1)
		p := must(fitWhitening(x, settings(whiten, c.params)))
		covariance := linalg.ColumnGram(linalg.Mul(linalg.Centred(x, p.Mean), p.Axes))
		linalg.Scale(1/float32(c.rows), covariance.Data)
		near(t, "covariance", covariance.Data, linalg.Identity[float32](c.kept).Data...)
	}
	if _, err := fitWhitening(points(0.6, 0.8, 0.6, 0.8, 0.6, 0.8), settings(whiten, nil)); err == nil {
		t.Error("equal rows were whitened")
	}
}

func TestExpansion(t *testing.T) {
	s := search(points(1, 0), points(0.6, 0.8, -1, 0))
	expanded := func(e Entry, s Search, k int) []float32 {
		return must(e.queries(t.Context(), s, settings(e, algos.Params{"k": k}))).Data
	}
	near(t, "aqe", expanded(aqe, s, 1), 0.8944, 0.4472)
	near(t, "alpha-qe", expanded(alphaQE, s, 2), 0.9885, 0.1512)
	near(t, "alpha-qe past the gallery's size", expanded(alphaQE, s, 50), 0.9885, 0.1512)
	near(t, "aqe of no result", expanded(aqe, s, 0), 1, 0)

	all := points(1, 0, 0.6, 0.8, -1, 0)
	near(t, "aqe of a query that is in the gallery", expanded(aqe, search(points(1, 0), all, 0), 1), 0.8944, 0.4472)
	near(t, "aqe beside a zero row", expanded(aqe, search(points(1, 0), points(0, 0, 0.28, 0.96)), 1), 0.8, 0.6)
	near(t, "dba", must(dba.gallery(t.Context(), all, settings(dba, algos.Params{"k": 2}))).Row(0), 0.9558, 0.2941)
	near(t, "dba of the row alone", must(dba.gallery(t.Context(), all, settings(dba, algos.Params{"k": 1}))).Data, all.Data...)
}

func TestDiffusionAlongAChain(t *testing.T) {
	// The ends are at right angles to each other, so only the middle row joins them.
	graph := must(mutualGraph(t.Context(), points(1, 0, math.Sqrt2/2, math.Sqrt2/2, 0, 1), 3, 3))
	near(t, "f", solve(graph, 0.5, []float64{1, 0, 0}, 20), 7.0/6, math.Sqrt2/3, 1.0/6)
	near(t, "f from nowhere", solve(graph, 0.5, []float64{0, 0, 0}, 20), 0, 0, 0)
}

func TestRowsThatDiffusionDoesNotReachKeepTheirOrder(t *testing.T) {
	s := search(unitRows(3, 6, 1), unitRows(30, 6, 2))
	order := func(c Chain) (orders [][]int) {
		distances := algos.NewMatrix(3, 30)
		must(c.Compare(t.Context(), s))(0, distances)
		for i := range distances.Rows {
			orders = append(orders, linalg.Counting(0, 30))
			slices.SortStableFunc(orders[i], func(a, b int) int { return cmp.Compare(distances.At(i, a), distances.At(i, b)) })
		}
		return orders
	}
	with := func(alpha float64) Chain {
		return Chain{Steps: "diffusion", Values: must(algos.Complete(Params(diffusion), algos.Params{"diffusion.alpha": alpha, "diffusion.kq": 2}))}
	}
	if plain := order(Chain{}); !slices.EqualFunc(order(with(0)), plain, slices.Equal) || slices.EqualFunc(order(with(0.99)), plain, slices.Equal) {
		t.Error("diffusion must change the ranking at α = 0.99, and not at α = 0")
	}
}

func TestMistakenChains(t *testing.T) {
	for text, want := range map[string]string{
		"aqe+whiten": "write whiten+aqe", "aqe+alpha-qe": "choose one", "dba+dba": "choose one", "difusion": `did you mean "diffusion"`,
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
	for _, kind := range []algos.DistanceKind{algos.Hamming, algos.Quadratic, algos.Own} {
		if _, err := (Chain{Steps: "aqe"}).Fit(plain{kind}, nil); err == nil {
			t.Errorf("aqe would replace a %s distance by the cosine", kind)
		}
	}
}
