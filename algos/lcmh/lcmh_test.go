package lcmh

import (
	"math"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/anchors"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

func TestProjectionsAreCentredAndCovaryMost(t *testing.T) {
	set := toy.Clusters(200, 12, 5)
	both, _ := toy.Fit[hashing.CrossModal](t, Method(), set, algos.Params{"bits": 4, "anchors": 20})
	hash := both.Function.(anchors.Hash)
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
	words, err := both.Text.Project(t.Context(), set.Tags.Dense())
	toy.Must(t, err)
	covariances := hashing.ScaleRows(linalg.Identity[float32](4), func(j int) float64 { return math.Sqrt(eigen.Values[j]) })
	toy.Same(t, "the covariances of the two views' bits", linalg.MulTN(y, words), covariances, 1e-3)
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
	for j, squared := range linalg.SquaredNorms(linalg.Transpose(linalg.Mul(z, w.Slice(0, z.Cols)))) {
		toy.Near(t, "‖Zw‖²", squared, eigen.Values[9-j]/2, 1e-6)
	}
}
