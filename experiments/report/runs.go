package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"ranklab/experiments"
)

// ComparedRun is a result with its differences from the first row of its table.
type ComparedRun struct {
	*experiments.Result
	// Paired has an entry per key metric. For a method without codes in a table of
	// code lengths, it has one per metric and length.
	Paired []Difference `json:"paired,omitempty"`
}

// WithDifferences returns the results in their order, for writing as JSON.
func WithDifferences(results []*experiments.Result) []ComparedRun {
	paired := map[*experiments.Result][]Difference{}
	for _, t := range Tables(results) {
		for j := range t.Columns {
			for i, d := range t.Differences(0, j) {
				if run := t.Rows[i].Cells[j].Run; d != nil {
					paired[run] = append(paired[run], *d)
				}
			}
		}
	}
	compared := make([]ComparedRun, len(results))
	for i, run := range results {
		compared[i] = ComparedRun{run, paired[run]}
	}
	return compared
}

// Remarks returns the runs' notes and advice, each once, but not their warnings. One
// that is not common to all the runs begins with those that it concerns.
func Remarks(results []*experiments.Result) []string {
	return gathered(results, func(run *experiments.Result) []string {
		return slices.DeleteFunc(append(slices.Clone(run.Notes), run.Advice), func(text string) bool { return slices.Contains(run.Warnings, text) })
	})
}

// Warnings is Remarks for what casts doubt on the runs' scores.
func Warnings(results []*experiments.Result) []string {
	return gathered(results, func(run *experiments.Result) []string { return run.Warnings })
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
	return strings.Join(append([]string{caption}, footnotes(results)...), " · ")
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
