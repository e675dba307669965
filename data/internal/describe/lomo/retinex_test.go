package lomo

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"ranklab/data/internal/describe/raster"
)

// recursed filters one signal as the definition reads, a sample at a time.
func recursed(x []float64, sigma float64) []float64 {
	w, n := newRecursiveGaussian(sigma), len(x)
	f, g := map[int]float64{-1: x[0], -2: x[0], -3: x[0]}, make([]float64, n+3)
	for i := range n {
		f[i] = w.gain*x[i] + w.a1*f[i-1] + w.a2*f[i-2] + w.a3*f[i-3]
	}
	g[n], g[n+1], g[n+2] = f[n-1], f[n-1], f[n-1]
	for i := n - 1; i >= 0; i-- {
		g[i] = w.gain*f[i-3] + w.a1*g[i+1] + w.a2*g[i+2] + w.a3*g[i+3]
	}
	return g[:n]
}

func (p plane) recursedAndTurned(sigma float64) plane {
	var rows plane
	for _, row := range p {
		rows = append(rows, recursed(row, sigma))
	}
	return newPlane(len(p[0]), len(p), func(y, x int) float64 { return rows[x][y] })
}

func TestTheRecursiveFilterIsAGaussianThreeSamplesLate(t *testing.T) {
	const n, sigma = 201, 5.0
	x := make([]float32, n)
	x[n/2] = 1
	newRecursiveGaussian(sigma).filter(x, x, 1, make([]float64, n+3))
	for i, got := range x {
		z := float64(i-n/2-3) / sigma
		if want := math.Exp(-z*z/2) / (sigma * math.Sqrt(2*math.Pi)); math.Abs(float64(got)-want) > 0.004 { // a twentieth of the peak
			t.Fatalf("sample %d is %v, want %v", i, got, want)
		}
	}
}

func TestRetinexMatchesItsDefinition(t *testing.T) {
	size := raster.Size{H: 45, W: 22}
	pixels, m := person(size), make([]float64, 3*size.Area())
	light := func(pixel, c int) float64 { return float64(pixels[4*pixel+c]) + 10 }
	for c := range 3 {
		for _, sigma := range []float64{5, 20} {
			blur := newPlane(size.H, size.W, func(y, x int) float64 { return light(y*size.W+x, c) }).recursedAndTurned(sigma).recursedAndTurned(sigma)
			for i := range size.Area() {
				m[3*i+c] += math.Log1p(light(i, c) / blur[i/size.W][i%size.W])
			}
		}
	}
	sorted, got := slices.Sorted(slices.Values(m)), newRetinex(size).correct(pixels)
	low, high := sorted[len(m)/40], sorted[len(m)-1-len(m)/40]
	for i, v := range m {
		pixel, c := i/3, i%3
		level := min(max(255*(v-low)/(high-low)-10, 0), 255) * math.Log2(1+3*light(pixel, c)/(light(pixel, 0)+light(pixel, 1)+light(pixel, 2)))
		want := max(light(pixel, c)-10, min(level, 255))
		if gap := want - float64(got[4*pixel+c]); gap < -0.001 || gap > 1.001 {
			t.Fatalf("value %d is %d, want the floor of %v", i, got[4*pixel+c], want)
		}
	}
}

func TestNthAgreesWithSorting(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		values := make([]float32, 1+rng.IntN(40))
		for i := range values {
			values[i] = float32(rng.IntN(12))
		}
		n := rng.IntN(len(values))
		if want, got := slices.Sorted(slices.Values(values))[n], nth(values, n); got != want {
			t.Fatalf("place %d of %v: %v", n, values, got)
		}
	}
}
