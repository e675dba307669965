package fisher

import (
	"slices"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/pairs"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

func TestMarginsOfPointsOnALine(t *testing.T) {
	x := algos.Matrix{Rows: 5, Cols: 1, Data: []float32{0, 1, 3, 7, 15}}
	m := FindMargins(linalg.RowGram(x), []int{0, 0, 1, 0, 1}, algos.Params{"matches": algos.Auto, "impostors": 1.0}, algos.Discard)
	if want := []pairs.Pair{{I: 0, J: 1}, {I: 1, J: 3}, {I: 2, J: 4}}; !slices.Equal(m.Within, want) {
		t.Errorf("the matches are %v", m.Within)
	}
	if want := []pairs.Pair{{I: 0, J: 2}, {I: 1, J: 2}, {I: 2, J: 3}, {I: 3, J: 4}}; !slices.Equal(m.Between, want) {
		t.Errorf("the impostors are %v", m.Between)
	}
	toy.Near(t, "the scatter", graphScatter(linalg.Convert[float64](x), m.Within).At(0, 0), 1+36+144, 1e-12)
}

func TestMarginalDirectionsWhitenTheMatches(t *testing.T) {
	set := toy.Clusters(40, 6, 10)
	m := FindMargins(linalg.RowGram(set.X), set.Labels, algos.Params{"matches": 2.0, "impostors": 5.0}, algos.Discard)
	v, err := m.Solve(set.X, 1e-9, 4)
	toy.Must(t, err)
	toy.Same(t, "VᵀS_wV", graphScatter(linalg.Convert[float64](linalg.Mul(set.X, v)), m.Within), linalg.Identity[float64](4), 1e-4)
}
