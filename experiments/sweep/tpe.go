package sweep

import (
	"math/rand"
	"sync"

	"github.com/c-bata/goptuna"
	"github.com/c-bata/goptuna/tpe"

	"ranklab/algos"
)

const (
	// tpeStart trials are drawn at random before TPE has enough to go by.
	tpeStart = 8
	// tpeRound trials are proposed from one history. The number is fixed, so that
	// a sweep is the same on any number of processors and on a cluster.
	tpeRound = 4
)

const sharedGuidance = "TPE was guided by the validation scores of all splits, and one split's validation rows are " +
	"another's test rows, so the tuned score may be slightly high: use one split, or a grid or random search, for a figure to publish"

// globalSource guards math/rand's own generator, which goptuna draws from beside
// the seeded one that it is given. Seeding it needs randseednop=0, which go.mod
// sets; a program that imports this package sets it too, or TPE will not repeat.
var globalSource sync.Mutex

var unitInterval = goptuna.UniformDistribution{Low: 0, High: 1}

// observation is a setting that has been scored.
type observation struct {
	setting algos.Params
	score   float64
}

// proposeTPE returns n settings that are likely to beat the history.
func proposeTPE(s space, history []observation, n int, seed int64) ([]algos.Params, error) {
	study, err := goptuna.CreateStudy("sweep", goptuna.StudyOptionDirection(goptuna.StudyDirectionMaximize), goptuna.StudyOptionLogger(nil))
	if err != nil {
		return nil, err
	}
	for _, seen := range history {
		trial := goptuna.FrozenTrial{State: goptuna.TrialStateComplete, Value: seen.score, InternalParams: map[string]float64{}}
		for _, d := range s {
			if u, ok := d.position(seen.setting[d.Param]); ok {
				trial.InternalParams[d.Param] = u
			}
		}
		if _, err := study.Storage.CloneTrial(study.ID, trial); err != nil {
			return nil, err
		}
	}
	globalSource.Lock()
	defer globalSource.Unlock()
	rand.Seed(seed) //nolint:staticcheck // goptuna offers no other way to seed these draws
	sampler := tpe.NewSampler(tpe.SamplerOptionSeed(seed), tpe.SamplerOptionNumberOfStartupTrials(2),
		tpe.SamplerOptionGammaFunc(func(trials int) int { return min(25, (trials+3)/4) }))
	settings := make([]algos.Params, n)
	for i := range settings {
		settings[i] = s.draw(func(d dimension) (u float64) {
			if err == nil {
				u, err = sampler.Sample(study, goptuna.FrozenTrial{}, d.Param, unitInterval)
			}
			return u
		})
	}
	return settings, err
}
