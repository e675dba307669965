// Package insight works out what the Inspect screen shows. It draws nothing.
package insight

import (
	"cmp"
	"slices"

	"ranklab/experiments"
)

// Score is how well one query was answered.
type Score struct {
	AP         float64
	FirstMatch int // its rank, or 0 if the gallery has no match
}

// Query is one query of a split.
type Query struct {
	Index, Row int // in Trained.Queries, and in the data set
	Score
	Pinned Score // zero if the pinned run did not score it
}

// Compared reports whether both runs scored the query.
func (q Query) Compared() bool { return q.FirstMatch > 0 && q.Pinned.FirstMatch > 0 }

// Gain returns the query's AP less the pinned run's.
func (q Query) Gain() float64 { return q.AP - q.Pinned.AP }

// Queries returns the scores that evaluation gave to a split's queries. Pinned may be nil.
func Queries(rows []int, split int, run, pinned *experiments.Result) []Query {
	own, other := scoresByRow(run, split), scoresByRow(pinned, split)
	queries := make([]Query, len(rows))
	for i, row := range rows {
		queries[i] = Query{i, row, own[row], other[row]}
	}
	return queries
}

func scoresByRow(run *experiments.Result, split int) map[int]Score {
	scores := map[int]Score{}
	if run == nil {
		return scores
	}
	for _, q := range run.Queries {
		for i := 0; q.Split == split && i < len(q.Rows); i++ {
			scores[q.Rows[i]] = Score{q.AP[i], q.FirstMatch[i]}
		}
	}
	return scores
}

// Order is a way to step through queries.
type Order string

// The orders. Gained and Lost keep only the queries that did.
const (
	AsListed Order = ""
	Worst    Order = "worst first"
	Best     Order = "best first"
	Gained   Order = "most gained first"
	Lost     Order = "most lost first"
)

// Sorted returns queries in an order. The worst is the one whose first match comes last.
func Sorted(queries []Query, order Order) []Query {
	worse := func(a, b Query) int { return cmp.Or(b.FirstMatch-a.FirstMatch, cmp.Compare(a.AP, b.AP)) }
	keep, compare := func(q Query) bool { return q.FirstMatch > 0 }, worse
	switch order {
	case AsListed:
		return slices.Clone(queries)
	case Best:
		compare = func(a, b Query) int { return worse(b, a) }
	case Gained:
		keep = func(q Query) bool { return q.Compared() && q.Gain() > 0 }
		compare = func(a, b Query) int { return cmp.Compare(b.Gain(), a.Gain()) }
	case Lost:
		keep = func(q Query) bool { return q.Compared() && q.Gain() < 0 }
		compare = func(a, b Query) int { return cmp.Compare(a.Gain(), b.Gain()) }
	}
	kept := slices.DeleteFunc(slices.Clone(queries), func(q Query) bool { return !keep(q) })
	slices.SortStableFunc(kept, compare)
	return kept
}

// Class is the mean score of one class's queries.
type Class struct {
	Label, Queries int
	AP, Rank1      float64
	// LastMatch is the latest rank at which a query of the class found its first match.
	LastMatch int
	// Gain is the mean over the Compared queries that both runs scored.
	Gain     float64
	Compared int
}

// Classes scores each class that has a scored query, the worst first.
func Classes(queries []Query, labels []int) []Class {
	var classes []Class
	place := map[int]int{}
	for _, q := range Sorted(queries, Worst) {
		label := labels[q.Row]
		if _, seen := place[label]; !seen {
			place[label], classes = len(classes), append(classes, Class{Label: label, LastMatch: q.FirstMatch})
		}
		c := &classes[place[label]]
		c.Queries, c.AP = c.Queries+1, c.AP+q.AP
		if q.FirstMatch == 1 {
			c.Rank1++
		}
		if q.Compared() {
			c.Compared, c.Gain = c.Compared+1, c.Gain+q.Gain()
		}
	}
	for i := range classes {
		c := &classes[i]
		c.AP, c.Rank1, c.Gain = c.AP/float64(c.Queries), c.Rank1/float64(c.Queries), c.Gain/float64(max(c.Compared, 1))
	}
	slices.SortStableFunc(classes, func(a, b Class) int { return cmp.Compare(a.AP, b.AP) })
	return classes
}

// spread returns at most so many of the numbers below count, evenly spaced.
func spread(count, most int) []int {
	picked := make([]int, min(count, most))
	for i := range picked {
		picked[i] = i * count / len(picked)
	}
	return picked
}

// affordable returns the queries whose whole rankings can be looked through in a
// moment: all of them, unless the gallery is very large.
func affordable(t *experiments.Trained) []int {
	const entries = 10_000_000
	return spread(len(t.Queries), max(20, entries/max(len(t.Gallery), 1)))
}
