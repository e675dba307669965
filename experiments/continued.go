package experiments

import (
	"maps"
	"slices"
	"time"

	"ranklab/experiments/internal/metrics"
)

// A run continues from a stored one that differs only in having fewer splits. A
// split does not depend on how many there are, so the numbers are those of a run
// from the start.

// tally is what an execution gathers besides its result. A stored run keeps it, so
// that it can be continued.
type tally struct {
	Separation metrics.Separation `json:"separation"`
	// Notes and Advice are the method's own, without what is added to a whole run.
	Notes  []string `json:"notes,omitempty"`
	Advice string   `json:"advice,omitempty"`
}

// earlierRun returns the stored run with the most of the plan's first splits, or nil.
func (r *Runner) earlierRun(p *plan) *Result {
	fewer := p.Spec
	for fewer.Splits--; fewer.Splits > 0 && p.given == nil; fewer.Splits-- {
		stored, err := r.store.load(p.identity(fewer))
		if err == nil && stored.Status == Done && stored.tally != nil && len(stored.Lacks(p.Columns)) == 0 {
			return stored
		}
	}
	return nil
}

// continueFrom takes an earlier run's splits as finished.
func (e *execution) continueFrom(earlier *Result) {
	r := &e.result
	e.head, e.scores, e.tally = earlier.Splits, earlier.splitScores(), *earlier.tally
	e.scores[0].Separation = e.tally.Separation
	r.ReusedSplits, r.PerSplit, r.Queries, r.Trace = earlier.Splits, earlier.PerSplit, earlier.Queries, earlier.Trace
	r.Metrics, r.Curves, r.Resolved = earlier.Metrics, earlier.Curves, maps.Clone(earlier.Resolved)
	r.Notes, r.Advice, r.Log = slices.Concat(r.Notes, e.tally.Notes), e.tally.Advice, earlier.Log
	r.CodeBytes, r.TrainSeconds, r.QuerySeconds = earlier.CodeBytes, earlier.TrainSeconds, earlier.QuerySeconds

	e.fitted = earlier.Splits * len(e.folds(e.FirstSplit))
	e.trainTime = time.Duration(earlier.TrainSeconds * float64(e.fitted) * float64(time.Second))
	e.fitTime, e.querySeconds = e.trainTime, earlier.QuerySeconds*float64(e.fitted)
	e.splits[0].model, e.splits[0].codeBytes = e.firstModel, earlier.CodeBytes
}
