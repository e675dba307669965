package sweeps

import (
	"cmp"
	"context"
	"math"
	"slices"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/experiments/report"
	"ranklab/experiments/sweep"
	"ranklab/tui/internal/export"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/lab"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/scores"
	"ranklab/tui/internal/widget/chart"
	"ranklab/tui/internal/widget/editor"
	"ranklab/tui/internal/widget/heatmap"
	"ranklab/tui/internal/widget/picker"
)

type plotKind int

const (
	noPlot plotKind = iota
	linePlot
	heatPlot
)

func (w *screen) plotKind() plotKind {
	r := w.outcome.Request
	switch {
	case len(r.Axes) == 1 && len(w.line()) > 1:
		return linePlot
	case len(r.Axes) == 2 && r.Search == sweep.Grid:
		return heatPlot
	}
	return noPlot
}

func (w *screen) tabled() bool { return w.kept.Table || w.plotKind() == noPlot }

// x returns a trial's value on the first axis, if it is a number.
func (w *screen) x(trial int) (float64, bool) {
	value, ok := w.outcome.Trials[trial].Setting[w.outcome.Request.Axes[0].Param].(float64)
	return value, ok
}

// line returns the trials that have a place on a number line, from left to right.
func (w *screen) line() (trials []int) {
	for i := range w.outcome.Trials {
		if _, ok := w.x(i); ok {
			trials = append(trials, i)
		}
	}
	slices.SortStableFunc(trials, func(a, b int) int {
		xa, _ := w.x(a)
		xb, _ := w.x(b)
		return cmp.Compare(xa, xb)
	})
	return trials
}

// movingKeys returns the bindings that choose a trial in the view on show.
func (w *screen) movingKeys() keys.Table {
	if len(w.outcome.Trials) == 0 {
		return nil
	}
	at := w.selected()
	switch {
	case w.tabled():
		table := w.grid.Keys()
		for i, b := range table {
			table[i].Do = func() { w.moved = true; b.Do() }
		}
		return table
	case w.plotKind() == linePlot:
		line := w.line()
		step := func(by int) { w.choose(line[min(max(slices.Index(line, at)+by, 0), len(line)-1)]) }
		return append(keys.Sideways("choose", "choose a trial", step), keys.Table{{Keys: "up", Do: func() { step(-1) }}, {Keys: "down", Do: func() { step(1) }},
			chart.Explore(w.desk.Styles, w.desk.Open, chart.Explorer{Chart: w.chart})}...)
	}
	across := len(w.outcome.Request.Axes[1].Values) // a grid's last axis varies fastest
	return append(keys.Sideways("choose", "choose a trial; ↑↓ too", func(by int) { w.choose(at - at%across + min(max(at%across+by, 0), across-1)) }),
		keys.Binding{Keys: "up", Do: func() { w.choose(at - across) }}, keys.Binding{Keys: "down", Do: func() { w.choose(at + across) }})
}

// mean returns a trial's mean score, or NaN if it has none.
func mean(trial sweep.Trial) float64 {
	if trial.Status != experiments.Done {
		return math.NaN()
	}
	return trial.Score.Mean
}

func (w *screen) frame() report.Frame {
	r := w.outcome.Request
	return report.Frame{Title: r.Base.Method + ": " + report.MetricTitle(r.Metric) + " on " + string(r.Base.Side) + " (exploratory)",
		Caption: look.Dotted(lab.DataName(r.Base), lab.Protocol(r.Base))}
}

// lineFigure and heatFigure hold what both the screen and an exported file draw.
func (w *screen) lineFigure() report.LineFigure {
	r := w.outcome.Request
	f := report.LineFigure{Frame: w.frame(), Series: make([]report.Series, 1)}
	f.X, f.Y = label(r.Base.Method, r.Axes[0].Param), report.MetricTitle(r.Metric)
	curve := &f.Series[0]
	for _, i := range w.line() {
		x, _ := w.x(i)
		trial := w.outcome.Trials[i]
		curve.X, curve.Y = append(curve.X, x), append(curve.Y, scores.Scaled(mean(trial), w.scale()))
		curve.Spread = append(curve.Spread, scores.Scaled(trial.Score.Std, w.scale()))
	}
	p, _ := algos.FindParam(lab.Params(r.Base), r.Axes[0].Param)
	f.LogX = p.Log && curve.X[0] > 0
	return f
}

