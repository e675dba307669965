package report

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"ranklab/experiments"
	"ranklab/experiments/internal/stats"
)

// CurveDifference is a run's curve minus a base run's, in fractions.
type CurveDifference struct {
	X, Mean []float64
	// Low and High bound the 95% interval at each point, taken alone: over the splits that
	// were paired, or on data with one fixed split over the queries' groups, as Compare's is.
	Low, High []float64
	// Caveat says why they are nil, if they are.
	Caveat string
}

// CurveAt returns a run's mean curve of one kind at each of xs, and NaN where it has no point.
func CurveAt(run *experiments.Result, kind FigureKind, xs []float64) []float64 {
	curve, ys := meanCurve(run, kind), make([]float64, len(xs))
	for i, x := range xs {
		switch j, found := slices.BinarySearch(curve.X, x); {
		case found:
			ys[i] = curve.Y[j]
		case kind == CMC && j > 0 && j == len(curve.X): // it is stored only until it reaches 1
			ys[i] = curve.Y[j-1]
		default:
			ys[i] = math.NaN()
		}
	}
	return ys
}

func meanCurve(run *experiments.Result, kind FigureKind) experiments.Curve {
	switch kind {
	case CMC:
		return run.Curves.CMC
	case PrecisionScope:
		return run.Curves.PrecisionScope
	}
	return run.Curves.PrecisionRecall
}

// CompareCurves pairs two runs' curves at xs, which ascend, over the splits that both
// have finished. The result has no points if the runs cannot be paired.
func CompareCurves(run, base *experiments.Result, kind FigureKind, xs []float64) (d CurveDifference) {
	if testMismatch(run, base) != "" {
		return d
	}
	gaps := make([][]float64, len(xs))
	var shared [][2]experiments.QueryScores
	for _, split := range run.Queries {
		j := slices.IndexFunc(base.Queries, func(other experiments.QueryScores) bool { return other.Split == split.Split })
		if j < 0 {
			continue
		}
		own, other := splitCurve(run, split, kind, xs), splitCurve(base, base.Queries[j], kind, xs)
		if own == nil || other == nil {
			return compareMeans(run, base, kind, xs)
		}
		for i := range xs {
			gaps[i] = append(gaps[i], own[i]-other[i])
		}
		shared = append(shared, [2]experiments.QueryScores{split, base.Queries[j]})
	}
	if len(shared) == 0 {
		return d
	}
	for _, values := range gaps {
		d.X, d.Mean = xs, append(d.Mean, stat.Mean(values, nil))
	}
	switch fixed := cmp.Or(shared[0][0].Groups, shared[0][1].Groups); {
	case fixed != nil && kind == CMC:
		d.boundMatches(shared, fixed.Of)
	case fixed != nil: // repeats of it differ only in their random draws, and would give too narrow a band
		d.Caveat = "on a fixed split only CMC has an interval"
	case len(shared) == 1:
		d.Caveat = "one split gives no interval"
	default:
		for _, values := range gaps {
			low, high := stats.Interval(values, 1-level)
			d.Low, d.High = append(d.Low, low), append(d.High, high)
		}
	}
	return d
}

// boundMatches gives a difference of CMC curves its intervals over the groups of a fixed split's queries.
func (d *CurveDifference) boundMatches(shared [][2]experiments.QueryScores, groupOf []int) {
	numbers := map[int]int{}
	var sizes []float64
	var changes [][]float64 // by group, how its sum changes on reaching each of X
	for _, pair := range shared {
		for i, group := range groupOf[:min(len(groupOf), len(pair[0].FirstMatch), len(pair[1].FirstMatch))] {
			if pair[0].FirstMatch[i] == 0 {
				continue
			}
			if _, known := numbers[group]; !known {
				numbers[group], sizes, changes = len(sizes), append(sizes, 0), append(changes, make([]float64, len(d.X)+1))
			}
			sizes[numbers[group]]++
			for side, sign := range []float64{1, -1} {
				at, _ := slices.BinarySearch(d.X, float64(pair[side].FirstMatch[i]))
				changes[numbers[group]][at] += sign
			}
		}
	}
	if len(sizes) < 2 {
		d.Caveat = "one group of queries gives no interval"
		return
	}
	sums := make([]float64, len(sizes))
	for at := range d.X {
		for group := range sums {
			sums[group] += changes[group][at]
		}
		low, high := stats.GroupedInterval(sums, sizes, 1-level)
		d.Low, d.High = append(d.Low, low), append(d.High, high)
	}
}

func compareMeans(run, base *experiments.Result, kind FigureKind, xs []float64) (d CurveDifference) {
	if run.FirstSplit != base.FirstSplit || len(run.Queries) != len(base.Queries) {
		return d
	}
	d.X, d.Mean, d.Caveat = xs, CurveAt(run, kind, xs), "no interval for a run stored with mean curves only"
	for i, y := range CurveAt(base, kind, xs) {
		d.Mean[i] -= y
	}
	return d
}

// splitCurve returns one split's curve at xs, or nil if it was not stored.
func splitCurve(run *experiments.Result, split experiments.QueryScores, kind FigureKind, xs []float64) []float64 {
	ys := make([]float64, len(xs))
	if kind == CMC {
		ranks := slices.Sorted(slices.Values(split.FirstMatch))
		unmatched, _ := slices.BinarySearch(ranks, 1)
		for i, x := range xs {
			within, _ := slices.BinarySearch(ranks, int(x)+1)
			ys[i] = float64(within-unmatched) / float64(len(ranks)-unmatched)
		}
		return ys
	}
	stored, places := split.PrecisionRecall, meanCurve(run, kind).X
	if kind == PrecisionScope {
		stored = split.PrecisionScope
	}
	if stored == nil {
		return nil
	}
	for i, x := range xs {
		if j, found := slices.BinarySearch(places, x); found && j < len(stored) {
			ys[i] = stored[j]
		} else {
			ys[i] = math.NaN()
		}
	}
	return ys
}
