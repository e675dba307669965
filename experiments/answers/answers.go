// Package answers looks at a run query by query: which it fails, which it wins or
// loses against another run, which classes it confuses, and what it finds for a new
// query. It draws nothing.
package answers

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
	Other Score // zero if the run that it is compared with did not score it
}

// FirstMatch returns the rank of a ranking's first match, or 0 if it has none. It is the
// stored one unless the model had to be trained again, and came out otherwise: after a
// revision of its method, on another processor, or from code that draws its own random numbers.
func FirstMatch(ranking []experiments.Match) int {
	return 1 + slices.IndexFunc(ranking, func(m experiments.Match) bool { return m.Relevant })
}

// Compared reports whether both runs scored the query.
func (q Query) Compared() bool { return q.FirstMatch > 0 && q.Other.FirstMatch > 0 }

// Gain returns the query's AP less the other run's.
func (q Query) Gain() float64 { return q.AP - q.Other.AP }

// Queries returns the scores that evaluation gave to a split's queries. Other may be nil.
func Queries(rows []int, split int, run, other *experiments.Result) []Query {
	own, others := scoresByRow(run, split), scoresByRow(other, split)
	queries := make([]Query, len(rows))
	for i, row := range rows {
		queries[i] = Query{i, row, own[row], others[row]}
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

// Tally counts the queries in which a run has a higher, a lower and the same AP as the other.
func Tally(queries []Query) (wins, losses, ties int) {
	for _, q := range queries {
		switch {
		case !q.Compared():
		case q.Gain() > 0:
			wins++
		case q.Gain() < 0:
			losses++
		default:
			ties++
		}
	}
	return wins, losses, ties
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

// Sample returns the queries whose whole rankings can be looked through in a moment,
// as places in Trained.Queries: all of them, or with a very large gallery an evenly
// spaced few.
func Sample(t *experiments.Trained) []int {
	const entries = 10_000_000
	picked := make([]int, min(len(t.Queries), max(20, entries/max(len(t.Gallery), 1))))
	for i := range picked {
		picked[i] = i * len(t.Queries) / len(picked)
	}
	return picked
}