func (w *screen) heatFigure() report.HeatMap {
	r := w.outcome.Request
	names := func(axis sweep.Axis) (texts []string) {
		for _, value := range axis.Values {
			texts = append(texts, editor.Show(value))
		}
		return texts
	}
	f := report.HeatMap{Frame: w.frame(), Rows: names(r.Axes[0]), Columns: names(r.Axes[1]), Scale: w.scale()}
	f.Y, f.X = label(r.Base.Method, r.Axes[0].Param), label(r.Base.Method, r.Axes[1].Param)
	for trials := range slices.Chunk(w.outcome.Trials, len(f.Columns)) {
		row := make([]float64, len(trials))
		for j, trial := range trials {
			row[j] = mean(trial)
		}
		f.Values = append(f.Values, row)
	}
	return f
}

// chart draws a sweep of one number.
func (w *screen) chart() (c chart.Chart) {
	if w.plotKind() != linePlot {
		return c
	}
	f := w.lineFigure()
	curve := f.Series[0]
	c = chart.Chart{Title: f.Title, X: chart.Axis{Label: f.X, Log: f.LogX, Include: curve.X}, Y: chart.Axis{Label: f.Y}, Dots: true,
		Series: []chart.Series{{Name: w.outcome.Request.Base.Method, X: curve.X, Y: curve.Y}}, NoLegend: true, Format: scores.Format(w.scale(), false)}
	if len(curve.X) <= 9 {
		c.X.Ticks = slices.Compact(slices.Clone(curve.X))
	}
	c.Focus, _ = w.x(w.selected())
	w.addPinned(&c)
	return c
}

func (w *screen) plot(s *look.Styles, width, height int) look.Block {
	at := w.selected()
	if w.plotKind() == linePlot {
		c := w.chart()
		if i, curve := slices.Index(w.line(), at), c.Series[0]; i >= 0 {
			c.Series = slices.Insert(c.Series, 0, chart.Series{X: curve.X[i : i+1], Y: curve.Y[i : i+1], Style: 2, Point: '◆'})
		}
		return c.View(s, width, height)
	}
	f, best := w.heatFigure(), w.outcome.Best()
	across := len(f.Columns)
	m := heatmap.Map{RowLabel: f.Y, ColumnLabel: f.X, Rows: f.Rows, Columns: f.Columns, Row: at / across, Column: at % across,
		Select: func(row, column int) { w.choose(row*across + column) }, Format: w.scale().Score}
	for i, row := range f.Values {
		m.Cells = append(m.Cells, nil)
		for j, value := range row {
			m.Cells[i] = append(m.Cells[i], heatmap.Cell{Value: value, Text: w.score(w.outcome.Trials[i*across+j], false), Best: i*across+j == best})
		}
	}
	return m.View(s, width, height)
}

func (w *screen) export() {
	o := w.outcome
	forms := slices.DeleteFunc(w.exports.Forms(o.Tuned.Method+"-tuned", []*experiments.Result{o.Tuned}), func(f export.Form) bool {
		return f.WhyNot != "" || f.Name == "arrays" || f.Name == "spec" // it has a model and a setting for each split
	})
	for i := range forms {
		forms[i].Group = "The tuned test score"
	}
	if kind := w.plotKind(); kind != noPlot {
		var figure report.Figure
		if kind == linePlot {
			figure = w.lineFigure()
		} else {
			figure = w.heatFigure()
		}
		forms = slices.Insert(forms, 0, export.Form{
			Item: picker.Item{Group: "The sweep", Name: "plot", Summary: ".pdf, .svg or .png, as on the screen"},
			File: o.Tuned.Method + "-sweep.pdf", Endings: export.FigureEndings,
			Write: func(ctx context.Context, path string) error {
				return w.work.Runner.WriteOutput(ctx, path, []experiments.Summary{o.Tuned.Summary}, func(path string) error {
					return report.WriteFigure(path, figure, report.Commands([]*experiments.Result{o.Tuned})...)
				})
			},
		})
	}
	w.exports.Choose("the sweep", forms)
}
