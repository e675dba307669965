package itq

import (
	"errors"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

func TestRotationLowersTheQuantisationError(t *testing.T) {
	for _, bits := range []int{12, 70} {
		set := toy.Clusters(400, 80, 9)
		model, trace := toy.Fit[hashing.Linear](t, Method(), set, algos.Params{"bits": bits, "iterations": 12})
		trace.Falls(t)
		toy.Orthonormal(t, "PR", model.W)
		projected := linalg.Mul(toy.Centred(set.X), model.W)
		toy.Near(t, "the objective", trace.Last(), toy.Gap(hashing.Signs(projected), projected), 1e-5)
	}
}

// Ten centred rows span nine dimensions.
func TestTooManyBitsAreRefusedWithTheTrueLimit(t *testing.T) {
	_, _, err := Method().Fit(t.Context(), toy.Clusters(10, 64, 2), algos.Params{"bits": 16}, nil)
	if limit, ok := errors.AsType[*algos.LimitError](err); !ok || limit.Limit != 9 {
		t.Fatalf("got %v", err)
	}
}

func BenchmarkTrain(b *testing.B) {
	set := toy.Clusters(8000, 945, 30)
	for b.Loop() {
		toy.Fit[hashing.Linear](b, Method(), set, nil)
	}
}
