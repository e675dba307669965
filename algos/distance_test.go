package algos

import (
	"math"
	"testing"
)

// The distances are worked by hand for a = (1, 2) against b = (3, −1) and zero.
func TestDistances(t *testing.T) {
	matrix := func(rows int, values ...float32) Matrix { return Matrix{Rows: rows, Cols: 2, Data: values} }
	a, b := matrix(1, 1, 2), matrix(2, 3, -1, 0, 0)
	m, bilinear := matrix(2, 2, 1, 1, 1), matrix(2, -1, 0, 0, 3)
	for _, c := range []struct {
		distance Distance
		want     [2]float64
	}{
		{Distance{Kind: Euclidean}, [2]float64{13, 5}},
		{Distance{Kind: Cosine}, [2]float64{1 - 1/math.Sqrt(50), 1}},
		{Distance{Kind: Hamming}, [2]float64{1, 2}},
		{Distance{Kind: Quadratic, M: m}, [2]float64{5, 10}},
		{Distance{Kind: Quadratic, B: bilinear}, [2]float64{-18, 0}},
		{Distance{Kind: Quadratic, M: m, B: bilinear}, [2]float64{-13, 10}},
	} {
		got := c.distance.Between(Encoding{Pack(a), a}, Encoding{Pack(b), b}).Data
		if math.Abs(float64(got[0])-c.want[0]) > 1e-5 || math.Abs(float64(got[1])-c.want[1]) > 1e-5 {
			t.Errorf("%+v: got %v, want %v", c.distance, got, c.want)
		}
	}
}
