package report

import (
	"math"
	"testing"

	"ranklab/experiments"
)

func runOfSplits(splits ...experiments.QueryScores) *experiments.Result {
	return &experiments.Result{Queries: splits, Curves: experiments.Curves{PrecisionScope: experiments.Curve{X: []float64{1}, Y: []float64{float64(splits[0].FirstMatch[0]) / 10}}}}
}

func TestCurvesArePairedSplitBySplit(t *testing.T) {
	split := func(number int, precision float64, firstMatches ...int) experiments.QueryScores {
		return experiments.QueryScores{Split: number, PrecisionScope: []float64{precision}, FirstMatch: firstMatches}
	}
	run := runOfSplits(split(0, 0.6, 1, 1, 0), split(1, 0.4, 1, 3, 0), split(2, 0.9, 2, 2, 0))
	base := runOfSplits(split(0, 0.5, 3, 1, 0), split(1, 0.2, 2, 3, 0), split(2, 0.6, 3, 2, 0), split(3, 0, 9, 9, 0))
	// The differences 0.1, 0.2 and 0.3 have a deviation of 0.1, and tables give t = 4.303 for 2 degrees of freedom.
	d, half := CompareCurves(run, base, PrecisionScope, []float64{1}), 4.303*0.1/math.Sqrt(3)
	if d.Caveat != "" || math.Abs(d.Mean[0]-0.2) > 1e-12 || math.Abs(d.Low[0]-(0.2-half)) > 1e-4 || math.Abs(d.High[0]-(0.2+half)) > 1e-4 {
		t.Errorf("precision differs by %+v", d)
	}
	// Of the two queries that have a match, run finds one more at rank 1 in two splits, and at rank 2 in two.
	if d = CompareCurves(run, base, CMC, []float64{1, 2, 3}); math.Abs(d.Mean[0]-1.0/3) > 1e-12 || math.Abs(d.Mean[1]-1.0/3) > 1e-12 || d.Mean[2] != 0 {
		t.Errorf("CMC differs by %+v", d)
	}
	base.Queries, base.Queries[0].PrecisionScope = base.Queries[:3], nil
	if d = CompareCurves(run, base, PrecisionScope, []float64{1}); d.Caveat == "" || d.Low != nil || math.Abs(d.Mean[0]+0.2) > 1e-12 {
		t.Errorf("with only the mean curves, 0.1 and 0.3, precision differs by %+v", d)
	}
	if base.Seed++; CompareCurves(run, base, CMC, []float64{1}).X != nil {
		t.Error("runs of other splits were paired")
	}
}

func TestOnAFixedSplitTheIntervalIsTheTables(t *testing.T) {
	made := func(firstMatches ...int) *experiments.Result {
		hits := make([]float32, len(firstMatches))
		for i, rank := range firstMatches {
			hits[i] = map[int]float32{0: -1, 1: 1}[rank]
		}
		split := experiments.QueryScores{FirstMatch: firstMatches, PrecisionScope: []float64{0.5},
			Groups: &experiments.QueryGroups{Unit: "identities", Of: []int{7, 7, 3, 3, 5, 9, 9}, Scores: map[string][]float32{"rank1": hits}}}
		repeat := split
		repeat.Split++
		run := runOfSplits(split, repeat)
		run.Metrics = map[string]experiments.Stat{"rank1": {Values: []float64{0, 0}}}
		return run
	}
	run, base := made(1, 1, 2, 1, 4, 0, 1), made(2, 3, 1, 1, 9, 0, 2)
	want, err := Compare(run, base, "rank1")
	if d := CompareCurves(run, base, CMC, []float64{1, 2}); err != nil || math.Abs(d.Low[0]-want.Low)+math.Abs(d.High[0]-want.High)+math.Abs(d.Mean[0]-want.Mean) > 1e-9 {
		t.Errorf("the curve has %+v, and the table %+v (%v)", d, want, err)
	}
	if d := CompareCurves(run, base, PrecisionScope, []float64{1}); d.Low != nil || d.Caveat == "" {
		t.Errorf("repeats of one split gave the interval %+v", d)
	}
}
