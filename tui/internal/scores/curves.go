package scores

import (
	"ranklab/experiments"
	"ranklab/experiments/report"
	"ranklab/tui/internal/widget/chart"
)

// Plot is one of the three curves of a result.
type Plot struct {
	Title string
	x, y  chart.Axis
	curve func(experiments.Curves) experiments.Curve
	// reach is the largest x that is drawn, or 0 for all.
	reach float64
}

// The plots.
var (
	CMC = Plot{"CMC", chart.Axis{Label: "rank", Whole: true}, chart.Axis{Label: "matched"},
		func(c experiments.Curves) experiments.Curve { return c.CMC }, 30}
	PrecisionScope = Plot{"Precision-scope", chart.Axis{Label: "retrieved", Whole: true}, chart.Axis{Label: "precision"},
		func(c experiments.Curves) experiments.Curve { return c.PrecisionScope }, 0}
	PrecisionRecall = Plot{"Precision-recall", chart.Axis{Label: "recall"}, chart.Axis{Label: "precision"},
		func(c experiments.Curves) experiments.Curve { return c.PrecisionRecall }, 0}
)

// Plots returns the three, the one that a protocol's papers draw first.
func Plots(protocol string) []Plot {
	if report.UsualFigures(protocol)[0] != report.CMC {
		return []Plot{PrecisionScope, PrecisionRecall, CMC}
	}
	return []Plot{CMC, PrecisionScope, PrecisionRecall}
}

// Chart returns the plot with no curves yet. A logarithmic x axis shows them whole.
func (p Plot) Chart(protocol string, log bool) chart.Chart {
	if p.x.Log = log; report.ScaleOf(protocol).Percent {
		p.y.Label += ", %"
	}
	return chart.Chart{X: p.x, Y: p.y}
}

// Add draws a run's curve on a chart of this plot.
func (p Plot) Add(c *chart.Chart, run *experiments.Result, name string, style int) {
	curve, series := p.curve(run.Curves), chart.Series{Name: name, Style: style}
	for i, x := range curve.X {
		if p.reach == 0 || c.X.Log || x <= p.reach {
			series.X, series.Y = append(series.X, x), append(series.Y, Scaled(curve.Y[i], report.ScaleOf(run.Protocol)))
		}
	}
	c.Series = append(c.Series, series)
}
