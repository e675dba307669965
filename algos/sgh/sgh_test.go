package sgh

import (
	"math"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/gaussian"
	"ranklab/algos/internal/pca"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

// similarities returns S in full.
func similarities(t *testing.T, x linalg.Matrix) linalg.Matrix {
	data := pca.Centred{X: x, Mean: linalg.ColumnMeans(x)}
	s, err := newSimilarity(data, linalg.SquaredNorms(toy.Centred(x)), 2).between(t.Context(), linalg.Identity[float32](x.Rows))
	toy.Must(t, err)
	return linalg.Convert[float32](s)
}

// The factored form is exact for equal and for opposite rows of the longest length.
func TestSimilarityIsExactAtItsEnds(t *testing.T) {
	opposite := float32(2*math.Exp(-4.0/2) - 1)
	toy.Same(t, "S", similarities(t, linalg.Matrix{Rows: 2, Cols: 2, Data: []float32{3, 4, -3, -4}}),
		linalg.Matrix{Rows: 2, Cols: 2, Data: []float32{1, opposite, opposite, 1}}, 1e-6)
}

func TestObjectiveIsThatOfTheEncodedRows(t *testing.T) {
	const n, bits = 120, 10
	set := toy.Clusters(n, 12, 5)
	m, trace := toy.Fit[gaussian.Hash](t, Method(), set, algos.Params{"bits": bits, "bases": 30})
	for _, mean := range linalg.ColumnMeans(m.Kernel.Apply(linalg.SquaredDistances(toy.Centred(set.X), m.Kernel.Bases))) {
		toy.Near(t, "a kernel feature's mean", float64(mean), 0, 1e-6)
	}
	s := similarities(t, set.X)
	linalg.Scale(bits, s.Data)
	gap := toy.Gap(s, linalg.RowGram(toy.Encode(t, m, set.X).Codes.Signs()))
	toy.Near(t, "the objective", trace.Last(), (gap-linalg.SumSquares(s.Data))/(n*n*bits*bits), 1e-4)
	if trace.Last() >= min(0, trace.Iterations[0].Objective) {
		t.Errorf("the objective went from %g to %g", trace.Iterations[0].Objective, trace.Last())
	}
}
