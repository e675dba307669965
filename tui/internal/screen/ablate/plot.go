package ablate

import (
	"slices"

	"ranklab/experiments"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/scores"
	"ranklab/tui/internal/widget/chart"
	"ranklab/tui/internal/widget/table"
)

// plotView says what the plot shows.
type plotView struct {
	scores.Curves
	Plot int // among scores.Plots
}

func (a *screen) plotKeys() keys.Table {
	if len(a.sheets) == 0 {
		return nil
	}
	return append(keys.Table{a.explore()}, a.viewKeys().Quiet()...)
}

func (a *screen) explore() keys.Binding {
	return chart.Explore(a.desk.Styles, a.desk.Open, chart.Explorer{Chart: a.chart, Choose: a.chooseRow, More: a.viewKeys})
}

func (a *screen) viewKeys() keys.Table {
	view := a.curves.Keys()
	if len(a.sheets) > 0 && a.sheets[a.sheet].byLength() {
		return view[:1]
	}
	return append(view, keys.Binding{Keys: "c", Short: "next plot", Help: "next kind of curve", Do: func() { a.curves.Plot++ }})
}

func (a *screen) chooseRow(by int) {
	rows := a.grid.Rows()
	if at := slices.IndexFunc(rows, func(row table.Row) bool { return row.Key == a.grid.Selected() }); at >= 0 {
		a.grid.Select(rows[min(max(at+by, 0), len(rows)-1)].Key)
	}
}

// chart draws every row, or the selected one and the base if there are too many
// to tell apart.
func (a *screen) chart() (c chart.Chart) {
	if len(a.sheets) == 0 {
		return c
	}
	sh, selected := a.sheets[a.sheet], max(a.selectedRow(), 0)
	rows := slices.Compact([]int{sh.base, selected})
	if sh.allDrawn() {
		rows = rows[:0]
		for i := range sh.Rows {
			rows = append(rows, i)
		}
	}
	if sh.byLength() {
		c = sh.lengthChart(rows, a.curves.Difference)
	} else {
		lines := make([]scores.Line, len(rows))
		for style, i := range rows {
			if lines[style] = (scores.Line{Run: sh.Rows[i].Cells[sh.main()].Run, Name: sh.Rows[i].Label, Style: style}); lines[style].Run == nil {
				lines[style].Run = &experiments.Result{Summary: experiments.Summary{Spec: sh.Runs[0].Spec}}
			}
		}
		plots := scores.Plots(sh.Runs[0].Protocol)
		c = a.curves.Chart(plots[max(a.curves.Plot, 0)%len(plots)], lines, slices.Index(rows, sh.base))
	}
	if sh.tuned() {
		c.Title += ", tuned"
	}
	c.Selected, c.NoLegend = slices.Index(rows, selected), sh.allDrawn() // the table is then the legend
	return c
}

func (sh sheet) allDrawn() bool { return len(sh.Rows) <= chart.Styles }

// lengthChart draws the rows' scores against the code length, or the table's differences.
func (sh sheet) lengthChart(rows []int, differences bool) chart.Chart {
	c := chart.Chart{Title: sh.Title + " by code length", X: chart.Axis{Label: "bits", Log: true}, Y: chart.Axis{Label: sh.Title},
		Dots: true, Format: scores.Format(sh.Scale, false)}
	for _, column := range sh.Columns {
		c.X.Ticks = append(c.X.Ticks, float64(column.Bits))
	}
	c.X.Ticks = slices.Compact(c.X.Ticks)
	for style, i := range rows {
		series := chart.Series{Name: sh.Rows[i].Label, Style: style}
		for j, cell := range sh.Rows[i].Cells {
			d, y := sh.differences[j][i], cell.Mean
			switch {
			case sh.Columns[j].Tuned != sh.tuned(), cell.Status != experiments.Done, differences && d == nil && i != sh.base:
				continue
			case differences && d == nil:
				y = 0
			case differences:
				if y = d.Mean; d.Low < d.High {
					series.Bound(len(series.Y), scores.Scaled(d.Low, sh.Scale), scores.Scaled(d.High, sh.Scale))
				}
			}
			series.X, series.Y = append(series.X, float64(sh.Columns[j].Bits)), append(series.Y, scores.Scaled(y, sh.Scale))
		}
		c.Series = append(c.Series, series)
	}
	if differences {
		return scores.AsDifference(c, sh.Scale, sh.Rows[sh.base].Label)
	}
	return c
}

func (a *screen) plot(s *look.Styles, width, height int) look.Block {
	explore := a.explore()
	explore.Short = "cursor and zoom"
	return a.chart().Panel(s, append(keys.Table{explore}, a.viewKeys()...), width, height)
}
