package kernels_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"ranklab/internal/kernels"
	"ranklab/internal/kernels/kerneltest"
)

// integers returns small whole numbers, on which arithmetic is exact in any order.
func integers[T kernels.Float](rng *rand.Rand, n int) []T {
	x := make([]T, n)
	for i := range x {
		x[i] = T(rng.IntN(41) - 20)
	}
	return x
}

func checkVectors[T kernels.Float](t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for n := range 140 {
		x, y, z := integers[T](rng, n), integers[T](rng, n), integers[T](rng, n+3)
		check := func(name string, apply func(z []T), entry func(i int) T) {
			got, want := slices.Clone(z), slices.Clone(z)
			apply(got[:n])
			for i := range n {
				want[i] = entry(i)
			}
			if !slices.Equal(got, want) {
				t.Fatalf("%s of %d: got %v, want %v", name, n, got, want)
			}
		}
		check("Axpy", func(z []T) { kernels.Axpy(3, x, z) }, func(i int) T { return 3*x[i] + z[i] })
		check("Scale", func(z []T) { kernels.Scale(3, z) }, func(i int) T { return 3 * z[i] })
		check("Axpby", func(z []T) { kernels.Axpby(3, x, -2, z) }, func(i int) T { return 3*x[i] - 2*z[i] })
		check("MulElements", func(z []T) { kernels.MulElements(x, z) }, func(i int) T { return x[i] * z[i] })
		check("AddProducts", func(z []T) { kernels.AddProducts(x, y, z) }, func(i int) T { return x[i]*y[i] + z[i] })
		check("Sign", func(z []T) { kernels.Sign(z, z) }, func(i int) T { return T(math.Copysign(1, float64(z[i])-0.5)) })
		var dot T
		for i := range x {
			dot += x[i] * y[i]
		}
		if got := kernels.Dot(x, y); got != dot {
			t.Fatalf("Dot of %d is %v, want %v", n, got, dot)
		}
		if n > 0 && kernels.ArgMin(x) != slices.Index(x, slices.Min(x)) {
			t.Fatalf("ArgMin(%v) = %d", x, kernels.ArgMin(x))
		}
	}
}

func TestVectorKernels(t *testing.T) {
	kerneltest.EachSet(t, checkVectors[float32])
	kerneltest.EachSet(t, checkVectors[float64])
}

func TestArgMinPassesOverNaN(t *testing.T) {
	kerneltest.EachSet(t, func(t *testing.T) {
		for at := range 21 {
			x := make([]float32, 21)
			x[(at+5)%21], x[at] = -1, float32(math.NaN())
			want := (at + 5) % 21
			if at == 0 { // nothing is less than a NaN in first place
				want = 0
			}
			if got := kernels.ArgMin(x); got != want {
				t.Errorf("with NaN at %d: got %d, want %d", at, got, want)
			}
		}
	})
}

func TestCombineRows(t *testing.T) {
	kerneltest.EachSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(2, 2))
		for n := range 140 {
			index := []int32{4, 0, 2, 4}[:n%5]
			b, weight, got, want := integers[float32](rng, 5*n), integers[float32](rng, 4), integers[float32](rng, n), make([]float32, n)
			for k, i := range index {
				for j := range want {
					want[j] += weight[k] * b[int(i)*n+j]
				}
			}
			if kernels.CombineRows(index, weight, b, 5, got); !slices.Equal(got, want) {
				t.Fatalf("width %d: got %v, want %v", n, got, want)
			}
		}
	})
}

func TestShortSlicesPanic(t *testing.T) {
	long, short := make([]float32, 64), make([]float32, 63, 64)
	kerneltest.EachSet(t, func(t *testing.T) {
		for name, call := range map[string]func(){
			"Dot":         func() { kernels.Dot(long, short) },
			"Axpy":        func() { kernels.Axpy(1, long, short) },
			"Transpose":   func() { kernels.Transpose(8, 8, long, 8, short, 8) },
			"Tile":        func() { kernels.Tile(4, 16, 1, 1, long, 1, long, 16, 0, short, 16, &long[0], 0) },
			"CombineRows": func() { kernels.CombineRows([]int32{1}, long, long, 1, long) },
		} {
			t.Run(name, func(t *testing.T) {
				defer func() {
					if recover() == nil {
						t.Error("no panic")
					}
				}()
				call()
			})
		}
	})
}
