package lfda

import (
	"errors"
	"math"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

func TestFindsTheAxisThatPartsIdentities(t *testing.T) {
	set := toy.Clusters(120, 4, 6)
	set.X = toy.Gaussian(120, 4, 1)
	for i, label := range set.Labels { // the axis of least variance, so PCA alone ranks it last
		set.X.Set(i, 2, 0.3*float32(label)+0.02*set.X.At(i, 2))
	}
	model, _ := toy.Fit[algos.Model](t, Method(), set, algos.Params{"dimensions": 1, "beta": 0.01})
	ends := toy.Encode(t, model, linalg.Stack(linalg.Identity[float32](4), algos.NewMatrix(1, 4))).Vectors
	direction := linalg.Centred(ends.Slice(0, 4), ends.Row(4)).Data
	linalg.Normalize(direction)
	toy.Near(t, "cosine with that axis", math.Abs(float64(direction[2])), 1, 0.01)
}

func TestDimensionsPastComponentsAreRefused(t *testing.T) {
	_, _, err := Method().Fit(t.Context(), toy.Clusters(30, 20, 5), algos.Params{"components": 5, "dimensions": 6}, nil)
	if limit, ok := errors.AsType[*algos.LimitError](err); !ok || limit.Limit != 5 {
		t.Errorf("got %v", err)
	}
}
