package report

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"ranklab/experiments"
)

// pairs holds the differences between two runs, summed within each of the units that a
// test takes to be independent: splits, or the groups of a fixed split's queries.
type pairs struct {
	unit        string // empty for splits
	sums, sizes []float64
}

// pairUp takes the differences of a run's score from a base run's.
func pairUp(run, base *experiments.Result, metric string) (pairs, error) {
	if what := testMismatch(run, base); what != "" {
		return pairs{}, fmt.Errorf("the runs differ in their %s, so their scores cannot be paired", what)
	}
	var bySplit pairs
	var shared []int
	baseScores := base.Metrics[metric].Values
	for i, score := range run.Metrics[metric].Values {
		if j := run.FirstSplit + i - base.FirstSplit; j >= 0 && j < len(baseScores) {
			bySplit.sums, bySplit.sizes, shared = append(bySplit.sums, score-baseScores[j]), append(bySplit.sizes, 1), append(shared, run.FirstSplit+i)
		}
	}
	if len(shared) == 0 {
		return pairs{}, errors.New("the runs have no finished split in common, so their scores cannot be paired")
	}
	if grouped, ok := byGroup(run, base, metric, shared); ok {
		return grouped, nil
	}
	return bySplit, nil
}

// byGroup pairs the queries of a fixed split. Repeats of it with other random draws
// fall into the same groups: they steady each group's score, and add no evidence.
func byGroup(run, base *experiments.Result, metric string, splits []int) (p pairs, ok bool) {
	sums, sizes := map[int]float64{}, map[int]float64{}
	for _, split := range splits {
		own, other := groupsOf(run, split), groupsOf(base, split)
		if own.Scores[metric] == nil || other.Scores[metric] == nil || !slices.Equal(own.Of, other.Of) {
			return p, false
		}
		p.unit = own.Unit
		for i, group := range own.Of {
			if a, b := own.Scores[metric][i], other.Scores[metric][i]; a >= 0 && b >= 0 {
				sums[group], sizes[group] = sums[group]+float64(a)-float64(b), sizes[group]+1
			}
		}
	}
	for _, group := range slices.Sorted(maps.Keys(sums)) {
		p.sums, p.sizes = append(p.sums, sums[group]), append(p.sizes, sizes[group])
	}
	return p, len(sums) > 0
}

func groupsOf(run *experiments.Result, split int) experiments.QueryGroups {
	for _, queries := range run.Queries {
		if queries.Split == split && queries.Groups != nil {
			return *queries.Groups
		}
	}
	return experiments.QueryGroups{}
}
