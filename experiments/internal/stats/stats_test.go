package stats

import (
	"math"
	"testing"
)

func sines(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = math.Sin(float64(i+1))/100 + 0.003
	}
	return values
}

// The expected numbers are SciPy 1.18's: permutation_test with
// permutation_type="samples" and n_resamples=inf, and ttest_1samp's
// confidence_interval. The last p is from counting all 2²² patterns in NumPy.
func TestAgainstSciPy(t *testing.T) {
	for _, c := range []struct {
		differences             []float64
		p, tolerance, low, high float64
	}{
		{[]float64{.02, .01, .03, .015, .005}, 0.0625, 0, 0.004058058059500099, 0.0279419419404999},
		{[]float64{.031, -.012, .022, .009, .04, -.003, .018, .027, 0, .012}, 0.03125, 0, 0.0027124312374461456, 0.02608756876255386},
		{[]float64{.1, -.1, .2, .1, -.2, .3, .1}, 0.40625, 0, -0.08619623799935583, 0.22905338085649868}, // sums tie but for rounding
		{sines(20), 0.04752349853515625, 0, 6.204996702155593e-05, 0.0069361719173982265},
		{sines(22), 0.022402286529541016, 0.0015, 0.0006436932357840662, 0.007016330594820874}, // sampled: three standard errors
	} {
		if p := SignFlip(c.differences); math.Abs(p-c.p) > c.tolerance || p != SignFlip(c.differences) {
			t.Errorf("%d pairs: p = %v, want %v, and the same each time", len(c.differences), p, c.p)
		}
		if low, high := Interval(c.differences, 0.95); math.Abs(low-c.low) > 1e-10 || math.Abs(high-c.high) > 1e-10 {
			t.Errorf("%d pairs: interval %v to %v, want %v to %v", len(c.differences), low, high, c.low, c.high)
		}
	}
}

func TestLeastPIsReachedByASweepOfWins(t *testing.T) {
	for _, n := range []int{1, 2, 5, 6, 70} {
		wins := make([]float64, n)
		if p := SignFlip(wins); p != 1 {
			t.Errorf("%d ties give p = %v", n, p)
		}
		for i := range wins {
			wins[i] = float64(i + 1)
		}
		if p := SignFlip(wins); p != LeastP(n) {
			t.Errorf("%d wins give p = %v, and LeastP says %v", n, p, LeastP(n))
		}
	}
}

// By hand: the sorted values are multiplied by 5, 4, 3, 2, 1, and never fall.
func TestHolm(t *testing.T) {
	want := []float64{0.04, 0.09, 0.09, 0.025, 0.9}
	for i, p := range Holm([]float64{0.01, 0.04, 0.03, 0.005, 0.9}) {
		if math.Abs(p-want[i]) > 1e-12 {
			t.Errorf("entry %d is %v, want %v", i, p, want[i])
		}
	}
}
