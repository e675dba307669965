package tprl

import (
	"maps"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
	"ranklab/internal/stages"
)

func TestObjectiveNeverRises(t *testing.T) {
	set := toy.Clusters(60, 90, 25)
	for _, method := range algos.Variants(Methods()[0]) {
		for _, params := range []algos.Params{{"K": 20, "iterations": 60}, {"K": 20, "printed": true}, {"K": 20, "eta": 10, "tau": 3, "lambda": 0, "beta": 50}} {
			_, trace := toy.Fit[algos.Model](t, method, set, params)
			trace.Falls(t)
			for i, it := range trace.Iterations {
				if i > 0 && it.Objective > trace.Iterations[i-1].Objective {
					t.Errorf("%s %v: the objective rose at iteration %d", method.Name, params, i)
				}
				sum := 0.0
				for j, term := range it.Terms {
					if sum += term.Value; term.Name != method.Objective[j].Name {
						t.Fatalf("%s reports the undeclared term %s", method.Name, term.Name)
					}
				}
				toy.Near(t, "the sum of the terms", sum, it.Objective, 1e-9)
			}
		}
	}
}

func TestAtomsAreNoLongerThanOne(t *testing.T) {
	v, _ := underWay(t, variants["tprl"], 50, 20, 10, 12)
	for k, squared := range linalg.SquaredNorms(v.parts[0].now.d) {
		if squared > 1+1e-5 {
			t.Errorf("atom %d has squared length %g", k, squared)
		}
	}
}

func TestKIsCappedByTheRank(t *testing.T) {
	set := toy.Clusters(20, 50, 10)
	model, trace := toy.Fit[algos.Model](t, Methods()[0], set, algos.Params{"alpha": 0.5, "alpha2": 1})
	if k := toy.Encode(t, model, set.X).Vectors.Cols; k != 19 || len(trace.Notes) != 1 { // centring costs one dimension
		t.Errorf("codes have %d entries, with the notes %q", k, trace.Notes)
	}
	if want := map[string]float64{"K": 19, "alpha1": 0.5}; !maps.Equal(trace.Values, want) {
		t.Errorf("resolved %v, want %v", trace.Values, want)
	}
}

func TestPrintedWeightDividesByViolations(t *testing.T) {
	set := toy.Clusters(40, 30, 20)
	start := func(printed bool) algos.Iteration {
		_, trace := toy.Fit[algos.Model](t, Methods()[0], set, algos.Params{"tau": 2, "printed": printed, "iterations": 1})
		return trace.Iterations[0]
	}
	ours, printed := start(false), start(true) // with two images each, N = P and w = β
	toy.Near(t, "ranking", printed.Terms[1].Value*printed.Stats[0].Value, ours.Terms[1].Value, 1e-6)
}

func TestNoParameterRecomputesAStage(t *testing.T) {
	cache, set := stages.NewCache(1<<30), toy.Clusters(30, 80, 15)
	set.Stages = stages.NewScope(cache, "training")
	probes := algos.Rows{X: toy.Gaussian(5, 80, 1), Stages: stages.NewScope(cache, "probes")}
	for _, method := range algos.Variants(Methods()[0]) {
		for _, params := range []algos.Params{nil, {"alpha": 1, "beta": 2, "K": 7, "tau": 0.1, "lambda": 1}} {
			model, _ := toy.Fit[algos.Model](t, method, set, params)
			_, err := model.Encode(t.Context(), probes)
			toy.Must(t, err)
		}
	}
	if want := map[string]int{"row products": 1, "span": 1, "projection": 1}; !maps.Equal(cache.Computed(), want) {
		t.Errorf("computed %v, want %v", cache.Computed(), want)
	}
}

func init() { algos.Register(Methods()...) }
