package klfda

import (
	"math/rand/v2"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

func TestOrderOfTrainingRowsChangesNoScore(t *testing.T) {
	set, probes := toy.Clusters(40, 12, 10), toy.Clusters(50, 12, 10).X.Slice(40, 50)
	scores := func(set algos.Training) algos.Matrix {
		model, _ := toy.Fit[algos.Model](t, Method(), set, algos.Params{"dimensions": 9})
		e := toy.Encode(t, model, probes)
		return model.Distance().Between(e, e)
	}
	order := rand.New(rand.NewPCG(1, 1)).Perm(40)
	shuffled := algos.Training{Rows: algos.Rows{X: linalg.Gather(set.X, order)}}
	for _, i := range order {
		shuffled.Labels = append(shuffled.Labels, set.Labels[i])
	}
	toy.Same(t, "scores", scores(shuffled), scores(set), 1e-3)
}
