package agh

import (
	"math"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/anchors"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

func connected() algos.Training { return algos.Training{Rows: algos.Rows{X: toy.Gaussian(300, 5, 1)}} }

func TestEmbeddingIsWhiteAndBalanced(t *testing.T) {
	set := connected()
	hash, _ := toy.Fit[anchors.Hash](t, Method(), set, algos.Params{"bits": 10, "anchors": 40})
	y, err := hash.Project(t.Context(), set.X)
	toy.Must(t, err)
	for _, mean := range linalg.ColumnMeans(y) {
		toy.Near(t, "a column's mean", float64(mean), 0, 1e-4)
	}
	linalg.Scale(float32(1/math.Sqrt(300)), y.Data)
	toy.Orthonormal(t, "Y/√N", y)
}

// The second layer's values are y − b₊ where y > 0 and b₋ − y elsewhere. They must
// sum to zero, and no other thresholds that do so may be smoother on the graph.
func TestSecondLayerIsBalancedAndSmoothest(t *testing.T) {
	set := connected()
	m, _ := toy.Fit[twoLayers](t, Method(), set, algos.Params{"bits": 6, "layers": 2, "anchors": 40})
	graph, err := anchors.NewGraph(t.Context(), set.X, m.First.Map.Anchors, 2)
	toy.Must(t, err)
	y, codes := linalg.Transpose(linalg.SparseMul(graph.Z, m.First.W)), toy.Encode(t, m, set.X).Codes
	for k := range y.Rows {
		second := func(shift float32) (values linalg.Matrix, roughness float64) {
			values = linalg.New[float32](y.Cols, 1)
			for i, v := range y.Row(k) {
				if values.Data[i] = m.Below[k] - v; v > 0 {
					values.Data[i] = v - m.Above[k] - shift // a common shift is free on the graph
				}
			}
			return values, linalg.SumSquares(values.Data) - linalg.Dot64(values.Data, graph.Smooth(values).Data)
		}
		values, least := second(0)
		toy.Near(t, "the mean", float64(linalg.ColumnMeans(values)[0]), 0, 1e-4)
		for _, shift := range []float32{-0.05, 0.05} {
			if _, roughness := second(shift); roughness <= least {
				t.Errorf("a shift of %g is smoother", shift)
			}
		}
		for i, v := range values.Data {
			if codes.Bit(i, y.Rows+k) != (v > 0) {
				t.Fatalf("row %d has the wrong second bit", i)
			}
		}
	}
}
