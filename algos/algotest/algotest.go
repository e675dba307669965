// Package algotest holds a method to the contract of package algos, on small
// synthetic sets. Every built-in method passes it.
package algotest

import (
	"maps"
	"reflect"
	"strings"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
)

// Check runs the suite as subtests of t. It trains on 48 to 300 rows of 24 columns,
// with bits = 8, iterations = 3 and atoms = 32 if the method has them. Settings, which
// may be nil, gives other values that so small a set calls for. Check changes
// GOMAXPROCS for a while, so it must not run in parallel with other tests.
func Check(t *testing.T, method algos.Method, settings algos.Params) {
	s := suite{method, settings}
	t.Run("reports its objective as declared", s.objective)
	t.Run("gives the same on any threads", s.threads)
	t.Run("gives the same with any cache", s.caches)
	t.Run("stops when cancelled", s.cancelling)
	t.Run("returns a sound model", s.model)
	t.Run("ranks easy data above chance", s.easyData)
	t.Run("survives degenerate data", s.degenerateData)
	t.Run("survives extreme settings", s.extremeSettings)
}

type suite struct {
	algos.Method
	settings algos.Params
}

const classes, width = 12, 24

func small() algos.Training { return toy.Clusters(96, width, classes) }

// unseen returns rows from the clusters of small that it does not hold, and their text.
func unseen() (algos.Rows, algos.Matrix) {
	set := toy.Clusters(144, width, classes)
	return algos.Rows{X: set.X.Slice(96, 144), Cameras: set.Cameras[96:]}, set.Tags.Dense().Slice(96, 144)
}

// params returns those of the values that the method has, under the caller's settings.
func (s suite) params(values algos.Params) algos.Params {
	params := algos.Params{}
	for name, value := range values {
		if p, err := algos.FindParam(s.Params, name); err == nil {
			params[p.Name] = value
		}
	}
	maps.Copy(params, s.settings)
	return params
}

// quick returns settings that train briefly.
func (s suite) quick() algos.Params {
	return s.params(algos.Params{"bits": 8, "iterations": 3, "atoms": 32})
}

func (s suite) quickWith(name string, value any) algos.Params {
	params := s.quick()
	params[name] = value
	return params
}

// result is all that a caller can see of a training run.
type result struct {
	Model      outcome
	Objectives []float64
	Resolved   map[string]float64
	Notes      []string
	Err        string
}

func (s suite) run(t *testing.T, set algos.Training, params algos.Params) result {
	t.Helper()
	trace := &toy.Trace{}
	model, _, err := s.Fit(t.Context(), set, params, trace)
	if err != nil {
		checkClear(t, err)
		return result{Err: err.Error()}
	}
	got := result{Model: s.observe(t, model, set.Rows), Resolved: trace.Values, Notes: trace.Notes}
	for _, it := range trace.Iterations {
		got.Objectives = append(got.Objectives, it.Objective)
	}
	return got
}

// checkClear fails on an error that was a panic.
func checkClear(t *testing.T, err error) {
	t.Helper()
	if strings.Contains(err.Error(), "internal error") {
		t.Error(err)
	}
}

func checkSame(t *testing.T, what string, got, want result) {
	t.Helper()
	for field, value := range reflect.ValueOf(got).Fields() {
		if !reflect.DeepEqual(value.Interface(), reflect.ValueOf(want).FieldByIndex(field.Index).Interface()) {
			t.Errorf("%s changed %s", what, field.Name)
		}
	}
}
