package kernels

import (
	"errors"
	"maps"
	"math"
	"slices"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/pairs"
	"ranklab/algos/internal/toy"
	"ranklab/internal/kernels/kerneltest"
	"ranklab/internal/linalg"
	"ranklab/internal/stages"
)

// histograms returns a set whose negative features are zero instead.
func histograms(rows, cols int) algos.Training {
	set := toy.Clusters(rows, cols, 10)
	for i, v := range set.X.Data {
		set.X.Data[i] = max(v, 0)
	}
	return set
}

func paramsFor(kind string, samples float64) algos.Params {
	return algos.Params{"kernel": kind, "width": 2.0, "samples": samples}
}

func TestKernelsFollowTheirFormulas(t *testing.T) {
	all := histograms(stripWidth+19, 2*stripDepth+3)
	clear(all.X.Row(3))
	all.X.Row(3)[5] = float32(math.Copysign(0, -1))
	n := stripWidth + 9
	set := algos.Training{Rows: algos.Rows{X: all.X.Slice(0, n)}, Labels: all.Labels[:n]}
	mean := linalg.ColumnMeans(set.X)
	terms := map[string]func(x, y, mean float64) float64{
		Linear:   func(x, y, mean float64) float64 { return (x - mean) * (y - mean) },
		Gaussian: func(x, y, _ float64) float64 { return (x - y) * (x - y) },
		Chi2:     func(x, y, _ float64) float64 { return 2 * x * y / max(x+y, 1e-300) },
		Chi2RBF:  func(x, y, _ float64) float64 { return (x - y) * (x - y) / max(x+y, 1e-300) },
	}
	for kind, term := range terms {
		want, total := algos.NewMatrix(all.X.Rows, n), 0.0
		for at := range want.Data {
			for k, x := range all.X.Row(at / n) {
				want.Data[at] += float32(term(float64(x), float64(set.X.At(at%n, k)), float64(mean[k])))
			}
			if at < n*n {
				total += float64(want.Data[at])
			}
		}
		for at, distance := range want.Data {
			if kind == Gaussian || kind == Chi2RBF {
				want.Data[at] = float32(math.Exp(-float64(distance) / (2 * total / float64(n*n))))
			}
		}
		kerneltest.EachSet(t, func(t *testing.T) {
			fitted, err := Train(t.Context(), set, paramsFor(kind, 1000), algos.Discard)
			toy.Must(t, err)
			toy.Same(t, kind+" on training rows", fitted.K, want.Slice(0, n), 1e-5)
			got, err := fitted.Kernel.Against(t.Context(), all.Rows)
			toy.Must(t, err)
			toy.Same(t, kind, got, want, 1e-5)
		})
	}
}

func TestSignedFeatures(t *testing.T) {
	signed := toy.Clusters(20, 8, 10)
	if fitted, err := Train(t.Context(), signed, paramsFor(algos.Auto, 100), algos.Discard); err != nil || fitted.Kernel.Kind != Gaussian {
		t.Errorf("auto chose %q: %v", fitted.Kernel.Kind, err)
	}
	if _, err := Train(t.Context(), signed, paramsFor(Chi2, 100), algos.Discard); !errors.Is(err, errSigned) {
		t.Errorf("training gave %v", err)
	}
	fitted, err := Train(t.Context(), histograms(20, 8), paramsFor(algos.Auto, 100), algos.Discard)
	toy.Must(t, err)
	if _, err := fitted.Kernel.Against(t.Context(), signed.Rows); !errors.Is(err, errSigned) {
		t.Errorf("encoding gave %v", err)
	}
}

func TestBothChiSquaredKernelsShareTheirStages(t *testing.T) {
	cache, set := stages.NewCache(1<<30), histograms(20, 8)
	set.Stages = stages.NewScope(cache, "rows")
	for _, kind := range []string{Chi2, Chi2RBF} {
		fitted, err := Train(t.Context(), set, paramsFor(kind, 100), algos.Discard)
		toy.Must(t, err)
		_, err = fitted.Kernel.Against(t.Context(), set.Rows)
		toy.Must(t, err)
	}
	if want := map[string]int{"signs": 1, "χ²": 1, "χ² projection": 1}; !maps.Equal(cache.Computed(), want) {
		t.Errorf("computed %v", cache.Computed())
	}
}

func TestSampleCapsImagesBeforeDroppingIdentities(t *testing.T) {
	set := toy.Clusters(200, 2, 20) // ten images each, five per camera
	for limit, want := range map[int][2]int{500: {20, 10}, 90: {20, 4}, 31: {15, 2}} {
		var keys [][2]int
		chosen := sample(set, limit)
		for _, i := range chosen {
			keys = append(keys, [2]int{set.Labels[i], set.Cameras[i]})
		}
		groups := pairs.Groups(keys)
		if len(groups) != 2*want[0] || !slices.IsSorted(chosen) || slices.ContainsFunc(groups, func(g []int) bool { return len(g) != want[1]/2 }) {
			t.Errorf("limit %d gave the groups %v", limit, groups)
		}
	}
}

func BenchmarkChiSquared(b *testing.B) {
	x := histograms(632, 26960).X
	for b.Loop() {
		_, err := harmonicSums(b.Context(), x, x, true)
		toy.Must(b, err)
	}
}
