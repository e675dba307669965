package hashing

import (
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

func asymmetricDistances(t *testing.T, queries, gallery algos.Matrix) algos.Matrix {
	model := asymmetric{Linear{Mean: make([]float32, queries.Cols), W: linalg.Identity[float32](queries.Cols)}}
	encoded, err := model.EncodeQueries(t.Context(), algos.Rows{X: queries})
	toy.Must(t, err)
	return toy.Distances(t, model, encoded, toy.Encode(t, model, gallery))
}

// The codes are at Hamming distances 2 and 1, but the first differs only where the query is unsure.
func TestAsymmetricDistanceCanReverseHammings(t *testing.T) {
	got := asymmetricDistances(t, algos.Matrix{Rows: 1, Cols: 3, Data: []float32{0.9, -0.1, 0.2}}, algos.Matrix{Rows: 2, Cols: 3, Data: []float32{1, 1, -1, -1, -1, 1}})
	toy.Same(t, "the distances", got, algos.Matrix{Rows: 1, Cols: 2, Data: []float32{0.3, 0.9}}, 1e-6)
}

func TestAsymmetricDistanceFallsWithTheInnerProduct(t *testing.T) {
	for _, bits := range []int{1, 8, 64, 75} {
		v, gallery := toy.Gaussian(300, bits, 1), toy.Gaussian(20, bits, 2)
		want := linalg.MulNT(v, Signs(gallery))
		linalg.EachRow(want, func(i int, row []float32) {
			size := linalg.Dot(v.Row(i), Signs(v.Slice(i, i+1)).Data)
			for j, product := range row {
				row[j] = (size - product) / 2
			}
		})
		toy.Same(t, "(Σ|v| − v·b)/2", asymmetricDistances(t, v, gallery), want, 1e-4)
	}
}
