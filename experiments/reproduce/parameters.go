package reproduce

import (
	"math"
	"slices"
	"strconv"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/experiments/report"
)

// axis is a parameter and the values that it takes.
type axis struct {
	param  string
	values []float64
}

func (a axis) label(run *experiments.Result) string {
	method, _ := algos.Lookup(run.Method)
	p, _ := algos.FindParam(method.Params, a.param)
	return p.Label()
}

func (a axis) ticks() (ticks []string) {
	for _, value := range a.values {
		ticks = append(ticks, strconv.FormatFloat(value, 'g', -1, 64))
	}
	return ticks
}

// line holds a run for each value of an axis.
type line struct {
	axis
	log  bool
	runs []*experiments.Result
}

func (s *Study) line(base experiments.Spec, a axis, log bool) line {
	l := line{axis: a, log: log}
	for _, value := range a.values {
		l.runs = append(l.runs, s.want(with(base, a.param, value)))
	}
	return l
}

// matches asserts that one value beats the others that are picked.
func (l line) matches(winner float64, picked func(value float64) bool) (matches []match) {
	at := func(i int) contender { return contender{l.label(l.runs[i]) + " = " + l.ticks()[i], l.runs[i : i+1]} }
	for i, value := range l.values {
		if value != winner && picked(value) {
			matches = append(matches, match{at(slices.Index(l.values, winner)), at(i)})
		}
	}
	return matches
}

// figure places a value that the data capped at the value in effect.
func (l line) figure(prefix, metric string) []figure {
	scale, factor := report.ScaleOf(l.runs[0].Protocol), 1.0
	frame := report.Frame{Caption: captionOf(l.runs), X: l.label(l.runs[0]), Y: report.MetricTitle(metric)}
	if scale.Percent {
		factor, frame.Y = 100, frame.Y+" (%)"
	}
	var series report.Series
	for i, run := range l.runs {
		x, capped := run.Resolved[l.param]
		if !capped {
			x = l.values[i]
		}
		if stat := run.Metrics[metric]; isDone(run) && !slices.Contains(series.X, x) {
			series.X, series.Y = append(series.X, x), append(series.Y, factor*stat.Mean)
			if len(stat.Values) > 1 {
				series.Spread = append(series.Spread, factor*stat.Std)
			}
		}
	}
	if len(series.X) == 0 {
		return nil
	}
	if series.Spread != nil {
		frame.Caption += " · bars are ± one deviation"
	}
	return []figure{{prefix + "-" + l.param, report.LineFigure{Frame: frame, LogX: l.log, Series: []report.Series{series}}}}
}

// grid holds a run for each pair of values, by y and then x.
type grid struct {
	x, y axis
	runs [][]*experiments.Result
}

func (s *Study) grid(base experiments.Spec, x, y axis) grid {
	g := grid{x: x, y: y}
	for _, value := range y.values {
		g.runs = append(g.runs, s.line(with(base, y.param, value), x, false).runs)
	}
	return g
}

func (g grid) figure(prefix, metric string) []figure {
	all := slices.Concat(g.runs...)
	if !slices.ContainsFunc(all, isDone) {
		return nil
	}
	heat := report.HeatMap{
		Frame:   report.Frame{Title: report.MetricTitle(metric), Caption: captionOf(all) + " · exploratory", X: g.x.label(all[0]), Y: g.y.label(all[0])},
		Columns: g.x.ticks(), Rows: g.y.ticks(), Scale: report.ScaleOf(all[0].Protocol),
	}
	for _, runs := range g.runs {
		row := make([]float64, len(runs))
		for j, run := range runs {
			if row[j] = math.NaN(); isDone(run) {
				row[j] = run.Metrics[metric].Mean
			}
		}
		heat.Values = append(heat.Values, row)
	}
	return []figure{{prefix + "-" + g.x.param + "-" + g.y.param, heat}}
}

func captionOf(runs []*experiments.Result) string { return report.ByMetric(runs)[0].Caption }
