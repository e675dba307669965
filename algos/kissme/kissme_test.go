package kissme

import (
	"math"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/span"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

// With Σ_S = I and Σ_D = diag(4, 4, ½), M is diag(1 − ¼, 1 − ¼, 1 − 2) before clipping.
func TestMetricOfKnownCovariances(t *testing.T) {
	diagonal := func(a, b, c float32) algos.Matrix {
		return algos.Matrix{Rows: 3, Cols: 3, Data: []float32{a, 0, 0, 0, b, 0, 0, 0, c}}
	}
	fit := func(clip bool) (algos.Matrix, algos.Matrix) {
		model, err := newModel(span.Map{W: diagonal(1, 1, 1)}, linalg.Identity[float64](3), linalg.Convert[float64](diagonal(4, 4, 0.5)), clip)
		toy.Must(t, err)
		return model.Map.W, model.Metric.M
	}
	l, _ := fit(true)
	toy.Same(t, "clipped", linalg.RowGram(l), diagonal(0.75, 0.75, 0), 1e-5)
	_, m := fit(false)
	toy.Same(t, "unclipped", m, diagonal(0.75, 0.75, -1), 1e-4)
}

func TestDrawnPairsEstimateAllPairs(t *testing.T) {
	set := toy.Clusters(300, 4, 100)
	x := linalg.Convert[float64](set.X)
	_, drawn := covariances(x, set, 50)
	_, all := covariances(x, set, 10000)
	toy.Same(t, "Σ_D", drawn, all, 0.03)
}

func TestThreePairsWithAConstantColumn(t *testing.T) {
	set, probes := toy.Clusters(6, 10, 3), toy.Gaussian(8, 10, 1)
	for i := range 6 {
		set.X.Set(i, 4, 7)
	}
	model, _ := toy.Fit[algos.Model](t, Method(), set, nil)
	distances := model.Distance().Between(toy.Encode(t, model, probes), toy.Encode(t, model, set.X))
	for _, d := range distances.Data {
		if !(d > 0 && d < math.MaxFloat32) {
			t.Fatalf("a distance is %g", d)
		}
	}
}
