package experiments

import (
	"maps"

	"gonum.org/v1/gonum/stat"

	"ranklab/experiments/internal/metrics"
)

func newStat(values []float64) Stat {
	s := Stat{Mean: stat.Mean(values, nil), Values: values}
	if len(values) > 1 {
		s.Std = stat.StdDev(values, nil)
	}
	return s
}

func namedStats(parts []metrics.Scores) map[string]Stat {
	stats := map[string]Stat{}
	for name := range parts[len(parts)-1].Named { // splits from the store may have more
		values := make([]float64, len(parts))
		for i, part := range parts {
			values[i] = part.Named[name]
		}
		stats[name] = newStat(values)
	}
	return stats
}

// meanScores averages the scores and curves of folds or splits, and joins their
// queries.
func meanScores(parts []metrics.Scores) metrics.Scores {
	mean := metrics.Scores{Named: map[string]float64{}, Scopes: parts[0].Scopes}
	for name, s := range namedStats(parts) {
		mean.Named[name] = s.Mean
	}
	longestCMC := 0
	for _, part := range parts {
		mean.Valid, mean.Separation = mean.Valid+part.Valid, mean.Separation.Plus(part.Separation)
		mean.AP, mean.FirstMatch = append(mean.AP, part.AP...), append(mean.FirstMatch, part.FirstMatch...)
		longestCMC = max(longestCMC, len(part.CMC))
		if len(part.Scopes) < len(mean.Scopes) {
			mean.Scopes = part.Scopes
		}
	}
	// A curve that ends early stays at its last value. The mean is a running one, so
	// that it comes to the same when the first parts are replaced by their own mean.
	average := func(points int, of func(metrics.Scores) []float64) []float64 {
		means := make([]float64, points)
		for n, part := range parts {
			curve := of(part)
			for i := range means {
				means[i] += (curve[min(i, len(curve)-1)] - means[i]) / float64(n+1)
			}
		}
		return means
	}
	mean.CMC = average(longestCMC, func(s metrics.Scores) []float64 { return s.CMC })
	mean.PrecisionScope = average(len(mean.Scopes), func(s metrics.Scores) []float64 { return s.PrecisionScope })
	mean.PrecisionRecall = average(metrics.RecallLevels, func(s metrics.Scores) []float64 { return s.PrecisionRecall })
	return mean
}

func curvesOf(s metrics.Scores) Curves {
	curve := func(y []float64, x func(i int) float64) Curve {
		c := Curve{X: make([]float64, len(y)), Y: y}
		for i := range y {
			c.X[i] = x(i)
		}
		return c
	}
	return Curves{
		CMC:             curve(s.CMC, func(i int) float64 { return float64(i + 1) }),
		PrecisionScope:  curve(s.PrecisionScope, func(i int) float64 { return float64(s.Scopes[i]) }),
		PrecisionRecall: curve(s.PrecisionRecall, func(i int) float64 { return float64(i+1) / metrics.RecallLevels }),
	}
}

// splitScores returns the scores of each split of a finished run, all with its mean curves.
func (r *Result) splitScores() []metrics.Scores {
	parts := make([]metrics.Scores, r.Splits)
	for i := range parts {
		parts[i] = metrics.Scores{Named: map[string]float64{}, CMC: r.Curves.CMC.Y,
			PrecisionScope: r.Curves.PrecisionScope.Y, PrecisionRecall: r.Curves.PrecisionRecall.Y}
		for name, score := range r.Metrics {
			parts[i].Named[name] = score.Values[i]
		}
		for _, scope := range r.Curves.PrecisionScope.X {
			parts[i].Scopes = append(parts[i].Scopes, int(scope))
		}
	}
	return parts
}

// Join returns finished runs of one split each as a single result over all their
// splits, which must follow each other. The rest is taken from the first.
func Join(runs []*Result) *Result {
	joined := *runs[0]
	joined.Splits, joined.TrainSeconds, joined.Reused, joined.Label = len(runs), 0, false, Label{}
	joined.PerSplit, joined.Queries, joined.Trace, joined.QuerySeconds = nil, nil, []TracePoint{}, 0
	var parts []metrics.Scores
	for _, run := range runs {
		parts = append(parts, run.splitScores()...)
		joined.PerSplit, joined.Queries = append(joined.PerSplit, run.PerSplit...), append(joined.Queries, run.Queries...)
		joined.warn(run.Warnings...)
		joined.Trace = append(joined.Trace, run.Trace...)
		joined.TrainSeconds += run.TrainSeconds / float64(len(runs))
		joined.QuerySeconds += run.QuerySeconds / float64(len(runs))
		joined.CodeBytes = max(joined.CodeBytes, run.CodeBytes)
	}
	for _, part := range parts { // a stored run may have gained scores that the others lack
		maps.DeleteFunc(parts[len(parts)-1].Named, func(name string, _ float64) bool { _, scored := part.Named[name]; return !scored })
	}
	joined.Metrics, joined.Curves = namedStats(parts), curvesOf(meanScores(parts))
	return &joined
}
