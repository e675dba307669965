package anchors

import (
	"math"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

// Rows at 0, 1 and 3 have their second anchor 2, 1 and 3 away, so σ² = 4. Nothing
// is near the anchor at 50.
func TestWorkedGraph(t *testing.T) {
	column := func(values ...float32) linalg.Matrix { return linalg.Matrix{Rows: len(values), Cols: 1, Data: values} }
	g, err := NewGraph(t.Context(), column(0, 1, 3), column(0, 50, 2), 2)
	toy.Must(t, err)
	first, last := float32(1/(1+math.Exp(-4.0/4))), float32(1/(1+math.Exp(-8.0/4)))
	toy.Same(t, "Z", g.Z.Dense(), linalg.Matrix{Rows: 3, Cols: 2, Data: []float32{first, 1 - first, 0.5, 0.5, 1 - last, last}}, 1e-6)
}

func TestGraphHasUnitRowSums(t *testing.T) {
	set := toy.Clusters(90, 8, 4)
	g, err := Fit(t.Context(), set, Settings{Anchors: 15, Nearest: 3, Passes: 5}, algos.Discard)
	toy.Must(t, err)
	a := g.Smooth(linalg.Identity[float32](90))
	toy.Same(t, "A against its transpose", a, linalg.Transpose(a), 1e-6)
	for _, mean := range linalg.ColumnMeans(a) {
		toy.Near(t, "a sum of A", 90*float64(mean), 1, 1e-5)
	}
	toy.Near(t, "the reduced trace", linalg.Trace(g.Reduced()), linalg.Trace(a), 1e-5)
	far, err := g.Apply(t.Context(), linalg.Matrix{Rows: 1, Cols: 8, Data: []float32{0: 1e4, 7: 0}})
	toy.Must(t, err)
	toy.Near(t, "the weights of a far row", float64(far.Value[0]+far.Value[1]+far.Value[2]), 1, 1e-6)
}
