package report

import (
	"fmt"
	"slices"
	"strings"

	"ranklab/experiments"
	"ranklab/experiments/report/internal/sheet"
)

// Text returns results as plain text of at most that width: their tables, then
// each row's paired difference from the first.
func Text(results []*experiments.Result, width int) string {
	var parts []string
	for _, s := range sheetsOf(Tables(results)) {
		parts = append(parts, s.Text(width))
	}
	return strings.Join(parts, "\n")
}

// sheetsOf puts tables into words. Tables of the same runs, one per metric, share
// their notes and training times, and are followed by one sheet of differences.
func sheetsOf(tables []Table) (sheets []sheet.Sheet) {
	first := 0
	for i, t := range tables {
		s := t.sheet(i == first)
		if i+1 < len(tables) && len(t.Runs) > 0 && slices.Equal(t.Runs, tables[i+1].Runs) {
			s.Notes = nil
			sheets = append(sheets, s)
			continue
		}
		sheets = append(sheets, s)
		if differences := tables[first].differenceSheet(); len(differences.Rows) > 0 {
			sheets = append(sheets, differences)
		}
		first = i + 1
	}
	return sheets
}

func (t Table) sheet(withTimes bool) sheet.Sheet {
	s := sheet.Sheet{Title: t.Title, Caption: t.Caption, Header: []string{"method"}, Notes: t.Notes()}
	if slices.ContainsFunc(t.Runs, func(run *experiments.Result) bool { return len(run.PerSplit) > 1 }) {
		s.Title += ", mean ± deviation"
	}
	for _, column := range t.Columns {
		s.Header = append(s.Header, column.Title())
	}
	for _, row := range t.Rows {
		cells := sheet.Plain(row.Label + row.Mark())
		for j, cell := range row.Cells {
			scale := t.Scale
			if t.Columns[j].Reported {
				scale = t.Source.scale()
			}
			cells = append(cells, sheet.Cell{Text: cell.Text(scale), Best: cell.Best})
		}
		s.Rows = append(s.Rows, cells)
	}
	measured := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Reported })
	if measured < 0 {
		measured = len(t.Columns)
	}
	if withTimes && slices.ContainsFunc(t.Rows, func(row Row) bool { return row.TrainSeconds > 0 }) {
		measured++
		s.Header = slices.Insert(s.Header, measured, "training")
		for i, row := range t.Rows {
			cell := sheet.Cell{Text: "–"}
			if row.TrainSeconds > 0 {
				cell.Text = Seconds(row.TrainSeconds)
			}
			s.Rows[i] = slices.Insert(s.Rows[i], measured, cell)
		}
	}
	if t.Source != nil && measured > 0 {
		s.Bands = []sheet.Band{{Columns: 1}, {Title: "measured", Columns: measured},
			{Title: "reported on " + t.Source.Data, Columns: len(s.Header) - 1 - measured}}
	}
	for _, run := range t.Runs {
		if _, sentence, ok := Published(run.Summary); ok && !slices.Contains(s.Notes, sentence) {
			s.Notes = append(s.Notes, sentence)
		}
	}
	return s
}

func (t Table) differenceSheet() sheet.Sheet {
	s := sheet.Sheet{
		Title:  fmt.Sprintf("Difference in %s from %s, paired by split", MetricTitle(t.Columns[0].Metric), t.Rows[0].Label),
		Header: []string{"method", "difference", "95% interval", "wins", "losses", "p", "Holm p", "verdict"},
	}
	tested := false
	for _, c := range t.contrasts() {
		interval, p, holm := "–", "–", "–"
		if c.Verdict != NoTest {
			interval, p, holm, tested = c.interval(t.Scale), FormatP(c.P), FormatP(c.Holm), true
		}
		s.Rows = append(s.Rows, sheet.Plain(t.place(t.Rows[c.Row], c.Column), t.Scale.Signed(c.Mean), interval,
			fmt.Sprint(c.Wins), fmt.Sprint(c.Losses), p, holm, string(c.Verdict)))
		if caveat := c.Caveat(); caveat != "" && !slices.Contains(s.Notes, caveat) {
			s.Notes = append(s.Notes, caveat)
		}
	}
	if tested {
		s.Notes = append(s.Notes, Overlap)
	}
	return s
}
