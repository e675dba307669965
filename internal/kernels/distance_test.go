package kernels_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"ranklab/internal/kernels"
	"ranklab/internal/kernels/kerneltest"
)

func TestCosineDistances(t *testing.T) {
	kerneltest.EachSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 1))
		for n := range 70 {
			inverses, dots := integers[float32](rng, n), integers[float32](rng, n)
			want := make([]float32, n)
			for j := range want {
				want[j] = max(0, 1-dots[j]*inverses[j]/4)
			}
			if kernels.CosineDistances(0.25, inverses, dots); !slices.Equal(dots, want) {
				t.Fatalf("got %v, want %v", dots, want)
			}
		}
	})
}

func TestTableSums(t *testing.T) {
	const rows, stride, lanes = 37, 3, kernels.TableLanes
	rng, tables, codes := rand.New(rand.NewPCG(1, 1)), new(kernels.WordTables), make([]uint64, rows*stride)
	for b := range tables {
		for value := range tables[b] {
			copy(tables[b][value][:], integers[float32](rng, lanes))
		}
	}
	for i := range codes {
		codes[i] = rng.Uint64()
	}
	before := integers[float32](rng, rows*lanes)
	want := slices.Clone(before)
	for at := range want {
		for b := range tables {
			want[at] += tables[b][byte(codes[2+at/lanes*stride]>>(8*b))][at%lanes]
		}
	}
	kerneltest.EachSet(t, func(t *testing.T) {
		got := slices.Clone(before)
		if kernels.TableSums(codes[2:], stride, tables, lanes, got); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestDecayRoundsAsTheLibraryDoes(t *testing.T) {
	kerneltest.EachSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 1))
		for n := range 500 {
			x, norms, scale := make([]float32, n), make([]float32, n), math.Pow(10, float64(n%7-3))
			for j := range x {
				x[j], norms[j] = float32(rng.NormFloat64()), rng.Float32()
			}
			copy(x, []float32{float32(math.Inf(-1)), float32(math.NaN()), -math.MaxFloat32, float32(math.Inf(1))})
			got := slices.Clone(x)
			kernels.Decay(scale, 0.5, norms, got)
			for j, twiceDot := range x {
				if want := float32(math.Exp(scale * float64(min(0, twiceDot-0.5-norms[j])))); got[j] != want && !math.IsNaN(float64(want)) || math.IsNaN(float64(got[j])) != (j == 1) {
					t.Fatalf("%v at the scale %v gives %v, want %v", twiceDot-0.5-norms[j], scale, got[j], want)
				}
			}
		}
	})
}
