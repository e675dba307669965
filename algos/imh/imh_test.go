package imh

import (
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

// The expected cost is that of the objective with W solved for, and the graph found
// by brute force.
func TestCostMatchesTheObjective(t *testing.T) {
	set, with := toy.Clusters(40, 9, 4), settings{beta: 0.5, lambda: 2, neighbours: 3}
	s, err := newSample(t.Context(), set, 40)
	toy.Must(t, err)
	c, f, x := linalg.New[float64](40, 40), toy.Gaussian(40, 1, 1), toy.Centred(set.X)
	toy.Must(t, s.image.addCost(t.Context(), c, with))
	w, err := linalg.SolveRidge(linalg.ColumnGram(x), with.beta, linalg.MulTN(x, f))
	toy.Must(t, err)
	want := toy.Gap(linalg.Mul(x, w), f) + with.beta*linalg.SumSquares(w.Data)
	for i, distances := 0, linalg.SquaredDistances(x, x); i < 40; i++ {
		distances.Set(i, i, 1e9)
		for range with.neighbours {
			j := linalg.ArgMin(distances.Row(i))
			distances.Set(i, j, 1e9)
			want += with.lambda / 2 * toy.Gap(f.Slice(i, i+1), f.Slice(j, j+1))
		}
	}
	exact := linalg.Convert[float64](f)
	toy.Near(t, "fᵀCf", linalg.Dot(exact.Data, linalg.Mul(c, exact).Data), want, 1e-5)
	toy.Same(t, "C against its transpose", c, linalg.Transpose(c), 1e-12)

	smooth, err := s.smoothest(t.Context(), with, 6)
	toy.Must(t, err)
	toy.Orthonormal(t, "F", smooth)
	toy.Same(t, "F against its centred form", smooth, toy.Centred(smooth), 1e-5)
}

func TestBitsHalveTheSample(t *testing.T) {
	set := toy.Clusters(120, 12, 5)
	model, _ := toy.Fit[hashing.Learned](t, Method(), set, algos.Params{"bits": 8, "samples": 70})
	text, err := model.EncodeText(t.Context(), linalg.GatherSparse(set.Tags, model.Rows))
	toy.Must(t, err)
	for _, mean := range linalg.ColumnMeans(text.Codes.Signs()) {
		toy.Near(t, "a text bit's mean", float64(mean), 0, 0.15) // equal texts tie at the median
	}
	for _, codes := range []algos.Codes{model.Codes, toy.Encode(t, model, linalg.Gather(set.X, model.Rows)).Codes} {
		for _, mean := range linalg.ColumnMeans(codes.Signs()) {
			toy.Near(t, "a bit's mean", float64(mean), 0, 1e-6)
		}
	}
}
