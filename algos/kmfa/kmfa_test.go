package kmfa

import (
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

// With two images each and nearly no shrinkage, the kernel has room to put every
// match far nearer than any impostor.
func TestTrainingMatchesComeTogether(t *testing.T) {
	const people = 12
	set := toy.Clusters(2*people, 5, people)
	model, _ := toy.Fit[algos.Model](t, Method(), set, algos.Params{"beta": 1e-6, "dimensions": 8})
	distances := toy.Among(t, model, set.Rows)
	for i := range people {
		if row := distances.Row(i)[people:]; linalg.ArgMin(row) != i {
			t.Errorf("person %d has the distances %v", i, row)
		}
	}
}
