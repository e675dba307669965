// Package metrics scores rankings: CMC, average precision and precision curves.
package metrics

import (
	"errors"
	"fmt"
	"slices"
)

// Form is a definition of average precision.
type Form string

// The forms of average precision.
const (
	Mean      Form = "mean"      // of the precision at each relevant item
	Trapezoid Form = "trapezoid" // the area under the precision-recall curve, as Oxford and Market-1501 take it
	Expected  Form = "expected"  // Mean, averaged exactly over every order of tied items
)

// StandardScope is the k of the map@k and precision@k that every run reports.
const StandardScope = 50

// Ranks lists the points of the CMC curve that are reported by name.
var Ranks = []int{1, 5, 10, 20, 30}

// Options chooses among the definitions.
type Options struct {
	Form Form
	// Scope adds map@Scope and precision@Scope to those at StandardScope.
	Scope int
	// ByRelevant divides AP@k by min(k, relevant items), not by the hits found.
	ByRelevant bool
}

// Scores is the outcome of a set of queries. Queries without any relevant item
// are left out of every mean.
type Scores struct {
	Named map[string]float64
	Valid int // queries that have a relevant item
	// AP and FirstMatch have an entry per query. FirstMatch counts from 1, and is
	// 0 for a query that was left out.
	AP         []float64
	FirstMatch []int
	// CMC[r−1] is the share of queries matched within rank r. It ends once it is 1.
	CMC []float64
	// PrecisionScope[i] is the precision of the first Scopes[i] results.
	Scopes         []int
	PrecisionScope []float64
	// PrecisionRecall[i] is the precision where recall reaches (i+1)/RecallLevels.
	PrecisionRecall []float64
}

// RecallLevels is the number of points on a precision-recall curve.
const RecallLevels = 20

// ErrNoValidQuery reports that there is nothing to score.
var ErrNoValidQuery = errors.New("no query has a relevant item in the gallery")

// outcome is all that the metrics need to know of one query's ranking.
type outcome struct {
	ranks    []int32 // of the relevant items, ascending, from 1
	size     int     // of the ranking, without ignored items
	expected float64 // AP over all orders of ties
}

// within returns the number of relevant items among the first k.
func (o outcome) within(k int) int {
	hits, _ := slices.BinarySearch(o.ranks, int32(k+1))
	return hits
}

func (o outcome) precision(k int) float64 { return float64(o.within(k)) / float64(min(k, o.size)) }

// precisionSum adds the precision at each of the first hits relevant items.
func (o outcome) precisionSum(hits int) (sum float64) {
	for i, rank := range o.ranks[:hits] {
		sum += float64(i+1) / float64(rank)
	}
	return sum
}

func (o outcome) averagePrecision(form Form) float64 {
	if form == Expected {
		return o.expected
	}
	sum := o.precisionSum(len(o.ranks))
	if form == Trapezoid { // average each with the precision one rank earlier, which is 1 at the start
		for i, rank := range o.ranks {
			if rank == 1 {
				sum++
			} else {
				sum += float64(i) / float64(rank-1)
			}
		}
		sum /= 2
	}
	return sum / float64(len(o.ranks))
}

func (o outcome) averagePrecisionAt(k int, byRelevant bool) float64 {
	hits := o.within(k)
	if byRelevant {
		return o.precisionSum(hits) / float64(min(k, len(o.ranks)))
	}
	return o.precisionSum(hits) / float64(max(hits, 1))
}

// querySummary holds one query's share of every score, so that its ranks, which
// can be many, need not be kept.
type querySummary struct {
	firstMatch int
	ap         float64
	apAt       [2]float64 // at StandardScope and Options.Scope
	atScope    [2]float64
	scope      []float32
	recall     [RecallLevels]float32
}

func summarise(o outcome, scopes []int, options Options) querySummary {
	if len(o.ranks) == 0 {
		return querySummary{}
	}
	s := querySummary{firstMatch: int(o.ranks[0]), ap: o.averagePrecision(options.Form), scope: make([]float32, len(scopes))}
	for i, k := range options.scopes() {
		s.apAt[i], s.atScope[i] = o.averagePrecisionAt(k, options.ByRelevant), o.precision(k)
	}
	for i, k := range scopes {
		s.scope[i] = float32(o.precision(k))
	}
	for level := range s.recall {
		hits := ((level+1)*len(o.ranks) + RecallLevels - 1) / RecallLevels
		s.recall[level] = float32(hits) / float32(o.ranks[hits-1])
	}
	return s
}

func (o Options) scopes() []int {
	if o.Scope == 0 || o.Scope == StandardScope {
		return []int{StandardScope}
	}
	return []int{StandardScope, o.Scope}
}

// Names lists the named scores, given Options.Scope.
func Names(scope int) []string {
	names := []string{"map"}
	for _, k := range (Options{Scope: scope}).scopes() {
		names = append(names, fmt.Sprint("map@", k), fmt.Sprint("precision@", k))
	}
	for _, rank := range Ranks {
		names = append(names, fmt.Sprint("rank", rank))
	}
	return names
}

// curveScopes returns 1 to 9, then the tens up to 1,000, as far as the gallery goes.
func curveScopes(gallery int) (scopes []int) {
	for k := 1; k <= min(gallery, 1000); k++ {
		if k < 10 || k%10 == 0 {
			scopes = append(scopes, k)
		}
	}
	return scopes
}

func combine(queries []querySummary, scopes []int, options Options) (Scores, error) {
	s := Scores{Named: map[string]float64{}, Scopes: scopes,
		PrecisionScope: make([]float64, len(scopes)), PrecisionRecall: make([]float64, RecallLevels)}
	var valid []querySummary
	for _, q := range queries {
		s.AP, s.FirstMatch = append(s.AP, q.ap), append(s.FirstMatch, q.firstMatch)
		if q.firstMatch > 0 {
			valid = append(valid, q)
		}
	}
	if s.Valid = len(valid); s.Valid == 0 {
		return Scores{}, ErrNoValidQuery
	}
	mean := func(of func(*querySummary) float64) (sum float64) {
		for i := range valid {
			sum += of(&valid[i])
		}
		return sum / float64(len(valid))
	}
	s.Named["map"] = mean(func(q *querySummary) float64 { return q.ap })
	for i, k := range options.scopes() {
		s.Named[fmt.Sprint("map@", k)] = mean(func(q *querySummary) float64 { return q.apAt[i] })
		s.Named[fmt.Sprint("precision@", k)] = mean(func(q *querySummary) float64 { return q.atScope[i] })
	}
	for i := range scopes {
		s.PrecisionScope[i] = mean(func(q *querySummary) float64 { return float64(q.scope[i]) })
	}
	for i := range RecallLevels {
		s.PrecisionRecall[i] = mean(func(q *querySummary) float64 { return float64(q.recall[i]) })
	}
	s.CMC = cmc(s.FirstMatch, s.Valid)
	for _, rank := range Ranks {
		s.Named[fmt.Sprint("rank", rank)] = s.CMC[min(rank, len(s.CMC))-1]
	}
	return s, nil
}

func cmc(firstMatches []int, valid int) []float64 {
	matchedAt := make([]int, slices.Max(firstMatches)+1)
	for _, rank := range firstMatches {
		matchedAt[rank]++
	}
	curve, matched := make([]float64, len(matchedAt)-1), 0
	for i := range curve {
		matched += matchedAt[i+1]
		curve[i] = float64(matched) / float64(valid)
	}
	return curve
}
