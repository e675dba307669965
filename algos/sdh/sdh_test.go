package sdh

import (
	"slices"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/gaussian"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

func TestObjectiveFallsAndIsAsDefined(t *testing.T) {
	set := toy.Clusters(150, 12, 5)
	set.Labels, set.LabelSets = nil, make([][]int, 150)
	for i := range 140 { // the last rows have no label
		set.LabelSets[i] = []int{i % 5, 5 + i%5/2}
	}
	params, err := algos.Complete(Method().Params, algos.Params{"bits": 8, "bases": 40, "nu": 0.01})
	toy.Must(t, err)
	model, trace := toy.Fit[gaussian.Hash](t, Method(), set, params)
	trace.Falls(t)

	s, err := newSolver(t.Context(), set, params, algos.Discard)
	toy.Must(t, err)
	for range params.Int("iterations") {
		_, err := s.fit()
		toy.Must(t, err)
		toy.Must(t, s.code(t.Context()))
	}
	_, err = s.fit()
	toy.Must(t, err)
	projected, err := model.Project(t.Context(), set.X)
	toy.Must(t, err)
	want := toy.Gap(s.y.Dense(), linalg.MulNT(s.b, s.wT)) + linalg.SumSquares(s.wT.Data) + 0.01*(toy.Gap(s.b, projected)+0.01*linalg.SumSquares(s.p.Data))
	toy.Near(t, "the objective", trace.Last(), want, 1e-3)
}

func TestTwoDistantClustersAreToldApart(t *testing.T) {
	set := toy.TwoClusters(40)
	model, _ := toy.Fit[gaussian.Hash](t, Method(), set, algos.Params{"bits": 16})
	codes := toy.Encode(t, model, set.X)
	for i, row := range slices.Collect(slices.Chunk(model.Distance().Between(codes, codes).Data, 40)) {
		if own, other := row[i/20*20:][:20], row[20-i/20*20:][:20]; slices.Max(own) >= slices.Min(other) {
			t.Fatalf("row %d has the distances %v", i, row)
		}
	}
}
