package xqda

import (
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
)

func TestSwappingViewsChangesNoScore(t *testing.T) {
	set, probes := toy.Clusters(40, 60, 20), toy.Gaussian(6, 60, 1)
	scores := func() algos.Matrix {
		model, _ := toy.Fit[algos.Model](t, Method(), set, nil)
		e := toy.Encode(t, model, probes)
		return model.Distance().Between(e, e)
	}
	before := scores()
	for i, camera := range set.Cameras {
		set.Cameras[i] = 1 - camera
	}
	toy.Same(t, "scores", scores(), before, 1e-4)
}

func TestWithoutCamerasAllPairsCount(t *testing.T) {
	set := toy.Clusters(40, 10, 10)
	set.Cameras = nil
	if _, trace := toy.Fit[algos.Model](t, Method(), set, nil); len(trace.Notes) != 1 || trace.Values["dimensions"] < 2 {
		t.Errorf("notes %q, resolved %v", trace.Notes, trace.Values)
	}
}
