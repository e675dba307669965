package rerank

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

// byDefinition re-ranks with whole matrices, from the distances among all samples.
func byDefinition(distances algos.Matrix, queries, k1, k2 int, lambda float32) algos.Matrix {
	n := distances.Rows
	order, rank := make([][]int, n), linalg.New[float64](n, n)
	for i := range n {
		row := distances.Row(i)
		low, high := slices.Min(row), slices.Max(row)
		for j := range n {
			if j != i {
				order[i] = append(order[i], j)
			}
		}
		slices.SortStableFunc(order[i], func(a, b int) int { return cmp.Compare(row[a], row[b]) })
		order[i] = slices.Insert(order[i], 0, i)
		for place, j := range order[i] {
			rank.Set(i, j, float64(place))
			row[j] = (row[j] - low) / (high - low)
		}
	}
	mutual := func(i, j int, k float64) bool { return rank.At(i, j) <= k && rank.At(j, i) <= k }
	v, averaged, half := algos.NewMatrix(n, n), algos.NewMatrix(n, n), math.Round(float64(k1)/2)
	for i := range n {
		add := func(j int) { v.Set(i, j, float32(math.Exp(-float64(distances.At(i, j))))) }
		for j := range n {
			if !mutual(i, j, float64(k1)) {
				continue
			}
			add(j)
			q := slices.DeleteFunc(slices.Clone(order[j]), func(l int) bool { return !mutual(j, l, half) })
			if inside := slices.DeleteFunc(slices.Clone(q), func(l int) bool { return !mutual(i, l, float64(k1)) }); 3*len(inside) > 2*len(q) {
				for _, l := range q {
					add(l)
				}
			}
		}
		linalg.Scale(1/linalg.Dot(v.Row(i), slices.Repeat([]float32{1}, n)), v.Row(i))
	}
	for i := range n {
		for _, j := range order[i][:k2] {
			linalg.Axpy(1/float32(k2), v.Row(j), averaged.Row(i))
		}
	}
	out := algos.NewMatrix(queries, n-queries)
	for at := range out.Data {
		i, j := at/out.Cols, queries+at%out.Cols
		var s float32
		for l := range n {
			s += min(averaged.At(i, l), averaged.At(j, l))
		}
		out.Data[at] = (1-lambda)*(1-s/(2-s)) + lambda*distances.At(i, j)
	}
	return out
}

func TestScorerFollowsTheDefinition(t *testing.T) {
	x := toy.Clusters(200, 12, 15).X
	negative := algos.NewMatrix(12, 12)
	linalg.AddDiagonal(negative, -1)
	for _, d := range []algos.Distance{{Kind: algos.Euclidean}, {Kind: algos.Hamming}, {Kind: algos.Quadratic, B: negative}} {
		encode := func(m algos.Matrix) algos.Encoding {
			if d.Kind == algos.Hamming {
				return algos.Encoding{Codes: algos.Pack(m)}
			}
			return algos.Encoding{Vectors: m}
		}
		for _, c := range []struct {
			k1, k2 int
			lambda float32
		}{{20, 6, 0.3}, {5, 9, 0}, {1, 1, 1}} {
			score, err := Scorer(t.Context(), d, encode(x.Slice(0, 60)), encode(x.Slice(60, 200)), c.k1, c.k2, float64(c.lambda))
			toy.Must(t, err)
			got := algos.NewMatrix(60, 140)
			score(0, got.Slice(0, 25))
			score(25, got.Slice(25, 60))
			toy.Same(t, string(d.Kind), got, byDefinition(d.Between(encode(x), encode(x)), 60, c.k1, c.k2, c.lambda), 1e-4)
		}
	}
}

func TestJaccardDistanceIsSymmetricAndBounded(t *testing.T) {
	x, d := toy.Clusters(80, 10, 8).X, algos.Distance{Kind: algos.Euclidean}
	a, b := algos.Encoding{Vectors: x.Slice(0, 30)}, algos.Encoding{Vectors: x.Slice(30, 80)}
	jaccard := func(q, g algos.Encoding) algos.Matrix {
		score, err := Scorer(t.Context(), d, q, g, 10, 3, 0)
		toy.Must(t, err)
		out := algos.NewMatrix(q.Len(), g.Len())
		score(0, out)
		return out
	}
	forward := jaccard(a, b)
	toy.Same(t, "swapped", linalg.Transpose(jaccard(b, a)), forward, 1e-5)
	if low, high := slices.Min(forward.Data), slices.Max(forward.Data); low < 0 || high > 1 || low == high {
		t.Errorf("distances run from %g to %g", low, high)
	}
}

func TestRefusals(t *testing.T) {
	e, d := algos.Encoding{Vectors: toy.Gaussian(10, 3, 1)}, algos.Distance{Kind: algos.Euclidean}
	_, err := Scorer(t.Context(), d, e, e, 20, 6, 0.3)
	if limit, ok := errors.AsType[*algos.LimitError](err); !ok || limit.Limit != 19 {
		t.Errorf("k1 = n gave %v", err)
	}
	if _, err := Scorer(t.Context(), d, e, e, 5, 2, math.NaN()); err == nil {
		t.Error("lambda = NaN was accepted")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Scorer(ctx, d, e, e, 5, 2, 0.3); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelling gave %v", err)
	}
}
