package crossview

import (
	"testing"

	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

func TestMomentsEqualSumsOverPairs(t *testing.T) {
	set := toy.Clusters(47, 6, 9)
	x := linalg.Convert[float64](set.X)
	for _, cameras := range []int{2, 4} {
		views := make([]int, x.Rows)
		for i := range views {
			views[i] = i / 5 % cameras
		}
		want := map[bool]linalg.Matrix64{true: linalg.New[float64](6, 6), false: linalg.New[float64](6, 6)}
		count := map[bool]float64{}
		for i := range x.Rows {
			for j := range i {
				if match := set.Labels[i] == set.Labels[j]; views[i] != views[j] {
					linalg.Axpy(1, linalg.ColumnGram(linalg.Centred(x.Slice(i, i+1), x.Row(j))).Data, want[match].Data)
					count[match]++
				}
			}
		}
		same, different := moments(x, set.Labels, views)
		linalg.Scale(count[true], same.Data)
		linalg.Scale(count[false], different.Data)
		toy.Same(t, "S_I", same, want[true], 1e-10)
		toy.Same(t, "S_E", different, want[false], 1e-10)
	}
}

func TestSubspaceIsThatOfTheSingularVectors(t *testing.T) {
	set := toy.Clusters(40, 8, 5)
	same, different := moments(linalg.Convert[float64](set.X), set.Labels, set.Cameras)
	w, _, err := solve(same, different, 0)
	toy.Must(t, err)
	ratio, err := linalg.SolveRidge(same, 0, different)
	toy.Must(t, err)
	svd, err := linalg.NewSVD(ratio)
	toy.Must(t, err)
	if r := w.Cols; r == 8 || svd.Values[r-1] <= 1 || svd.Values[r] > 1 {
		t.Fatalf("kept %d of the singular values %v", r, svd.Values)
	}
	toy.Same(t, "projector", linalg.RowGram(w), linalg.RowGram(linalg.Columns(svd.U, 0, w.Cols)), 1e-8)
}
