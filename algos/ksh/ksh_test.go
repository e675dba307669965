package ksh

import (
	"slices"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/gaussian"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

// overlapping returns a set in which some rows have two labels, and L·S written out.
func overlapping(rows, length int) (algos.Training, linalg.Matrix) {
	set := toy.Clusters(rows, 12, 5)
	for i, label := range set.Labels {
		set.LabelSets = append(set.LabelSets, []int{label, 5 + i%3}[:1+i%2])
	}
	set.Labels = nil
	s := linalg.RowGram(set.Classes().Dense())
	linalg.Sign(s.Data, s.Data)
	linalg.Scale(float32(length), s.Data)
	return set, s
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	const step = 1e-5
	set, _ := overlapping(30, 4)
	e, k := newResidual(set.Classes(), 4), linalg.Convert[float64](toy.Gaussian(30, 6, 1))
	e.remove(slices.Repeat([]float64{1, -1, -1}, 10))
	a := linalg.Convert[float64](toy.Gaussian(1, 6, 2)).Data
	loss, slope := e.smoothLoss(times(k, a))
	for j, want := range transposeTimes(k, slope) {
		moved := slices.Clone(a)
		moved[j] += step
		after, _ := e.smoothLoss(times(k, moved))
		toy.Near(t, "a derivative", (after-loss)/step, want, 1e-3)
	}
	if after, _ := e.smoothLoss(times(k, e.descend(t.Context(), k, a, 20))); after >= loss {
		t.Errorf("descent took the loss from %g to %g", loss, after)
	}
}

func TestObjectiveIsThatOfTheEncodedRows(t *testing.T) {
	const rows, bits = 90, 6
	set, s := overlapping(rows, bits)
	model, trace := toy.Fit[gaussian.Hash](t, Method(), set, algos.Params{"bits": bits, "bases": 20})
	trace.Falls(t)
	toy.Near(t, "the objective", trace.Last(), toy.Gap(s, linalg.RowGram(toy.Encode(t, model, set.X).Codes.Signs()))/(rows*rows*bits*bits), 1e-6)
}

func TestEveryBitSeparatesTwoDistantClusters(t *testing.T) {
	_, trace := toy.Fit[gaussian.Hash](t, Method(), toy.TwoClusters(40), algos.Params{"bits": 5})
	toy.Near(t, "the residual", trace.Last(), 0, 1e-9)
}
