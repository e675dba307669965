package olmans

import (
	"slices"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
	"ranklab/algos/xqda"
)

func TestOneNegativeHasAClosedForm(t *testing.T) {
	m := &model{Negatives: algos.Matrix{Rows: 2, Cols: 2, Data: []float32{1, 1, 2, 3}}}
	metric := m.adapt([]float32{1, 1}, []int32{0, 1}) // the first is the probe itself
	if !slices.Equal(metric.negatives, []int{1}) {
		t.Fatalf("it rests on %v", metric.negatives)
	}
	toy.Near(t, "α = 2/‖e‖⁴", metric.alpha[0], 2.0/25, 1e-12)
}

// The optimum pushes every negative to the margin or beyond, and those that it
// rests on exactly to it.
func TestTheMetricIsOptimal(t *testing.T) {
	m, probe, all := &model{Negatives: toy.Gaussian(40, 6, 1)}, toy.Gaussian(1, 6, 2).Data, make([]int32, 40)
	for i := range all {
		all[i] = int32(i)
	}
	metric := m.adapt(probe, all)
	for i, distance := range m.distances(metric, probe, m.Negatives) {
		if distance < margin-2*tolerance || distance > margin+2*tolerance && slices.Contains(metric.negatives, i) {
			t.Errorf("negative %d lies at %g", i, distance)
		}
	}
}

func TestWithoutItsOwnMetricItIsXQDA(t *testing.T) {
	set := toy.Clusters(30, 8, 10)
	m, _ := toy.Fit[algos.Model](t, Method(), set, algos.Params{"lambda": 0})
	global, _ := toy.Fit[algos.Model](t, xqda.Method(), set, nil)
	toy.Same(t, "λ = 0", toy.Among(t, m, set.Rows), toy.Among(t, global, set.Rows), 0)
}
