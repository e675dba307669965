package selve

import (
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/anchors"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

func TestObjectiveFalls(t *testing.T) {
	_, trace := toy.Fit[model](t, Method(), toy.Clusters(200, 12, 5), algos.Params{"bits": 8, "anchors": 30, "dimensions": 6})
	trace.Falls(t)
}

func TestProjectionMatchesTheResiduals(t *testing.T) {
	set, settings := toy.Clusters(200, 12, 5), anchors.Settings{Anchors: 30, Nearest: 2, Passes: 10}
	e, err := embed(t.Context(), set, settings, 0.5, 4, algos.Discard)
	toy.Must(t, err)
	clusters, err := anchors.Cluster(t.Context(), set, 30, 10, algos.Discard)
	toy.Must(t, err)
	residuals, scatter := set.X.Clone(), linalg.ColumnGram(toy.Centred(set.X))
	linalg.EachRow(residuals, func(i int, row []float32) { linalg.Axpy(-1, clusters.Centres.Row(int(clusters.Cluster[i])), row) })
	linalg.Axpy(-0.5, linalg.ColumnGram(residuals).Data, scatter.Data)
	want, err := linalg.EigenTop(linalg.Convert[float64](scatter), 4)
	toy.Must(t, err)
	toy.Same(t, "the projector", linalg.Convert[float64](linalg.RowGram(e.projection)), linalg.RowGram(want.Vectors), 1e-3)
}

// The solver never forms S; here it is formed, as S = (Z̃Dᵀ + λ1u)(DDᵀ + λI)⁻¹.
func TestStepsMatchTheExplicitCodes(t *testing.T) {
	const lambda = 0.1
	set := toy.Clusters(200, 12, 5)
	graph, err := anchors.Fit(t.Context(), set, anchors.Settings{Anchors: 30, Nearest: 2, Passes: 5}, algos.Discard)
	toy.Must(t, err)
	z := linalg.Transpose(hashing.ScaleRows(linalg.Transpose(graph.Z.Dense()), graph.InverseRoot))
	s, u := newSolver(graph, 8, lambda, set.Rand("test")), make([]float32, 8)
	for range 3 {
		d := linalg.Convert[float32](s.d)
		linalg.Scale(-lambda, u)
		codesT, err := linalg.SolveRidge(linalg.RowGram(d), lambda, linalg.Transpose(hashing.Subtract(linalg.MulNT(z, d), u)))
		toy.Must(t, err)
		codes := linalg.Transpose(codesT)
		u = linalg.ColumnMeans(codes)
		terms, err := s.step()
		toy.Must(t, err)
		toy.Near(t, "reconstruction", terms[0].Value, toy.Gap(z, linalg.Mul(codes, linalg.Convert[float32](s.d))), 1e-4)
		toy.Near(t, "variance", terms[1].Value, lambda*linalg.SumSquares(toy.Centred(codes).Data), 1e-4)
		projected, err := s.hash().Project(t.Context(), set.X)
		toy.Must(t, err)
		toy.Same(t, "S − 1u", projected, toy.Centred(codes), 1e-4)
		for _, squared := range linalg.SquaredNorms(s.d) {
			toy.Near(t, "an atom's excess length", max(squared, 1), 1, 1e-9)
		}
	}
}
