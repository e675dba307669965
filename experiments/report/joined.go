package report

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"ranklab/experiments"
	"ranklab/experiments/internal/protocol"
)

// This file sets the tables of several data sets side by side. Each keeps its own
// columns, so no score is ever ranked or tested against one from other data.

// part is the runs of one data set in a table or a figure.
type part struct {
	title string // empty if it is the only one
	runs  []*experiments.Result
}

// Tables is the function Tables in this style, with several data sets, or both
// directions of a search across modalities, side by side in one table.
func (s Style) Tables(results []*experiments.Result) (tables []Table, err error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	for _, parts := range sideBySide(groups(results)) {
		if !slices.ContainsFunc(parts, func(p part) bool { return hasSeveralLengths(p.runs) }) {
			tables = append(tables, s.join(parts, func(runs []*experiments.Result) Table { return byMetric(runs, len(parts) == 1) }))
			continue
		}
		for _, metric := range metricsOf(runsOf(parts)) {
			tables = append(tables, s.join(parts, func(runs []*experiments.Result) Table { return byLength(runs, metric) }))
		}
	}
	return tables, s.arrange(tables)
}

func runsOf(parts []part) (runs []*experiments.Result) {
	for _, p := range parts {
		runs = append(runs, p.runs...)
	}
	return runs
}

func directionOf(run *experiments.Result) string {
	return cmp.Or(run.Options.Choice("direction"), protocol.ImageImage)
}

// sideBySide gathers the groups that can share a table: those of other data or another
// direction, on the same side, whose protocols write scores alike.
func sideBySide(divided [][]*experiments.Result) (sets [][]part) {
	for _, runs := range divided {
		a := leadOf(runs)
		at := slices.IndexFunc(sets, func(parts []part) bool {
			return !slices.ContainsFunc(parts, func(p part) bool {
				b := leadOf(p.runs)
				return (sameData(a, b) || a.Data == b.Data) && directionOf(a) == directionOf(b) || sideOf(a) != sideOf(b) || ScaleOf(a.Protocol) != ScaleOf(b.Protocol)
			})
		})
		if at < 0 {
			at, sets = len(sets), append(sets, nil)
		}
		sets[at] = append(sets[at], part{runs: runs})
	}
	for _, parts := range sets {
		for i := 0; i < len(parts) && len(parts) > 1; i++ {
			parts[i].title = titleAmong(parts[i].runs, parts)
		}
	}
	return sets
}

// titleAmong names a group's data, with its folder or direction where those tell it apart.
func titleAmong(runs []*experiments.Result, parts []part) string {
	lead, title := leadOf(runs), strings.Replace(dataText(runs), " (synthetic data)", " (synthetic)", 1)
	someOther := func(test func(other *experiments.Result) bool) bool {
		return slices.ContainsFunc(parts, func(p part) bool { return test(leadOf(p.runs)) })
	}
	if someOther(func(other *experiments.Result) bool { return other.DataName == lead.DataName && !sameData(other, lead) }) {
		title = filepath.Base(filepath.Dir(lead.Data)) + "/" + title
	}
	if someOther(func(other *experiments.Result) bool { return directionOf(other) != directionOf(lead) }) {
		title += " (" + strings.Replace(directionOf(lead), "-", " → ", 1) + ")"
	}
	return title
}

// join makes each part's table, and puts together the rows that have one label.
func (s Style) join(parts []part, tableOf func([]*experiments.Result) Table) Table {
	joined := Table{Runs: runsOf(parts), Scale: s.scale(leadOf(parts[0].runs).Protocol), parts: parts, style: s}
	for _, p := range parts {
		t := tableOf(p.runs)
		joined.Title, joined.Synthetic = strings.TrimSuffix(t.Title, percentSign), joined.Synthetic || t.Synthetic
		for _, row := range t.Rows {
			at := slices.IndexFunc(joined.Rows, func(other Row) bool { return other.Label == row.Label })
			if at < 0 {
				at, joined.Rows = len(joined.Rows), append(joined.Rows, Row{Method: row.Method, Label: row.Label, Origin: row.Origin, Cells: make([]Cell, len(joined.Columns))})
			}
			joined.Rows[at].Cells, joined.Rows[at].runs = append(joined.Rows[at].Cells, row.Cells...), append(joined.Rows[at].runs, row.runs...)
		}
		for _, column := range t.Columns {
			column.Data = p.title
			joined.Columns = append(joined.Columns, column)
		}
		for i, row := range joined.Rows { // of which this part may lack some
			joined.Rows[i].Cells = append(row.Cells, make([]Cell, len(joined.Columns)-len(row.Cells))...)
		}
	}
	joined.Title = joined.Scale.titled(joined.Title)
	joined.Caption, _ = setupOf(parts)
	joined.timeRows()
	return joined
}

// setupOf returns a caption with what the parts have in common, and a note on the rest of each.
func setupOf(parts []part) (common string, notes []string) {
	if len(parts) == 1 {
		return caption(parts[0].runs), nil
	}
	var titles, shared []string
	facts := make([][]string, len(parts))
	for i, p := range parts {
		titles = append(titles, p.title)
		facts[i] = strings.Split(strings.TrimPrefix(caption(p.runs), dataText(p.runs)+" · "), " · ")
	}
	for i, own := range facts {
		own = slices.DeleteFunc(slices.Clone(own), func(fact string) bool {
			everywhere := !slices.ContainsFunc(facts, func(other []string) bool { return !slices.Contains(other, fact) })
			if everywhere && i == 0 {
				shared = append(shared, fact)
			}
			return everywhere
		})
		if len(own) > 0 {
			notes = append(notes, titles[i]+": "+strings.Join(own, ", ")+".")
		}
	}
	last := len(titles) - 1
	return strings.Join(append([]string{strings.Join(titles[:last], ", ") + " and " + titles[last]}, shared...), " · "), notes
}

// notesOfEach gives each note once. One that not all the parts have ends with those that do.
func notesOfEach(parts []part, notesOf func([]*experiments.Result) []string) (notes []string) {
	titles, last := map[string][]string{}, map[string]int{} // the parts that have a note, and the number of the latest
	for i, p := range parts {
		for _, note := range notesOf(p.runs) {
			if titles[note] == nil {
				notes = append(notes, note)
			}
			if last[note] != i+1 {
				titles[note], last[note] = append(titles[note], p.title), i+1
			}
		}
	}
	for i, note := range notes {
		if len(titles[note]) < len(parts) {
			text := strings.TrimSuffix(note, ".")
			notes[i] = text + " (on " + strings.Join(titles[note], ", ") + ")" + note[len(text):]
		}
	}
	return notes
}
