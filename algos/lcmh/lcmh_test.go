package lcmh

import (
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/anchors"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

func TestProjectionsAreCentredAndCovaryMost(t *testing.T) {
	set := toy.Clusters(200, 12, 5)
	hash, _ := toy.Fit[anchors.Hash](t, Method(), set, algos.Params{"bits": 4, "anchors": 20})
	toy.Orthonormal(t, "W", hash.W)
	y, err := hash.Project(t.Context(), set.X)
	toy.Must(t, err)
	toy.Same(t, "ZW − τ against its centred form", y, toy.Centred(y), 1e-5)

	z, err := hash.Map.Apply(t.Context(), set.X)
	toy.Must(t, err)
	text, err := textGraph(t.Context(), set, anchors.Settings{Anchors: 20, Nearest: 3, Passes: 5}, algos.Discard)
	toy.Must(t, err)
	eigen, err := linalg.EigenTop(linalg.Convert[float64](linalg.RowGram(linalg.MulTN(toy.Centred(z.Dense()), text.Z.Dense()))), 4)
	toy.Must(t, err)
	for j, squared := range linalg.SquaredNorms(linalg.MulTN(y, text.Z.Dense())) {
		toy.Near(t, "a squared covariance", float64(squared), eigen.Values[j], 1e-4)
	}
}

// If both views have the weights Z, then JᵀJ has the eigenvectors (v, ∓v)/√2 for
// those v of ZᵀZ, with twice their eigenvalue and with zero.
func TestDifferenceSolverSkipsZeroEigenvalues(t *testing.T) {
	graph, err := anchors.Fit(t.Context(), toy.Clusters(200, 12, 5), anchors.Settings{Anchors: 10, Nearest: 3, Passes: 5}, algos.Discard)
	toy.Must(t, err)
	w, err := byDifference(graph, graph)
	toy.Must(t, err)
	z := linalg.Convert[float64](graph.Z.Dense())
	eigen, err := linalg.EigenSym(linalg.ColumnGram(z))
	toy.Must(t, err)
	for j, squared := range linalg.SquaredNorms(linalg.Transpose(linalg.Mul(z, w))) {
		toy.Near(t, "‖Zw‖²", squared, eigen.Values[9-j]/2, 1e-6)
	}
}
