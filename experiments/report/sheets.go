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
	text, _ := Style{}.Text(results, width) // the zero style asks for nothing that can fail
	return text
}

// Text is the function Text in this style.
func (s Style) Text(results []*experiments.Result, width int) (string, error) {
	tables, err := s.Tables(results)
	var parts []string
	for _, each := range sheetsOf(tables, false) {
		parts = append(parts, each.Text(width))
	}
	return strings.Join(parts, "\n"), err
}

// sheetsOf puts tables into words. Tables of the same runs, one per metric, are followed
// by one sheet of differences. Only the last has their notes, unless they float apart.
func sheetsOf(tables []Table, floating bool) (sheets []sheet.Sheet) {
	first := 0
	for i, t := range tables {
		s := t.sheet(i == first)
		if s.OwnCaption != "" && len(tables) > 1 {
			s.OwnCaption += " (" + strings.Replace(t.Title, percentSign, ", %", 1) + ")"
		}
		if s.Label != "" && i > 0 {
			s.Label += fmt.Sprint("-", i+1)
		}
		sheets = append(sheets, s)
		if i+1 < len(tables) && len(t.Runs) > 0 && slices.Equal(t.Runs, tables[i+1].Runs) {
			if !floating {
				sheets[len(sheets)-1].Notes = nil
			}
			continue
		}
		if on(t.style.Differences) {
			differences := tables[first].differenceSheet()
			if label := sheets[len(sheets)-1-i+first].Label; label != "" {
				differences.Label = label + "-differences"
			}
			if len(differences.Rows) > 0 {
				sheets = append(sheets, differences)
			}
		}
		first = i + 1
	}
	return sheets
}

// bandOf returns the heading over a column and its neighbours.
func (t Table) bandOf(c Column) string {
	switch {
	case t.Source == nil || t.Columns[0].Reported:
		return c.Data
	case c.Reported:
		return "reported on " + t.Source.Data
	}
	return "measured"
}

// costsShown returns the chosen costs, or else the training time where it is usual.
func (t Table) costsShown(isFirst bool) []cost {
	chosen, _ := costsNamed(t.style.Costs) // Style.Tables has reported a mistake
	if len(t.style.Costs) == 0 && isFirst && len(t.parts) < 2 && slices.ContainsFunc(t.Rows, func(row Row) bool { return row.TrainSeconds > 0 }) {
		return costs[:1]
	}
	return chosen
}

func (t Table) sheet(isFirst bool) sheet.Sheet {
	s := sheet.Sheet{Title: t.Title, Caption: t.Caption, Float: t.style.float(), Header: []string{"method"}, Bands: []sheet.Band{{Columns: 1}}}
	if on(t.style.Deviations) && slices.ContainsFunc(t.Runs, func(run *experiments.Result) bool { return len(run.PerSplit) > 1 }) {
		s.Title += ", mean ± deviation"
	}
	for _, row := range t.Rows {
		s.Rows = append(s.Rows, []sheet.Cell{{Text: row.Label + row.Mark(), Authored: row.authored}})
	}
	signs, signNotes := t.signs()
	from := 0 // the band's first column
	for j, column := range t.Columns {
		s.Header = append(s.Header, column.Title())
		for i, row := range t.Rows {
			s.Rows[i] = append(s.Rows[i], t.sheetCell(row.Cells[j], column, signs[[2]int{i, j}]))
		}
		if j+1 < len(t.Columns) && t.bandOf(t.Columns[j+1]) == t.bandOf(column) {
			continue
		}
		band := sheet.Band{Title: t.bandOf(column), Columns: j + 1 - from}
		for _, c := range t.costsShown(isFirst && !column.Reported) {
			s.Header, band.Columns = append(s.Header, c.title), band.Columns+1
			for i, row := range t.Rows {
				s.Rows[i] = append(s.Rows[i], sheet.Cell{Text: c.text(row.Cells[from : j+1])})
			}
		}
		s.Bands, from = append(s.Bands, band), j+1
	}
	if len(s.Bands) == 2 && s.Bands[1].Title == "" {
		s.Bands = nil
	}
	s.Notes = slices.Concat(signNotes, t.style.setupNotes(s.Title+": "+t.Caption, t.Runs), t.Notes())
	for _, run := range t.Runs {
		if _, sentence, ok := Published(run.Summary); ok && !t.style.Brief && !slices.Contains(s.Notes, sentence) {
			s.Notes = append(s.Notes, sentence)
		}
	}
	return s
}

