package pca

import (
	"errors"
	"math"
	"reflect"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
	"ranklab/internal/stages"
)

// The expected directions come from an SVD of a centred copy, in float64.
func TestFitMatchesTheSVD(t *testing.T) {
	for _, size := range [][2]int{{1500, 12}, {20, 2500}} {
		x := toy.Clusters(size[0], size[1], 6).X
		for i := range x.Data {
			x.Data[i] += 50 // a mean far larger than the spread
		}
		basis, scores, err := Scores(t.Context(), algos.Rows{X: x}, 5)
		toy.Must(t, err)
		exact := linalg.Convert[float64](x)
		svd, err := linalg.NewSVD(linalg.Centred(exact, linalg.ColumnMeans(exact)))
		toy.Must(t, err)
		toy.Orthonormal(t, "the directions", basis.Directions)
		cosines, scatter := linalg.MulTN(linalg.Convert[float64](basis.Directions), svd.V), linalg.ColumnGram(scores)
		for j, value := range basis.Scatter {
			toy.Near(t, "cosine", math.Abs(cosines.At(j, j)), 1, 1e-3)
			toy.Near(t, "scatter", value, svd.Values[j]*svd.Values[j], 1e-3)
			toy.Near(t, "scatter of the scores", float64(scatter.At(j, j)), value, 1e-3)
		}
	}
}

func TestFitStopsAtTheRank(t *testing.T) {
	for _, cols := range []int{10, 90} {
		basis, err := Fit(t.Context(), algos.Rows{X: linalg.Mul(toy.Gaussian(30, 3, 1), toy.Gaussian(3, cols, 2))}, 8)
		toy.Must(t, err)
		if basis.Directions.Cols != 3 {
			t.Errorf("%d directions for data of rank 3", basis.Directions.Cols)
		}
	}
	if _, err := Fit(t.Context(), algos.Rows{X: algos.NewMatrix(5, 4)}, 2); !errors.Is(err, ErrNoSpread) {
		t.Errorf("equal rows gave %v", err)
	}
}

func TestCodeLengthsShareOneStage(t *testing.T) {
	cache, x := stages.NewCache(1<<30), toy.Gaussian(60, 40, 1)
	for _, k := range []int{32, 4, 16} {
		shared, err := Fit(t.Context(), algos.Rows{X: x, Stages: stages.NewScope(cache, "x")}, k)
		toy.Must(t, err)
		alone, err := Fit(t.Context(), algos.Rows{X: x}, k)
		toy.Must(t, err)
		if !reflect.DeepEqual(shared, alone) {
			t.Errorf("the cache changed %d directions", k)
		}
	}
	if n := cache.Computed()["pca"]; n != 1 {
		t.Errorf("computed %d times", n)
	}
}

func TestRegressSolvesTheNormalEquations(t *testing.T) {
	for _, cols := range []int{8, 70} {
		x, y := toy.Gaussian(30, cols, 1), toy.Gaussian(30, 3, 2)
		span, err := Span(t.Context(), algos.Rows{X: x})
		toy.Must(t, err)
		got, err := span.Regress(t.Context(), x, y, 0.5)
		toy.Must(t, err)
		want, err := linalg.SolveRidge(linalg.ColumnGram(toy.Centred(x)), 0.5, linalg.MulTN(toy.Centred(x), y))
		toy.Must(t, err)
		toy.Same(t, "the weights", got, want, 1e-4)
	}
}
