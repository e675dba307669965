package lsh

import (
	"math"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
)

// differing returns the share of 4096 bits on which two unit vectors at that
// angle differ. Its standard error is at most 0.5/64.
func differing(t *testing.T, angle float64, params algos.Params) float64 {
	c, s := float32(math.Cos(angle)), float32(math.Sin(angle))
	x := algos.Matrix{Rows: 4, Cols: 2, Data: []float32{1, 0, c, s, -1, 0, -c, -s}}
	model, _ := toy.Fit[algos.Model](t, Method(), algos.Training{Rows: algos.Rows{X: x}}, params)
	codes := toy.Encode(t, model, x)
	return float64(model.Distance().Between(codes, codes).At(0, 1)) / 4096
}

func TestDifferingBitsMeasureTheAngle(t *testing.T) {
	for _, angle := range []float64{0.3, 1, 2.5} {
		toy.Near(t, "share of bits", differing(t, angle, algos.Params{"bits": 4096}), angle/math.Pi, 0.03)
	}
}

// Given w and b, the threshold separates two points with probability
// |cos(wx + b) − cos(wy + b)|/2, whose mean over b is (2/π)|sin(w(x − y)/2)|.
func TestGaussianKernelBitsMeasureTheDistance(t *testing.T) {
	for _, angle := range []float64{0.3, 1, 2.5} {
		deviation, want := 2*math.Sin(angle/2)*math.Sqrt(3), 0.0
		for z := -6.0; z < 6; z += 0.01 {
			want += 0.01 * math.Exp(-z*z/2) / math.Sqrt(2*math.Pi) * 2 / math.Pi * math.Abs(math.Sin(z*deviation/2))
		}
		toy.Near(t, "share of bits", differing(t, angle, algos.Params{"bits": 4096, "kernel": "gaussian", "gamma": 3}), want, 0.03)
	}
}
