package sh

import (
	"math"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/toy"
)

// The box [0, 4] × [0, 1.5] gives one and two half-waves along its long axis, then one
// along its short axis. An axis may point either way, which flips its odd waves alone.
func TestBitsAreTheSlowestCosines(t *testing.T) {
	corners := algos.Matrix{Rows: 4, Cols: 2, Data: []float32{0, 0, 4, 0, 0, 1.5, 4, 1.5}}
	model, _ := toy.Fit[hashing.Fourier](t, Method(), algos.Training{Rows: algos.Rows{X: corners}}, algos.Params{"bits": 3})
	got, err := model.Project(t.Context(), algos.Matrix{Rows: 2, Cols: 2, Data: []float32{0.5, 1.2, 0, 0}})
	toy.Must(t, err)
	for bit, want := range []float64{math.Cos(math.Pi / 8), math.Cos(math.Pi / 4), math.Cos(0.8 * math.Pi)} { // the bits 1, 1, 0
		toy.Near(t, "a cosine, against that at the origin", float64(got.At(0, bit)*got.At(1, bit)), want, 1e-5)
	}
}
