package nfst

import (
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/models"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

func TestEachIdentityFallsOnAPointOfItsOwn(t *testing.T) {
	set := toy.Clusters(45, 20, 12)
	model, trace := toy.Fit[*models.Kernel](t, Method(), set, nil)
	e := toy.Encode(t, model, set.X)
	if e.Vectors.Cols != 11 || len(trace.Notes) > 0 {
		t.Fatalf("%d dimensions for 12 identities, with the notes %q", e.Vectors.Cols, trace.Notes)
	}
	for at, distance := range model.Distance().Between(e, e).Data {
		if match := set.Labels[at/45] == set.Labels[at%45]; match && distance > 1e-5 || !match && distance < 1e-2 {
			t.Fatalf("rows %d and %d are %g apart", at/45, at%45, distance)
		}
	}
	toy.Same(t, "AᵀKA", linalg.MulTN(model.A, e.Vectors), linalg.Identity[float32](11), 1e-3)
}

func TestMissingNullSpaceIsNoted(t *testing.T) {
	if _, trace := toy.Fit[algos.Model](t, Method(), toy.Clusters(45, 5, 4), algos.Params{"kernel": "linear"}); len(trace.Notes) != 1 {
		t.Errorf("notes %q", trace.Notes)
	}
}
