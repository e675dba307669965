package tprl

import (
	"maps"
	"slices"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/pairs"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
	"ranklab/internal/stages"
)

func TestViewsReproduceTheWhitenedRows(t *testing.T) {
	for _, cols := range []int{6, 40} {
		for _, sharing := range []float64{0.6, 1} {
			for _, withCameras := range []bool{true, false} {
				set := toy.Clusters(60, cols, 15)
				if !withCameras {
					set.Cameras = nil
				}
				wide, err := widen(t.Context(), set, sharing)
				toy.Must(t, err)
				white, err := wide.whiten(t.Context(), 1e-4)
				toy.Must(t, err)
				toy.Same(t, "mapped rows", white.views.apply(set.X, set.Cameras), white.x, 2e-3)
				toy.Near(t, "mean squared length", linalg.SumSquares(white.x.Data)/60, 1, 1e-4)
				if cols == 6 { // the within scatter has full rank, so it comes out a multiple of I
					within := linalg.ColumnGram(pairs.Deviations(white.x, pairs.Groups(set.Labels)))
					linalg.Scale(1/within.At(0, 0), within.Data)
					toy.Same(t, "within scatter", within, linalg.Identity[float32](within.Rows), 1e-2)
				}
			}
		}
	}
}

func TestWideningScalesProductsAcrossCameras(t *testing.T) {
	set := toy.Clusters(20, 5, 5)
	cameras := pairs.Groups(set.Cameras)
	plain, _ := cameraBlocks(set.X, cameras, 1)
	wide, _ := cameraBlocks(set.X, cameras, 0.7)
	want := linalg.RowGram(plain)
	for at := range want.Data {
		if set.Cameras[at/20] != set.Cameras[at%20] {
			want.Data[at] *= 0.7
		}
	}
	toy.Same(t, "products", linalg.RowGram(wide), want, 1e-5)
}

func TestHeldOutIdentitiesAreNotTrainedOn(t *testing.T) {
	set := toy.Clusters(150, 2, 50)
	kept, held := holdOut(set, 0.2)
	if len(kept) != 120 || len(held) != 30 {
		t.Fatalf("kept %d rows and held out %d", len(kept), len(held))
	}
	for _, i := range held {
		if slices.ContainsFunc(kept, func(j int) bool { return set.Labels[j] == set.Labels[i] }) {
			t.Fatalf("identity %d is on both sides", set.Labels[i])
		}
	}
}

// On a line, person 0 is at 0 and 3, and person 1 at 2.5 and 1, the first of each
// in camera 0. Across cameras every row meets the impostor first: 4·½. Among all
// rows, the ranks are 3, 3, 2 and 2.
func TestReciprocalRank(t *testing.T) {
	x, people := algos.Matrix{Rows: 4, Cols: 1, Data: []float32{0, 3, 2.5, 1}}, []int{0, 0, 1, 1}
	distances := linalg.SquaredDistances(x, x)
	toy.Near(t, "across cameras", reciprocalRank(distances, people, []int{0, 1, 0, 1}), 2, 1e-9)
	toy.Near(t, "without cameras", reciprocalRank(distances, people, nil), 2.0/3+1, 1e-9)
}

func TestPlusTrainsAsLongAsChosenAndReusesItsStages(t *testing.T) {
	cache, set := stages.NewCache(1<<30), toy.Clusters(120, 30, 60)
	set.Stages = stages.NewScope(cache, "training")
	for _, params := range []algos.Params{nil, {"alpha": 1, "beta": 2, "K": 7, "tau": 0.1}} {
		_, trace := toy.Fit[algos.Model](t, plusMethod(), set, params)
		if trace.Falls(t); len(trace.Iterations) != 1+int(trace.Values["iterations"]) {
			t.Errorf("chose %v iterations and reported %d", trace.Values["iterations"], len(trace.Iterations)-1)
		}
	}
	if want := map[string]int{"span": 1, "whitening": 1, "held-out whitening": 1}; !maps.Equal(cache.Computed(), want) {
		t.Errorf("computed %v", cache.Computed())
	}
}
