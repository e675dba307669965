package results

import (
	"fmt"

	"ranklab/experiments"
	"ranklab/experiments/report"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/scores"
	"ranklab/tui/internal/widget/table"
)

// splits lists each finished split's scores and sizes.
func splits(s *look.Styles, run *experiments.Result, width int) look.Block {
	metrics := run.KeyMetrics()
	columns := []table.Column{{Title: "split"}}
	for _, metric := range metrics {
		columns = append(columns, table.Column{Title: scores.Title(metric), Numeric: true})
	}
	for _, title := range []string{"queries", "gallery", "train"} {
		columns = append(columns, table.Column{Title: title, Numeric: true})
	}
	var rows []table.Row
	for i, split := range run.PerSplit {
		cells := []table.Cell{table.Text(fmt.Sprint(split.Split + 1))}
		for _, metric := range metrics {
			text := "–"
			if values := run.Metrics[metric].Values; i < len(values) {
				text = report.ScaleOf(run.Protocol).Score(values[i])
			}
			cells = append(cells, table.Text(text))
		}
		for _, text := range []string{look.Thousands(split.ValidQueries), look.Thousands(split.Gallery), look.Thousands(split.Train), string(split.Stop)} {
			cells = append(cells, table.Cell{Text: text, Tone: look.Muted})
		}
		rows = append(rows, table.Row{Cells: cells})
	}
	grid := table.Table{Passive: true}
	grid.Set(append(columns, table.Column{Title: "ended by"}), rows)
	return grid.View(s, width, len(rows)+1)
}
