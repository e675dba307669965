package pcca

import (
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/pairs"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	drawn := algos.NewMatrix(6, 6)
	for pair, count := range map[pairs.Pair]float32{{I: 3, J: 0}: 1, {I: 4, J: 1}: 1, {I: 1, J: 0}: -1, {I: 4, J: 2}: -2, {I: 5, J: 0}: -1} {
		drawn.Set(pair.I, pair.J, count)
	}
	p := problem{k: linalg.RowGram(toy.Clusters(6, 9, 3).X), pairs: linalg.Sparsify(drawn), beta: 3, lambda: 0.2}
	a, direction := toy.Gaussian(6, 2, 1), algos.NewMatrix(6, 2)
	linalg.Scale(0.5, a.Data)
	p.direction(direction, p.newPoint(a))
	for i, half := range linalg.Mul(p.k, direction).Data {
		const h = 0.004
		loss := func(by float32) float64 {
			moved := a.Clone()
			moved.Data[i] += by
			at := p.newPoint(moved)
			return at.loss + at.ridge
		}
		toy.Near(t, "∂A", 2*float64(half), (loss(h)-loss(-h))/(2*h), 2e-3)
	}
}

func TestTrainingPutsMatchesWithinTheThreshold(t *testing.T) {
	set := toy.Clusters(30, 20, 10)
	model, trace := toy.Fit[algos.Model](t, Method(), set, algos.Params{"kernel": "linear", "iterations": 300})
	trace.Falls(t)
	e := toy.Encode(t, model, set.X)
	for at, distance := range model.Distance().Between(e, e).Data {
		if match := set.Labels[at/30] == set.Labels[at%30]; match != (distance < 1) {
			t.Fatalf("rows %d and %d are %g apart", at/30, at%30, distance)
		}
	}
}
