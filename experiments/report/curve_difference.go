package report

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"ranklab/experiments"
)

// CurveDifference is a run's curve minus a base run's, in fractions.
type CurveDifference struct {
	X, Mean []float64
	// Low and High bound Student's 95% interval at each point, taken alone, over the
	// N splits that were paired. They are nil if N is below 2. N is 0 for a run that
	// was stored with its mean curve only.
	Low, High []float64
	N         int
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
		d.N++
	}
	if d.N == 0 {
		return d
	}
	var reach float64 // of the interval, in standard deviations
	if n := float64(d.N); d.N > 1 {
		reach = distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(1-level/2) / math.Sqrt(n)
	}
	d.X = xs
	for _, values := range gaps {
		mean, deviation := stat.MeanStdDev(values, nil)
		if d.Mean = append(d.Mean, mean); d.N > 1 {
			d.Low, d.High = append(d.Low, mean-reach*deviation), append(d.High, mean+reach*deviation)
		}
	}
	return d
}

func compareMeans(run, base *experiments.Result, kind FigureKind, xs []float64) (d CurveDifference) {
	if run.FirstSplit != base.FirstSplit || len(run.Queries) != len(base.Queries) {
		return d
	}
	d.X, d.Mean = xs, CurveAt(run, kind, xs)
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
