package scores

import (
	"ranklab/experiments"
	"ranklab/experiments/report"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/widget/table"
)

// Heading returns the column of a report's table.
func Heading(column report.Column) table.Column {
	switch {
	case column.Tuned:
		return table.Column{Title: "tuned ", Numeric: true}
	case column.Bits > 0:
		return table.Column{Title: column.Title() + " ", Numeric: true}
	}
	return table.Column{Title: Title(column.Metric) + " ", Numeric: true}
}

// Entry returns a cell of a report's table, which ends in a star if it is its
// column's best and else in a space.
func Entry(cell report.Cell, scale report.Scale, deviation bool) table.Cell {
	switch {
	case cell.Status == experiments.Done && cell.Best:
		return table.Cell{Text: stat(cell.Stat, scale, deviation) + "*", Tone: look.Good, Value: cell.Mean, HasValue: true}
	case cell.Status == experiments.Done:
		return table.Number(stat(cell.Stat, scale, deviation)+" ", cell.Mean)
	case cell.Status == experiments.Running && cell.Run.ID == "":
		return table.Cell{Text: "· ", Tone: look.Muted}
	case cell.Status == experiments.Running:
		return table.Cell{Text: cell.Text(scale) + " ", Tone: look.Accent}
	case cell.Status == "" || cell.Status == experiments.Stopped:
		return table.Cell{Text: cell.Text(scale) + " ", Tone: look.Muted}
	}
	return table.Cell{Text: cell.Text(scale) + " ", Tone: look.Warning}
}

func stat(score experiments.Stat, scale report.Scale, deviation bool) string {
	if deviation {
		return scale.Stat(score)
	}
	return scale.Score(score.Mean)
}
