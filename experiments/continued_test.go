package experiments

import (
	"reflect"
	"testing"
)

func TestARunContinuesFromFewerStoredSplits(t *testing.T) {
	for _, spec := range []Spec{{Data: landmarks(t), Method: "dhpe"}, {Data: people(t), Method: "xqda", Side: CrossValidation}} {
		r, few := newRunner(t), spec
		few.Splits, few.Columns, spec.Splits = 3, []string{"minp"}, 5
		run(t, r, few)
		continued, whole := run(t, r, spec), run(t, newRunner(t), spec)
		if continued.ReusedSplits != 3 || continued.ID != whole.ID || !sameNumbers(continued, whole) {
			t.Errorf("%s: with %d splits reused, the numbers are not those of a run from the start", spec.Method, continued.ReusedSplits)
		}
		for _, pair := range [][2]any{{continued.Notes, whole.Notes}, {continued.Advice, whole.Advice}, {continued.Resolved, whole.Resolved},
			{continued.PerSplit, whole.PerSplit}, {continued.tally, whole.tally}, {continued.CodeBytes, whole.CodeBytes}} {
			if !reflect.DeepEqual(pair[0], pair[1]) {
				t.Errorf("%s: continued has %v, and whole %v", spec.Method, pair[0], pair[1])
			}
		}
		if _, err := r.Store().Pipeline(continued.ID); (err == nil) != (continued.Side == Test) {
			t.Errorf("%s on the %s side: the first split's model: %v", spec.Method, continued.Side, err)
		}
		spec.Splits = 6
		if fresh, err := r.Run(t.Context(), spec, RunOptions{Fresh: true, Unsaved: true}); err != nil || fresh.ReusedSplits != 0 {
			t.Errorf("a fresh run reused %d splits: %v", fresh.ReusedSplits, err)
		}
		if spec.Columns = []string{"ndcg@5"}; run(t, r, spec).ReusedSplits != 0 {
			t.Error("splits were reused that lack a wanted metric")
		}
	}
}
