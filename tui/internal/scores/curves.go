package scores

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"ranklab/experiments"
	"ranklab/experiments/report"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/widget/chart"
)

// Plot is one of the three curves of a result.
type Plot struct {
	Title string
	kind  report.FigureKind
	x, y  string
	focus float64 // the x that the tables report, or a middling one
}

// The plots.
var (
	CMC             = Plot{"CMC", report.CMC, "rank", "matched", 1}
	PrecisionScope  = Plot{"Precision-scope", report.PrecisionScope, "retrieved", "precision", 50}
	PrecisionRecall = Plot{"Precision-recall", report.PrecisionRecall, "recall", "precision", 0.5}
)

// Plots returns the three, the one that a protocol's papers draw first.
func Plots(protocol string) []Plot {
	if report.UsualFigures(protocol)[0] != report.CMC {
		return []Plot{PrecisionScope, PrecisionRecall, CMC}
	}
	return []Plot{CMC, PrecisionScope, PrecisionRecall}
}

// places returns the xs at which runs are drawn. CMC ends at rank 30, as the papers'
// tables do, unless it is wanted whole; beyond rank 100 it then goes by steps of 2%.
func (p Plot) places(lines []Line, whole bool) (xs []float64) {
	last := 0.0
	for _, line := range lines {
		switch curves := line.Run.Curves; {
		case p == CMC:
			last = max(last, float64(len(curves.CMC.X)))
		case p == PrecisionScope && len(curves.PrecisionScope.X) > len(xs): // a smaller gallery only ends it sooner
			xs = curves.PrecisionScope.X
		case p == PrecisionRecall && len(curves.PrecisionRecall.X) > len(xs):
			xs = curves.PrecisionRecall.X
		}
	}
	if !whole {
		last = min(last, 30)
	}
	for rank := 1.0; rank < last; rank += max(math.Floor(rank/50), 1) {
		xs = append(xs, rank)
	}
	if last > 0 {
		xs = append(xs, last)
	}
	return xs
}

// Line is a run on a plot.
type Line struct {
	Run   *experiments.Result
	Name  string
	Style int
}

// Curves says how runs' curves are compared. Its exported fields are worth remembering.
type Curves struct {
	Log bool // of an x axis that counts ranks
	// Difference draws each run minus the base, with its interval.
	Difference bool

	gaps map[gapKey]report.CurveDifference // too slow to work out for each frame
}

type gapKey struct {
	run, base *experiments.Result
	kind      report.FigureKind
	places    int
}

// Keys returns the bindings that change the view.
func (v *Curves) Keys() keys.Table {
	short := "difference"
	if v.Difference {
		short = "curves"
	}
	return keys.Table{
		{Keys: "d", Short: short, Help: "curves, or their differences", Do: func() { v.Difference = !v.Difference }},
		{Keys: "l", Short: "log", Help: "log axis, over every rank", Do: func() { v.Log = !v.Log }},
	}
}

// Chart draws one or more lines, a series for each. base numbers the one that
// differences are taken from.
func (v *Curves) Chart(p Plot, lines []Line, base int) chart.Chart {
	scale, xs := report.ScaleOf(lines[0].Run.Protocol), p.places(lines, v.Log)
	counts := p != PrecisionRecall
	c := chart.Chart{Title: p.Title, X: chart.Axis{Label: p.x, Whole: counts, Log: v.Log && counts}, Y: chart.Axis{Label: p.y},
		Format: Format(scale, false), Focus: p.focus}
	if scale.Percent {
		c.Y.Label += ", %"
	}
	differences := v.Difference && len(lines) > 1
	caveat := ""
	for i, line := range lines {
		series := chart.Series{Name: line.Name, Style: line.Style, X: xs}
		if !differences {
			series.Y = scaledAll(report.CurveAt(line.Run, p.kind, xs), scale)
		} else if gap := v.gap(line.Run, lines[base].Run, p.kind, xs); len(gap.X) > 0 {
			if series.Y = scaledAll(gap.Mean, scale); i != base {
				series.Low, series.High, caveat = scaledAll(gap.Low, scale), scaledAll(gap.High, scale), cmp.Or(caveat, gap.Caveat)
			}
		}
		c.Series = append(c.Series, series)
	}
	if differences {
		c = AsDifference(c, scale, lines[base].Name)
		c.Note = cmp.Or(caveat, c.Note)
	}
	return c
}

func (v *Curves) gap(run, base *experiments.Result, kind report.FigureKind, xs []float64) report.CurveDifference {
	const most = 64 // above what one frame needs
	key := gapKey{run, base, kind, len(xs)}
	gap, known := v.gaps[key]
	if !known || len(gap.X) > 0 && !slices.Equal(gap.X, xs) {
		if v.gaps == nil || len(v.gaps) >= most {
			v.gaps = map[gapKey]report.CurveDifference{}
		}
		gap = report.CompareCurves(run, base, kind, xs)
		v.gaps[key] = gap
	}
	return gap
}

// AsDifference labels a chart whose series are differences from the named base.
func AsDifference(c chart.Chart, scale report.Scale, base string) chart.Chart {
	c.Title, c.Y.Label, c.Y.Include = c.Title+" minus "+base, "Δ "+c.Y.Label, []float64{0}
	c.Format, c.Note = Format(scale, true), "shaded: 95% interval at each point"
	return c
}

// Format returns the function that writes values which have been Scaled.
func Format(scale report.Scale, signed bool) func(float64) string {
	if signed {
		return func(value float64) string { return fmt.Sprintf("%+.*f", scale.Digits, value) }
	}
	return func(value float64) string { return fmt.Sprintf("%.*f", scale.Digits, value) }
}

func scaledAll(fractions []float64, scale report.Scale) []float64 {
	values := make([]float64, len(fractions))
	for i, fraction := range fractions {
		values[i] = Scaled(fraction, scale)
	}
	return values
}
