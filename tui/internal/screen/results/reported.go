package results

import (
	"slices"

	"ranklab/experiments"
	"ranklab/experiments/report"
	"ranklab/internal/outside"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/scores"
	"ranklab/tui/internal/widget/table"
)

// reported shows the papers' tables that have a row for the run's method.
func reported(s *look.Styles, run *experiments.Result, width int) look.Block {
	var lines look.Block
	if _, sentence, ok := report.Published(run.Summary); ok {
		lines = append(s.Wrap(look.Plain, sentence, width), "")
	}
	tables := report.ReportedFor(run.Method, run.Layout)
	if len(tables) == 0 {
		return append(lines, s.Wrap(look.Muted, "Neither paper's tables have a row for "+outside.Short(run.Method)+".", width)...)
	}
	for _, t := range tables {
		columns := []table.Column{{Title: "reported"}}
		for _, column := range t.Columns {
			columns = append(columns, scores.Heading(column))
		}
		var rows []table.Row
		for _, row := range t.Rows {
			cells := []table.Cell{table.Text(row.Label + row.Mark())}
			for _, cell := range row.Cells {
				cells = append(cells, scores.Entry(cell, t.Scale, false))
			}
			if row.Method == run.Method { // it goes first, since the page may be short
				cells[0] = table.Cell{Text: "▸ " + cells[0].Text, Tone: look.Accent}
				rows = slices.Insert(rows, 0, table.Row{Cells: cells})
			} else {
				rows = append(rows, table.Row{Cells: cells})
			}
		}
		grid := table.Table{Passive: true}
		grid.Set(columns, rows)
		lines = slices.Concat(lines, s.Wrap(look.Strong, t.Title, width), s.Wrap(look.Warning, t.Caption, width), grid.View(s, width, len(rows)+1))
		for _, note := range t.Notes() {
			lines = append(lines, s.Wrap(look.Muted, note, width)...)
		}
		lines = append(lines, "")
	}
	return lines
}
