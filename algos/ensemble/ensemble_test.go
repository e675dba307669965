package ensemble

import (
	"slices"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
	"ranklab/internal/regions"
)

func TestWeightsFollowWhatABaseKnows(t *testing.T) {
	const n = 60
	set := toy.Clusters(2*n, 10, n)
	scaled := func(x algos.Matrix) algos.Matrix {
		distances := linalg.SquaredDistances(x.Slice(0, n), x.Slice(n, 2*n))
		linalg.EachRow(distances, func(_ int, row []float32) { spreadOverUnit(row) })
		return distances
	}
	w, err := learnWeights(t.Context(), []comparison{{scaled(set.X), scaled(toy.Gaussian(2*n, 10, 1)), scaled(set.X)}}, 100, 10, 500)
	toy.Must(t, err)
	if w[0] != w[2] || w[1] < 0 || w[1] > w[0]/10 {
		t.Errorf("a base, noise and the same base weigh %v", w)
	}
}

func TestEachDescriptorGetsItsOwnBases(t *testing.T) {
	set := toy.Clusters(160, 8, 40)
	set.X = linalg.SideBySide(set.X, toy.Gaussian(160, 5, 1))
	set.Descriptors = []regions.Descriptor{{To: 8}, {From: 8, To: 13}}
	m, _ := toy.Fit[*model](t, Method(), set, nil)
	if b := m.Bases; len(b) != 4 || b[2].Weight+b[3].Weight > (b[0].Weight+b[1].Weight)/5 {
		t.Fatalf("the second descriptor is noise, and the bases are %+v", b)
	}
	m.Bases = m.Bases[:1]
	m.Bases[0].Weight = 1
	got, want := toy.Among(t, m, set.Rows), toy.Among(t, m.Bases[0].Model, columns(set.Rows, 0, 8))
	for i := range got.Rows {
		least, most := slices.Min(want.Row(i)), slices.Max(want.Row(i))
		for j, distance := range want.Row(i) {
			toy.Near(t, "one base alone", float64(got.At(i, j)), float64((distance-least)/(most-least)), 1e-6)
		}
	}
}
