// Package metrics scores rankings. Each metric is one of Entries.
package metrics

import (
	"errors"
	"math"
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

// Options chooses the metrics, and among their definitions.
type Options struct {
	Form Form
	// Scope adds map@Scope and precision@Scope to the standard metrics.
	Scope int
	// ByRelevant divides AP@k by min(k, relevant items), not by the hits found.
	ByRelevant bool
	// Further names more metrics to score.
	Further []string
	// Progress, if set, gets a rising count of the queries that are done.
	Progress func(done, total int)
}

// Scores is the outcome of a set of queries. Queries without any relevant item
// are left out of every mean.
type Scores struct {
	Named map[string]float64
	// PerQuery has each query's share of Named, or NaN where the query does not count.
	PerQuery map[string][]float64
	Valid    int // queries that have a relevant item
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
	Separation      Separation
}

// RecallLevels is the number of points on a precision-recall curve.
const RecallLevels = 20

// ErrNoValidQuery reports that there is nothing to score.
var ErrNoValidQuery = errors.New("no query has a relevant item in the gallery")

// query is one query's ranking under one judgement.
type query struct {
	outcome
	task    *Task
	options *Options
	number  int
	// These have an entry per gallery item; exact only if a metric needs it.
	distances distances
	exact     []float32
	verdicts  []Verdict
	second    *ranker // for a metric that ranks anew, and must leave the outcome as it is
}

// summary holds one query's share of every score and curve, so that its ranks,
// which can be many, need not be kept.
type summary struct {
	values     []float64 // one per metric; NaN where the query does not count
	separation Separation
	firstMatch int
	ap         float64
	curves     []float32 // the precision at each scope, then at each recall level
}

func (s *summary) addCurves(q *query, scopes []int) {
	s.firstMatch, s.ap = int(q.ranks[0]), q.ap
	s.curves = make([]float32, 0, len(scopes)+RecallLevels)
	for _, k := range scopes {
		s.curves = append(s.curves, float32(q.precision(k)))
	}
	for level := range RecallLevels {
		hits := ((level+1)*len(q.ranks) + RecallLevels - 1) / RecallLevels
		s.curves = append(s.curves, float32(hits)/float32(q.ranks[hits-1]))
	}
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

// combine averages over the queries. A metric for which no query counts gets no score.
func combine(queries []summary, wanted []Metric, scopes []int) (Scores, error) {
	s, curves := Scores{Named: map[string]float64{}, PerQuery: map[string][]float64{}, Scopes: scopes}, make([]float64, len(scopes)+RecallLevels)
	for _, q := range queries {
		s.AP, s.FirstMatch, s.Valid = append(s.AP, q.ap), append(s.FirstMatch, q.firstMatch), s.Valid+min(q.firstMatch, 1)
		s.Separation = s.Separation.Plus(q.separation)
		for i, value := range q.curves {
			curves[i] += float64(value)
		}
	}
	if s.Valid == 0 {
		return Scores{}, ErrNoValidQuery
	}
	for i := range curves {
		curves[i] /= float64(s.Valid)
	}
	s.PrecisionScope, s.PrecisionRecall, s.CMC = curves[:len(scopes):len(scopes)], curves[len(scopes):], cmc(s.FirstMatch, s.Valid)
	for i, m := range wanted {
		var sum, counted float64
		values := make([]float64, len(queries))
		for j, q := range queries {
			if values[j] = q.values[i]; !math.IsNaN(q.values[i]) {
				sum, counted = sum+q.values[i], counted+1
			}
		}
		if counted > 0 {
			s.Named[m.Name], s.PerQuery[m.Name] = sum/counted, values
		}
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
