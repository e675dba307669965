package ssm

import (
	"errors"
	"math"
	"slices"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

func TestTransitionsOfPointsOnALine(t *testing.T) {
	x := algos.Matrix{Rows: 3, Cols: 1, Data: []float32{0, 1, 3}}
	p, scales := (&model{Mu: 2, Neighbours: 1}).transitions(linalg.SquaredDistances(x, x), nil)
	if !slices.Equal(scales, []float64{1, 1, 2}) {
		t.Fatalf("the scales are %v", scales)
	}
	want := []float64{1, math.Exp(-1.0 / 2), math.Exp(-9.0 / 4)}
	for j := range want {
		toy.Near(t, "P", p.At(0, j), want[j]/(want[0]+want[1]+want[2]), 1e-12)
	}
}

func TestSmoothingReachesItsFixedPoint(t *testing.T) {
	x, labels := toy.Gaussian(9, 3, 1), []int{0, 1, 0, 1, 2}
	p, _ := (&model{Mu: 1, Neighbours: 3}).transitions(linalg.SquaredDistances(x, x), nil)
	y, err := smooth(t.Context(), p, labels, 0)
	toy.Must(t, err)
	if linalg.SumSquares(y.Data) != 9+4 || y.At(0, 2) != 1 || y.At(3, 1) != 1 {
		t.Fatalf("α = 0 gave %v", y.Data)
	}
	q, err := smooth(t.Context(), p, labels, 0.4)
	toy.Must(t, err)
	linalg.Axpby(0.4, linalg.MulNT(linalg.Mul(p, q), p).Data, 0.6, y.Data)
	toy.Same(t, "αPQPᵀ + (1 − α)Y", y, q, 1e-6)
	toy.Same(t, "Qᵀ", linalg.Transpose(q), q, 1e-12)
	if slices.Min(q.Data) < 0 || slices.Max(q.Data) > 1 {
		t.Error("Q leaves [0, 1]")
	}
}

func TestTooLargeAGalleryIsALimit(t *testing.T) {
	set := toy.Clusters(20, 6, 10)
	m, _ := toy.Fit[*model](t, Method(), set, nil)
	m.LargestGallery = 19
	e := toy.Encode(t, m, set.X)
	if _, err := m.Compare(t.Context(), e, e); !errors.As(err, new(*algos.LimitError)) {
		t.Errorf("it gave %v", err)
	}
}
