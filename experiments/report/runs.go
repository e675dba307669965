package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"ranklab/experiments"
)

// ComparedRun is a result with its differences from the base row of its table.
type ComparedRun struct {
	*experiments.Result
	// Paired has an entry per key metric. For a method without codes in a table of
	// code lengths, it has one per metric and length.
	Paired []Difference `json:"paired,omitempty"`
	// Marks has a word for each mark of its row, such as "supervised" or "reconstruction".
	Marks []string `json:"marks,omitempty"`
}

// WithDifferences returns the results in their order, for writing as JSON.
func WithDifferences(results []*experiments.Result) []ComparedRun {
	compared, _ := Style{}.WithDifferences(results) // the zero style asks for nothing that can fail
	return compared
}

// WithDifferences is the function WithDifferences with the style's base.
func (s Style) WithDifferences(results []*experiments.Result) ([]ComparedRun, error) {
	tables, err := s.Tables(results)
	paired := map[*experiments.Result][]Difference{}
	for _, t := range tables {
		for j := range t.Columns {
			for i, d := range t.Differences(t.base, j) {
				if run := t.Rows[i].Cells[j].Run; d != nil {
					paired[run] = append(paired[run], *d)
				}
			}
		}
	}
	compared := make([]ComparedRun, len(results))
	for i, run := range results {
		compared[i] = ComparedRun{run, paired[run], markWords(run)}
	}
	return compared, err
}

// markWords lists all that a table marks a run with.
func markWords(run *experiments.Result) (words []string) {
	method := run.Declared()
	for _, m := range marks {
		if m.applies(run.Spec, method) {
			words = append(words, m.word)
		}
	}
	if newRow(run, "").Mark() != "" {
		words = append(words, string(method.Origin))
	}
	return words
}

// Remarks returns the runs' notes and advice, each once, but not their warnings. One
// that is not common to all the runs begins with those that it concerns.
func Remarks(results []*experiments.Result) []string {
	return gatheredAcross(results, func(run *experiments.Result) []string {
		return slices.DeleteFunc(append(slices.Clone(run.Notes), run.Advice), func(text string) bool { return slices.Contains(run.Warnings, text) })
	})
}

// Warnings is Remarks for what casts doubt on the runs' scores.
func Warnings(results []*experiments.Result) []string {
	return gatheredAcross(results, func(run *experiments.Result) []string { return run.Warnings })
}

// footnotes words the runs' warnings for a table or a figure.
func footnotes(results []*experiments.Result) (notes []string) {
	for _, text := range Warnings(results) {
		notes = append(notes, "Warning: "+text+".")
	}
	return notes
}

// withFootnotes returns a caption followed by the runs' warnings.
func withFootnotes(caption string, results []*experiments.Result) string {
	return withNotes(caption, footnotes(results))
}

// gatheredAcross is gathered for runs that may be on several data sets, which it then names.
func gatheredAcross(results []*experiments.Result, textsOf func(*experiments.Result) []string) []string {
	var parts []part
	for _, run := range results {
		at := slices.IndexFunc(parts, func(p part) bool { return sameData(run, p.runs[0]) })
		if at < 0 {
			at, parts = len(parts), append(parts, part{title: run.DataName})
		}
		parts[at].runs = append(parts[at].runs, run)
	}
	return notesOfEach(parts, func(runs []*experiments.Result) []string { return gathered(runs, textsOf) })
}

func gathered(results []*experiments.Result, textsOf func(*experiments.Result) []string) (remarks []string) {
	concerned := map[string][]string{}
	for i, label := range Labels(results) {
		for _, text := range textsOf(results[i]) {
			if text != "" && concerned[text] == nil {
				remarks = append(remarks, text)
			}
			concerned[text] = append(concerned[text], label)
		}
	}
	for i, text := range remarks {
		const named = 3
		labels := concerned[text]
		if len(labels) >= len(results) {
			continue
		}
		if len(labels) > named+1 {
			labels = append(labels[:named], "and "+counted(len(labels)-named, "other"))
		}
		remarks[i] = strings.Join(labels, "; ") + ": " + text
	}
	return remarks
}

// ResolvedText words the numbers behind a run's auto or capped parameters.
func ResolvedText(run *experiments.Result) string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(run.Resolved)) {
		words = append(words, fmt.Sprintf("%s=%.5g", name, run.Resolved[name]))
	}
	return strings.Join(words, ", ")
}