func (t Table) sheetCell(cell Cell, column Column, sign string) sheet.Cell {
	scale := t.Scale
	if column.Reported {
		scale = t.Source.scale()
	}
	if !on(t.style.Deviations) && cell.Status == experiments.Done {
		cell.Values = nil
	}
	return sheet.Cell{Text: cell.Text(scale), Best: cell.Best, Second: cell.Second, Sign: sign}
}

// signs returns the marks of the paired tests by row and column, and the notes that go
// with them. Without a table of differences, those say where no mark was possible,
// and where the pairs are not splits.
func (t Table) signs() (signs map[[2]int]string, notes []string) {
	signs, explained := map[[2]int]string{}, map[string]bool{} // by data set
	for j := 0; j < len(t.Columns) && on(t.style.Significance); j++ {
		for i, d := range t.Differences(t.base, j) {
			if d == nil {
				continue
			}
			if sign, significant := map[Verdict]string{Higher: "↑", Lower: "↓"}[d.Verdict]; significant {
				signs[[2]int{i, j}] = sign
			}
			if c := t.Columns[j]; d.Caveat() != "" && !on(t.style.Differences) && !explained[c.Data] {
				notes, explained[c.Data] = append(notes, c.about(d.Caveat())), true
			}
		}
	}
	if len(signs) > 0 {
		notes = slices.Insert(notes, 0, fmt.Sprintf("↑ ↓ Higher or lower than %s in a paired test, with Holm's p < %g in that column.", t.Rows[t.base].words(), level))
	}
	return signs, notes
}

// about begins a note with the column's data set, in a table of several.
func (c Column) about(note string) string {
	if c.Data == "" || note == "" {
		return note
	}
	return c.Data + ": " + note
}

func (t Table) differenceSheet() sheet.Sheet {
	s := sheet.Sheet{Float: sheet.Float{Inches: t.style.float().Inches},
		Header: []string{"method", "difference", "95% interval", "wins", "losses", "p", "Holm p", "verdict"}}
	var metrics, units, reaches []string
	for _, c := range t.contrasts() {
		interval, p, holm := "–", "–", "–"
		if c.Verdict != NoTest {
			interval, p, holm, reaches = c.interval(t.Scale), FormatP(c.P), FormatP(c.Holm), append(reaches, c.Reach())
		}
		units = append(units, map[string]string{"": "split", "identities": "identity", "classes": "class", "queries": "query"}[c.Unit])
		s.Rows = append(s.Rows, sheet.Plain(t.place(t.Rows[c.Row], c.Column), t.Scale.Signed(c.Mean), interval,
			fmt.Sprint(c.Wins), fmt.Sprint(c.Losses), p, holm, string(c.Verdict)))
		s.Rows[len(s.Rows)-1][0].Authored = t.Rows[c.Row].authored
		if title := MetricTitle(t.Columns[c.Column].Metric); !slices.Contains(metrics, title) {
			metrics = append(metrics, title)
		}
		if caveat := t.Columns[c.Column].about(c.Caveat()); caveat != "" && !slices.Contains(s.Notes, caveat) {
			s.Notes = append(s.Notes, caveat)
		}
	}
	distinct := func(words []string) []string { return slices.Compact(slices.Sorted(slices.Values(words))) }
	s.Title = fmt.Sprintf("Difference in %s from %s, paired by %s", strings.Join(metrics, " or "), t.Rows[t.base].words(), strings.Join(distinct(units), " or "))
	s.Notes = append(s.Notes, distinct(reaches)...)
	return s
}
