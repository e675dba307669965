// Package scores shows runs' scores side by side, for the screens that do.
package scores

import (
	"fmt"
	"slices"
	"strings"

	"ranklab/experiments"
	"ranklab/experiments/report"
	"ranklab/tui/internal/lab"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/widget/chart"
	"ranklab/tui/internal/widget/table"
)

// Title names a metric in a column's heading.
func Title(metric string) string {
	return strings.Replace(report.MetricTitle(metric), "precision@", "P@", 1)
}

// Scaled returns a fraction as a scale writes it, for plotting.
func Scaled(fraction float64, scale report.Scale) float64 {
	if scale.Percent {
		return 100 * fraction
	}
	return fraction
}

// Warnings lists what casts doubt on a score.
func Warnings(s *look.Styles, warnings []string, width int) (lines look.Block) {
	for _, warning := range warnings {
		lines = append(lines, s.Bullet(look.Warning, "!", warning, width)...)
	}
	return lines
}

// Board shows the scores of the current run and its peers.
type Board struct {
	Draft *lab.Draft
	Runs  *lab.Runs
	// Export, if set, is offered on the panel's edge.
	Export func()

	last Pairing
}

// Panel draws the peers' scores, and the difference from the pinned run in plain
// words, in a frame of that width and at most that height.
func (b *Board) Panel(s *look.Styles, peers []lab.Peer, width, most int) look.Block {
	const leastRows = 3
	inner := width - 4
	if len(peers) == 0 {
		hint := look.Block{s.Muted("Scores appear here as each split ends.")}
		return s.Panel(look.Panel{Title: "Scores"}, hint.Center(inner, leastRows), width, leastRows+2)
	}
	run := peers[0]
	verdict := b.verdict(s, inner, max(most/4, 2))
	if warnings := Warnings(s, run.Warnings, inner); len(warnings) > 0 { // they matter more than the comparison
		room := max(most-5, 2)
		verdict = append(warnings.Head(max(room-min(len(verdict), 1), 2), inner), verdict...).Head(room, inner)
	}
	peers = peers[:max(min(len(peers), most-3-len(verdict)), 1)]
	b.Runs.PeersShown = len(peers)
	grid := table.Table{Passive: true}
	grid.Set(layout(peers, inner))
	content := append(grid.View(s, inner, len(peers)+1), verdict...)
	panel := look.Panel{Title: "Scores", Note: s.Muted(look.Dotted(string(run.Side), splitsDone(run.Result)))}
	if run.Data != b.Draft.Spec.Data {
		panel.Title += " of " + run.Method + " on " + run.DataName
	} else if run.Method != b.Draft.Spec.Method {
		panel.Title += " of " + run.Method
	}
	if report.ScaleOf(run.Protocol).Percent {
		panel.Title += ", %"
	}
	if run.Synthetic {
		panel.Foot = s.Muted("synthetic data")
	} else if run.Conditions != nil {
		panel.Foot = s.Muted(look.Dotted(run.Conditions...))
	}
	if run.Status == experiments.Done && b.Export != nil {
		panel.Foot = look.Dotted(panel.Foot, s.Clickable(s.Hint("x", "export"), func(int) { b.Export() }))
	}
	return s.Panel(panel, content, width, max(len(content), leastRows)+2)
}

func splitsDone(run *experiments.Result) string {
	if done := len(run.PerSplit); done < run.Splits {
		return fmt.Sprintf("%d of %s", done, look.Count(run.Splits, "split"))
	}
	return look.Count(run.Splits, "split")
}

// layout returns the fullest table that leaves the runs' names enough room. It
// gives up the other metrics' deviations first, and then the middle metrics.
func layout(peers []lab.Peer, width int) ([]table.Column, []table.Row) {
	const swatch, gap = 3, 2
	scale := report.ScaleOf(peers[0].Protocol)
	mean := len(scale.Score(0.5))
	deviation := 3 + len(scale.Score(0.05))
	nameWidth := 0
	for _, peer := range peers {
		nameWidth = max(nameWidth, look.Width(peer.Title()))
	}
	metrics := peers[0].KeyMetrics()
	deviations := len(metrics)
	room := func() int {
		room := width - swatch
		for i, metric := range metrics {
			size := mean
			if i < deviations {
				size += deviation
			}
			room -= gap + max(size, look.Width(Title(metric)))
		}
		return room
	}
	if room() < nameWidth {
		deviations = 1
	}
	for room() < min(nameWidth, 24) && len(metrics) > 2 {
		drop := len(metrics) - 2
		if len(peers[0].Columns) > 0 || len(metrics) == 3 && strings.HasPrefix(metrics[1], "precision@") {
			drop++ // chosen metrics are in order of weight, and precision@50 stays beside mAP@50
		}
		metrics = slices.Delete(metrics, drop, drop+1)
	}
	columns := []table.Column{{Max: max(room(), 4)}}
	for _, metric := range metrics {
		columns = append(columns, table.Column{Title: Title(metric), Numeric: true})
	}
	var rows []table.Row
	for _, peer := range peers {
		row := table.Row{Cells: []table.Cell{table.Text(peer.Title())}, Swatch: func(s *look.Styles) string { return chart.Swatch(s, peer.Style) }}
		for i, metric := range metrics {
			text := "–"
			if score, ok := peer.Metrics[metric]; ok {
				text = stat(score, scale, i < deviations)
			}
			row.Cells = append(row.Cells, table.Text(text))
		}
		for i := range row.Cells {
			if peer.Role == lab.ThisRun && peer.Status == experiments.Done {
				row.Cells[i].Tone = look.Strong
			} else if peer.Status != experiments.Done && i > 0 {
				row.Cells[i].Tone = look.Muted
			}
		}
		rows = append(rows, row)
	}
	return columns, rows
}
