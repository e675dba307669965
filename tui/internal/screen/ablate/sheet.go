package ablate

import (
	"context"
	"slices"

	"ranklab/experiments"
	"ranklab/experiments/report"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/scores"
	"ranklab/tui/internal/task"
	"ranklab/tui/internal/widget/chart"
	"ranklab/tui/internal/widget/table"
)

// sheet is a table with its paired tests.
type sheet struct {
	report.Table
	base        int
	differences [][]*report.Difference // by column and row; nil where none is made
	notes       []string
	warnings    []string
}

// rebuild lays the results out anew, in the background, since the tests take a while.
func (a *screen) rebuild() {
	if a.outdated = a.building.Running(); a.outdated {
		return
	}
	results, base := a.results, a.kept.Base
	a.building = task.Fetch(a.work.Tasks, func(context.Context) ([]sheet, error) { return build(results, base), nil }, func(sheets []sheet, err error) {
		if !a.desk.Fail("The table cannot be laid out", err) {
			a.sheets, a.sheet, a.gridFor = sheets, max(min(a.sheet, len(sheets)-1), 0), [2]int{}
		}
		if a.outdated {
			a.rebuild()
		}
	})
}

func build(results []*experiments.Result, base string) (sheets []sheet) {
	remarks := report.Remarks(results)
	for _, t := range report.Tables(results) {
		sh := sheet{Table: t, differences: make([][]*report.Difference, len(t.Columns)), notes: slices.Concat(t.Notes(), remarks), warnings: report.Warnings(t.Runs)}
		sh.base = max(slices.IndexFunc(t.Rows, func(row report.Row) bool { return row.Label == base }), 0)
		for j, column := range t.Columns {
			if sh.differences[j] = make([]*report.Difference, len(t.Rows)); column.Metric == t.Columns[0].Metric {
				sh.differences[j] = t.Differences(sh.base, j)
			}
		}
		sheets = append(sheets, sh)
	}
	return sheets
}

func (sh sheet) byLength() bool { return sh.Columns[0].Bits > 0 }

// tuned reports whether each score of the main metric is followed by its tuned twin.
func (sh sheet) tuned() bool { return len(sh.Columns) > 1 && sh.Columns[1].Tuned }

// main returns the column whose test a table by metric shows.
func (sh sheet) main() int {
	if sh.tuned() {
		return 1
	}
	return 0
}

// selectedRow returns the row under the cursor, or −1.
func (a *screen) selectedRow() int {
	if len(a.sheets) == 0 {
		return -1
	}
	return slices.IndexFunc(a.sheets[a.sheet].Rows, func(row report.Row) bool { return row.Label == a.grid.Selected() })
}

// selectedRun returns the run of the row under the cursor: of several code
// lengths the one set in Train, or else the longest. It is tuned if the table is.
func (a *screen) selectedRun() (run *experiments.Result) {
	row := a.selectedRow()
	if row < 0 {
		return nil
	}
	sh := a.sheets[a.sheet]
	for j, cell := range sh.Rows[row].Cells {
		if cell.Run != nil && sh.Columns[j].Tuned == sh.tuned() {
			if run = cell.Run; run.Params["bits"] == a.draft.Spec.Params["bits"] {
				break
			}
		}
	}
	return run
}

// fill puts the sheet in a grid, with as many deviations as a width has room for.
func (sh sheet) fill(grid *table.Table, width int, swatches bool) {
	tries := []int{len(sh.Columns), sh.main() + 1}
	if sh.byLength() {
		tries[1] = 0
	}
	for _, deviations := range tries {
		columns := []table.Column{{Title: "method", Max: 32}}
		for j, column := range sh.Columns {
			if columns = append(columns, scores.Heading(column)); sh.byLength() {
				columns[j+1].Title += "  "
			}
		}
		if !sh.byLength() {
			columns = slices.Insert(columns, sh.main()+2, table.Column{Title: "Δ", Numeric: true}, table.Column{Title: "paired test"})
		}
		rows := make([]table.Row, len(sh.Rows))
		for i := range rows {
			if rows[i] = sh.row(i, deviations); swatches && len(rows) <= chart.Styles {
				rows[i].Swatch = func(s *look.Styles) string { return chart.Swatch(s, i) }
			}
		}
		if grid.Set(append(columns, table.Column{Title: "training", Numeric: true}), rows); grid.Fits(width) {
			return
		}
	}
}

func (sh sheet) row(i, deviations int) table.Row {
	row := sh.Rows[i]
	cells := []table.Cell{table.Text(row.Label + row.Mark())}
	for j, cell := range row.Cells {
		entry, d := scores.Entry(cell, sh.Scale, j < deviations), sh.differences[j][i]
		mark, tone := " ", look.Muted
		if d != nil {
			mark, tone = scores.Mark(*d)
		}
		switch {
		case sh.byLength():
			entry.Text += " " + mark
			cells = append(cells, entry)
		case j != sh.main():
			cells = append(cells, entry)
		case d != nil:
			cells = append(cells, entry, table.Number(sh.Scale.Signed(d.Mean), d.Mean), table.Cell{Text: mark + " " + string(d.Verdict), Tone: tone})
		case i == sh.base:
			cells = append(cells, entry, table.Number("", 0), table.Cell{Text: "base", Tone: look.Muted})
		default:
			cells = append(cells, entry, table.Cell{}, table.Cell{})
		}
	}
	if row.TrainSeconds > 0 {
		cells = append(cells, table.Cell{Text: report.Seconds(row.TrainSeconds), Tone: look.Muted, Value: row.TrainSeconds, HasValue: true})
	}
	return table.Row{Key: row.Label, Cells: cells}
}

func (sh sheet) against(row int) string {
	if row == sh.base {
		return sh.Rows[row].Label + ", the base"
	}
	return sh.Rows[row].Label + " against " + sh.Rows[sh.base].Label
}

// sentences words a row's differences from the base, and why it lacks a score.
func (sh sheet) sentences(s *look.Styles, row, width int) look.Block {
	var lines look.Block
	for j, column := range sh.Columns {
		place := ""
		if sh.byLength() {
			place = column.Title() + ": "
		} else if j > sh.main() {
			break
		} else if sh.tuned() {
			place = map[bool]string{false: "Untuned, ", true: "Tuned, "}[column.Tuned]
		}
		if d := sh.differences[j][row]; d != nil {
			mark, tone := scores.Mark(*d)
			lines = append(lines, s.Bullet(tone, mark, place+d.Sentence(sh.Scale), width)...)
		} else if reason := sh.Rows[row].Cells[j].Reason; reason != "" {
			lines = append(lines, s.Bullet(look.Warning, "✗", place+reason, width)...)
		}
		if run := sh.Rows[row].Cells[j].Run; run != nil && report.Winners(run) != "" {
			lines = append(lines, s.Bullet(look.Muted, " ", "Winners: "+report.Winners(run)+".", width)...)
		}
	}
	return lines
}

func (sh sheet) footnotes(s *look.Styles, width int) look.Block {
	var lines look.Block
	tests := slices.Concat(sh.differences...)
	if at := slices.IndexFunc(tests, func(d *report.Difference) bool { return d != nil }); at >= 0 {
		lines = s.Wrap(look.Muted, tests[at].Reach(), width)
	}
	for _, note := range sh.notes {
		lines = append(lines, s.Wrap(look.Muted, note, width)...)
	}
	return lines
}
