package toy

import (
	"testing"

	"ranklab/algos"
	"ranklab/internal/linalg"
)

// IdenticalViews checks that a method trained on two cameras that see the same puts
// each image at distance zero from itself in the other, and no other image there.
func IdenticalViews(tb testing.TB, method algos.Method, params algos.Params) {
	tb.Helper()
	const people = 10
	set := Clusters(2*people, 12, people)
	copy(set.X.Slice(people, 2*people).Data, set.X.Data)
	model, _ := Fit[algos.Model](tb, method, set, params)
	distances := Among(tb, model, set.Rows)
	for i := range people {
		row := distances.Row(i)[people:]
		Near(tb, "an image against itself", float64(row[i]), 0, 1e-3)
		if row[i] = 1; row[linalg.ArgMin(row)] < 1e-3 {
			tb.Errorf("image %d is also at zero from another", i)
		}
	}
}
