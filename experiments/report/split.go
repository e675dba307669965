package report

import (
	"fmt"
	"slices"

	"ranklab/experiments"
	"ranklab/experiments/sweep"
	"ranklab/internal/usage"
)

// Unpaired names what keeps two runs from being compared query by query, such as
// "seed". It returns "" if any split that both have puts the same queries to them.
func Unpaired(a, b *experiments.Result) string { return testMismatch(a, b) }

// RunsOfSplit returns, for each result, the run that holds its model and its queries'
// scores on a split: itself, or for a tuned result that split's winner. It refuses
// results that were not put the same queries.
func RunsOfSplit(store *experiments.Store, split int, results ...*experiments.Result) (runs []*experiments.Result, err error) {
	for _, run := range results {
		if what := Unpaired(results[0], run); what != "" {
			return nil, usage.Errorf("the runs differ in their %s, so they were not put the same queries", what)
		}
		if split < run.FirstSplit || split >= run.FirstSplit+run.Splits {
			return nil, usage.Errorf("run %s has %s, and not number %d", run.ID, splitsOf(run), split)
		}
		if isTuned(run) {
			_, winners, err := sweep.Load(store, run.ID)
			if err != nil {
				return nil, err
			}
			run = winners[split-run.FirstSplit]
		}
		if !slices.ContainsFunc(run.Queries, func(q experiments.QueryScores) bool { return q.Split == split }) {
			return nil, fmt.Errorf("run %s (%s) did not finish split %d", run.ID, run.Status, split)
		}
		runs = append(runs, run)
	}
	return runs, nil
}
