// Package scores shows runs' scores side by side, for the screens that do.
package scores

import (
	"fmt"
	"slices"
	"strings"

	"ranklab/experiments"
	"ranklab/tui/internal/lab"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/widget/chart"
	"ranklab/tui/internal/widget/table"
)

// Title names a metric in a column's heading.
func Title(metric string) string {
	return strings.NewReplacer("rank", "rank-", "map", "mAP", "precision", "P").Replace(metric)
}

// Cell returns a score in percent, with its deviation if that is wanted and there is one.
func Cell(stat experiments.Stat, deviation bool) table.Cell {
	switch {
	case len(stat.Values) == 0:
		return table.Cell{Text: "–", Tone: look.Muted}
	case deviation && len(stat.Values) > 1:
		return table.Number(fmt.Sprintf("%.1f ± %.1f", 100*stat.Mean, 100*stat.Std), stat.Mean)
	}
	return table.Number(fmt.Sprintf("%.1f", 100*stat.Mean), stat.Mean)
}

// Panel draws the peers' scores, and the difference from the pinned run in plain
// words, in a frame of that width and at most that height.
func Panel(s *look.Styles, l *lab.Lab, peers []lab.Peer, width, most int) look.Block {
	const leastRows = 3
	inner := width - 4
	if len(peers) == 0 {
		hint := look.Block{s.Muted("Scores appear here as each split ends.")}
		return s.Panel(look.Panel{Title: "Scores"}, hint.Center(inner, leastRows), width, leastRows+2)
	}
	run := peers[0]
	verdict := verdict(s, l, peers, inner).Head(3, inner)
	peers = peers[:max(min(len(peers), most-3-len(verdict)), 1)]
	grid := table.Table{Passive: true}
	grid.Set(layout(peers, inner))
	content := append(grid.View(s, inner, len(peers)+1), verdict...)
	panel := look.Panel{Title: "Scores, %", Note: s.Muted(look.Dotted(string(run.Side), splitsDone(run.Result)))}
	if run.Synthetic {
		panel.Foot = s.Muted("synthetic data")
	}
	return s.Panel(panel, content, width, max(len(content), leastRows)+2)
}

func splitsDone(run *experiments.Result) string {
	if done := len(run.PerSplit); done < run.Splits {
		return fmt.Sprintf("%d of %d splits", done, run.Splits)
	}
	return look.Count(run.Splits, "split")
}

// layout returns the fullest table that leaves the runs' names enough room. It
// gives up the other metrics' deviations first, and then the middle metrics.
func layout(peers []lab.Peer, width int) ([]table.Column, []table.Row) {
	const swatch, gap, mean, deviation = 3, 2, 4, 6
	nameWidth := 0
	for _, peer := range peers {
		nameWidth = max(nameWidth, look.Width(peer.Title()))
	}
	metrics := experiments.KeyMetrics(peers[0].Protocol)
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
		if len(metrics) == 3 && peers[0].Protocol == "landmark" {
			drop = 2 // precision@50 stays beside mAP@50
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
			row.Cells = append(row.Cells, Cell(peer.Metrics[metric], i < deviations))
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

// verdict says how the current run compares with the pinned one.
func verdict(s *look.Styles, l *lab.Lab, peers []lab.Peer, width int) look.Block {
	run := peers[0]
	switch {
	case run.Status != experiments.Done:
		return nil
	case l.Pinned == nil:
		return look.Block{s.Hint("p", "pins this run, to compare others with")}
	case l.IsPinned(run.ID):
		return look.Block{s.Muted("This run is pinned.")}
	case !lab.SameTable(run.Summary, l.Pinned.Summary):
		return s.Wrap(look.Muted, fmt.Sprintf("The pinned run (%s) cannot be compared with this one.",
			look.Dotted(l.Pinned.DataName, l.Pinned.Protocol, string(l.Pinned.Side))), width)
	}
	return against(s, run.Result, l.Pinned, width)
}
