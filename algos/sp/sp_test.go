package sp

import (
	"math"
	"slices"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

func TestLargestKeepsExactlyThatMany(t *testing.T) {
	m := toy.Gaussian(20, 30, 1)
	for i := range m.Data {
		m.Data[i] = float32(math.Round(float64(m.Data[i])*300)) / 300 // with ties
	}
	sizes := func(values []float32) (sorted []float32) {
		for _, v := range values {
			sorted = append(sorted, max(v, -v))
		}
		slices.Sort(sorted)
		return sorted
	}
	for n := 1; n <= 600; n += 37 {
		if !slices.Equal(sizes(largest(m, n).Value), sizes(m.Data)[600-n:]) {
			t.Errorf("the %d largest differ from those of a sort", n)
		}
	}
}

// The expected values come from the three steps written out on X itself.
func TestTrainingMatchesThePlainSteps(t *testing.T) {
	const beta, iterations = 2, 3
	for _, size := range [][3]int{{90, 14, 6}, {90, 14, 20}, {20, 40, 6}} {
		set, bits := toy.Clusters(size[0], size[1], 5), size[2]
		m, trace := toy.Fit[model](t, Method(), set, algos.Params{"bits": bits, "beta": beta, "density": 0.25, "iterations": iterations})
		x, w := toy.Centred(set.X), hashing.Hyperplanes(set, bits)
		eigen, err := linalg.EigenTop(linalg.Convert[float64](linalg.ColumnGram(x)), min(bits, x.Cols))
		toy.Must(t, err)
		p, b := linalg.Convert[float32](eigen.Vectors), hashing.Signs(linalg.Mul(x, w))
		for _, it := range trace.Iterations {
			linalg.Axpy(beta, linalg.Mul(x, w).Data, b.Data)
			r, err := linalg.Polar(linalg.MulTN(linalg.Mul(x, p), b))
			toy.Must(t, err)
			dense := linalg.Mul(x, linalg.Mul(p, r))
			w, b = largest(linalg.Mul(p, r), x.Cols*bits/4).Dense(), hashing.Signs(dense)
			toy.Near(t, "quantisation", it.Terms[0].Value, toy.Gap(dense, b), 1e-4)
			toy.Near(t, "sparsity", it.Terms[1].Value, beta*toy.Gap(dense, linalg.Mul(x, w)), 1e-3)
		}
		toy.Same(t, "W", linalg.Transpose(m.WT.Dense()), w, 1e-3)
	}
}
