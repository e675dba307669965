package experiments

import (
	"math"
	"slices"

	"ranklab/experiments/internal/metrics"
	"ranklab/experiments/internal/protocol"
)

// Data with one fixed split puts the same queries to every run, so two runs are
// compared over those. Queries of one identity succeed or fail together, and are
// therefore taken as one observation.

// QueryGroups holds what a paired test over one split's queries needs.
type QueryGroups struct {
	// Unit says what the groups are: "identities", "classes", or "queries" if each
	// query stands alone.
	Unit string `json:"unit"`
	Of   []int  `json:"of"` // each query's group
	// Scores has each query's score in every metric, or −1 where it does not count.
	Scores map[string][]float32 `json:"scores"`
}

// testsQueries reports whether the run is scored on the data's one fixed split.
func (p *plan) testsQueries() bool { return p.Side == Test && len(p.protocol.OwnSplits()) == 1 }

// lacksGroups reports whether a stored run needs its queries' groups, which release 1.0 did not keep.
func (p *plan) lacksGroups(stored *Result) bool {
	return p.testsQueries() && len(stored.Queries) > 0 && stored.Queries[0].Groups == nil
}

// queryGroups returns the groups of a scored split, or nil if it is no fixed one.
func (p *plan) queryGroups(rows protocol.Split, scores metrics.Scores) *QueryGroups {
	if !p.testsQueries() {
		return nil
	}
	groups := &QueryGroups{Unit: "queries", Of: rows.Queries, Scores: map[string][]float32{}}
	if d := p.protocol.Data; p.classesAreSampled(rows) {
		if groups.Unit, groups.Of = "classes", protocol.Pick(d.Labels, rows.Queries); p.protocol.UnseenClasses || d.Cameras != nil {
			groups.Unit = "identities"
		}
	}
	for name, values := range scores.PerQuery {
		groups.Scores[name] = make([]float32, len(values))
		for i, value := range values {
			if groups.Scores[name][i] = float32(value); math.IsNaN(value) {
				groups.Scores[name][i] = -1
			}
		}
	}
	return groups
}

// classesAreSampled reports whether the queries' classes stand for others like them. A
// handful of classes that are also trained on do not: they are the task itself.
func (p *plan) classesAreSampled(rows protocol.Split) bool {
	const handful = 20
	d := p.protocol.Data
	distinct := func(rows []int) []int {
		return slices.Compact(slices.Sorted(slices.Values(protocol.Pick(d.Labels, rows))))
	}
	classes := distinct(rows.Queries)
	if d.LabelSets != nil || len(classes) < 2 {
		return false
	}
	if len(classes) > handful || p.protocol.UnseenClasses || d.Cameras != nil || d.GroundTruth != nil {
		return true
	}
	trained := distinct(p.protocol.Test(p.FirstSplit).Train)
	return slices.ContainsFunc(classes, func(class int) bool { return !slices.Contains(trained, class) })
}
