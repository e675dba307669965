package report

import (
	"slices"
	"strings"

	"ranklab/experiments"
	"ranklab/internal/usage"
)

// sketch is a figure whose panels and curves are settled, but whose points have not been
// read. So one can be made of runs that have yet to start, to check a request.
type sketch struct {
	parts []part
	// panels has a table for each part, with a row for each curve.
	panels []Table
	plot   func(Table) (LineFigure, error)
	facts  []string // for the caption
}

// sketch refuses runs that could not share a table.
func (s Style) sketch(results []*experiments.Result, rowsOf func([]*experiments.Result) []Row) (*sketch, error) {
	sets := sideBySide(groups(results))
	switch {
	case len(sets) == 0:
		return nil, errNoRuns
	case len(sets) > 1:
		return nil, errMixed(sets[0][0].runs, sets[1][0].runs)
	}
	k := &sketch{parts: sets[0]}
	for _, p := range k.parts {
		k.panels = append(k.panels, Table{Title: p.title, Runs: p.runs, Rows: rowsOf(p.runs), Scale: s.scale(leadOf(p.runs).Protocol)})
	}
	return k, s.arrange(k.panels)
}

func errMixed(some, others []*experiments.Result) error {
	return usage.Errorf("a figure never mixes data, protocols or splits: export the runs on (%s) apart from those on (%s), or as .html",
		caption(some), caption(others))
}

// figure reads the points. The caption is left to the caller.
func (k *sketch) figure() (*Panels, error) {
	f := &Panels{}
	for _, t := range k.panels {
		plot, err := k.plot(t)
		if err != nil {
			return nil, err
		}
		plot.Title, f.X, f.Y = t.Title, plot.X, plot.Y
		f.Plots = append(f.Plots, plot)
	}
	return f, nil
}

// setup words how the runs were set up, as a table's caption does.
func (k *sketch) setup() string {
	common, own := setupOf(k.parts)
	for i := range own {
		own[i] = strings.TrimSuffix(own[i], ".")
	}
	return strings.Join(slices.Concat([]string{common}, k.facts, own), " · ")
}

// cautions returns the warnings, the meaning of the marks, and why any point is missing.
func (k *sketch) cautions() []string {
	notes := notesOfEach(k.parts, footnotes)
	for _, t := range k.panels {
		own := t.markLegend()
		for _, row := range t.Rows {
			for _, run := range row.runs {
				if reason := newCell(run, "").Reason; reason != "" {
					own = append(own, strings.TrimPrefix(t.Title+", ", ", ")+row.words()+" ("+string(run.Status)+"): "+reason)
				}
			}
		}
		for _, note := range own {
			if !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	return notes
}

// withNotes returns a caption followed by notes.
func withNotes(caption string, notes []string) string {
	return strings.TrimPrefix(strings.Join(append([]string{caption}, notes...), " · "), " · ")
}
