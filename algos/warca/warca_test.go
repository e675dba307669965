package warca

import (
	"math"
	"math/rand/v2"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

func batchAt(e algos.Matrix, labels []int, size int) (*sampler, algos.Matrix, float64) {
	s, product := newSampler(labels, e.Cols, size, 8, rand.New(rand.NewPCG(1, 1))), algos.NewMatrix(e.Rows, e.Cols)
	return s, product, s.accumulate(product, e)
}

// With E = I, ΓE is Γ, and all distances are √2, so every margin is violated.
func TestGammaIsSymmetricWithZeroRowSums(t *testing.T) {
	_, gamma, loss := batchAt(linalg.Identity[float32](12), toy.Clusters(12, 1, 4).Labels, 30)
	toy.Same(t, "Γᵀ", linalg.Transpose(gamma), gamma, 1e-5)
	toy.Near(t, "squared sums", linalg.SumSquares(linalg.ColumnMeans(gamma)), 0, 1e-8)
	toy.Near(t, "loss", loss, 2*(1+math.Log(8)), 1e-5) // both ends, found at the first of 8 tries
	if linalg.SumSquares(gamma.Data) == 0 {
		t.Error("Γ is zero")
	}
}

func TestGammaIsZeroWhenEveryMarginHolds(t *testing.T) {
	e := algos.Matrix{Rows: 4, Cols: 1, Data: []float32{0, 0.5, 2.1, 2.3}}
	if _, product, loss := batchAt(e, []int{0, 0, 1, 1}, 50); loss != 0 || linalg.SumSquares(product.Data) != 0 {
		t.Errorf("loss %g, ΓE %v", loss, product.Data)
	}
}

// One of four impostors violates, so try t succeeds first with chance ¼·(¾)^(t−1).
func TestWeightsAreThoseOfRepeatedDraws(t *testing.T) {
	s, _, _ := batchAt(algos.Matrix{Rows: 6, Cols: 1, Data: []float32{0, 0.1, 0.5, 10, 20, 30}}, []int{0, 0, 1, 2, 3, 4}, 20000)
	var got, want float64
	for _, triplet := range s.batch {
		got += float64(triplet.weight) / 20000
	}
	for try := 1.0; try <= 8; try++ {
		want += 0.25 * math.Pow(0.75, try-1) * (1 + math.Log(8/try))
	}
	toy.Near(t, "mean weight", got, want, 0.02)
}

func TestSeparableDataReachesFullRank1(t *testing.T) {
	set := toy.Clusters(40, 12, 10)
	noise := toy.Gaussian(40, 12, 1)
	for i := range 40 { // two loud columns hide the identities from the starting point
		linalg.Axpy(1, noise.Row(i)[:2], set.X.Row(i))
	}
	model, trace := toy.Fit[algos.Model](t, Method(), set, algos.Params{"dimensions": 10, "iterations": 300, "batch": 64})
	if first := trace.Iterations[0].Objective; trace.Last() > first/10 {
		t.Errorf("the objective went from %g to %g", first, trace.Last())
	}
	e := toy.Encode(t, model, set.X)
	distances := model.Distance().Between(e, e)
	linalg.AddDiagonal(distances, math.MaxFloat32/2)
	for i, label := range set.Labels {
		if j := linalg.ArgMin(distances.Row(i)); set.Labels[j] != label {
			t.Errorf("row %d is nearest to row %d", i, j)
		}
	}
}
