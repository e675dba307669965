package experiments

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
)

// Verification compares a stored run with a fresh one.
type Verification struct {
	ID string `json:"id"`
	// Same says that every score and every objective came out exactly as stored.
	Same bool `json:"same"`
	// Difference is the largest gap in any score's mean, deviation or value on a
	// split, and Score names that score.
	Difference float64 `json:"difference"`
	Score      string  `json:"score,omitempty"`
	// Cause is set if the record, the data or the method is known to have changed.
	Cause string `json:"cause,omitempty"`
}

// Verify runs a stored run again, from nothing cached in memory, and compares
// the two. It leaves the store as it is.
func (r *Runner) Verify(ctx context.Context, stored *Result, monitor *Monitor) (Verification, error) {
	if stored.Status != Done {
		return Verification{}, fmt.Errorf("run %s has no final scores to verify: its status is %s", stored.ID, stored.Status)
	}
	if stored.TunedBy != nil {
		return Verification{}, fmt.Errorf("%s joins the winners of a sweep, which are runs of their own: verify those", stored.ID)
	}
	cold, err := NewRunner(Config{Home: r.home, Consent: r.consent})
	if err != nil {
		return Verification{}, err
	}
	cold.inMemory, cold.host = r.inMemory, r.host
	spec := stored.Spec
	spec.Columns = slices.Sorted(maps.Keys(stored.Metrics))
	fresh, err := cold.Run(ctx, spec, RunOptions{Monitor: monitor, Fresh: true, Unsaved: true})
	if err != nil {
		return Verification{}, explainMoved(stored.Summary, err)
	}
	v, altered := Verification{ID: stored.ID}, false
	for _, name := range slices.Concat(KeyMetrics(stored.Protocol), spec.Columns) {
		was, now := stored.Metrics[name], fresh.Metrics[name]
		if gap := was.gap(now); gap > v.Difference {
			v.Difference, v.Score = gap, name
			altered = len(was.Values) != len(now.Values) || was.gap(newStat(was.Values)) > roundingGap
		}
	}
	if v.Difference == 0 {
		v.Score, v.Difference = detailsGap(stored, fresh)
		altered = v.Difference > 0
	}
	v.Same = v.Difference == 0 && len(stored.Trace) == len(fresh.Trace)
	for i := 0; v.Same && i < len(stored.Trace); i++ {
		v.Same = stored.Trace[i].Objective == fresh.Trace[i].Objective
	}
	switch {
	case altered:
		v.Cause = "its record has been altered: run it again with --fresh"
	case fresh.Fingerprint != stored.Fingerprint:
		v.Cause = "the data or its descriptors have changed"
	case fresh.Code != nil && stored.Code != nil && fresh.Code.Digest != stored.Code.Digest:
		v.Cause = "the method's source or its packages have changed"
	case fresh.ID != stored.ID:
		v.Cause = fmt.Sprintf("the method or the protocol has been revised since ranklab %s", stored.Version)
	}
	return v, nil
}

// detailsGap names the first of the curves and the queries' scores in which two runs
// differ by more than rounding, and gives the gap. Figures are drawn from these.
func detailsGap(a, b *Result) (what string, gap float64) {
	aps := func(r *Result) (all []float64) {
		for _, split := range r.Queries {
			all = append(all, split.AP...)
		}
		return all
	}
	for _, part := range []struct {
		what string
		a, b []float64
	}{
		{"the CMC curve", a.Curves.CMC.Y, b.Curves.CMC.Y},
		{"the precision-scope curve", a.Curves.PrecisionScope.Y, b.Curves.PrecisionScope.Y},
		{"the precision-recall curve", a.Curves.PrecisionRecall.Y, b.Curves.PrecisionRecall.Y},
		{"a query's AP", aps(a), aps(b)},
	} {
		if gap := (Stat{Values: part.a}).gap(Stat{Values: part.b}); gap > roundingGap {
			return part.what, gap
		}
	}
	return "", 0
}

// roundingGap is more than two processors' means of the same values can differ by.
const roundingGap = 1e-12

// gap returns the largest difference between two stats. Scores are fractions, so a
// missing value counts as the largest possible, 1.
func (s Stat) gap(other Stat) float64 {
	if len(s.Values) != len(other.Values) {
		return 1
	}
	gap := max(math.Abs(s.Mean-other.Mean), math.Abs(s.Std-other.Std))
	for i, value := range s.Values {
		gap = max(gap, math.Abs(value-other.Values[i]))
	}
	return gap
}
