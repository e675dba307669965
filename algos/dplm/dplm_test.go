package dplm

import (
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/anchors"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/toy"
)

func TestObjectiveFallsToThatOfTheLearnedCodes(t *testing.T) {
	set := toy.Clusters(200, 12, 5)
	model, trace := toy.Fit[hashing.Learned](t, Method(), set, algos.Params{"bits": 8, "anchors": 20})
	trace.Falls(t)
	graph, err := anchors.Fit(t.Context(), set, anchors.Settings{Anchors: 20, Nearest: 3, Passes: 5}, algos.Discard)
	toy.Must(t, err)
	p := problem{graph, 0.1, 1}
	toy.Near(t, "the objective", trace.Last(), p.objective(p.at(model.Codes.Signs()), 0, 0).Objective, 1e-6)
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	const step = 0.02
	graph, err := anchors.Fit(t.Context(), toy.Clusters(20, 6, 3), anchors.Settings{Anchors: 6, Nearest: 3, Passes: 5}, algos.Discard)
	toy.Must(t, err)
	p, b := problem{graph, 0.7, 1.3}, toy.Gaussian(20, 4, 1)
	for i, slope := range p.gradient(p.at(b)).Data {
		value := func(shift float32) float64 {
			moved := b.Clone()
			moved.Data[i] += shift
			return p.objective(p.at(moved), 0, 0).Objective
		}
		toy.Near(t, "the gradient", float64(slope), (value(step)-value(-step))/(2*step), 2e-3)
	}
}
