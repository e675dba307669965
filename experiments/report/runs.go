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

// Remarks returns the runs' notes and advice, each once. One that is not common
// to all the runs begins with those that it concerns.
func Remarks(results []*experiments.Result) (remarks []string) {
	concerned := map[string][]string{}
	for i, label := range Labels(results) {
		for _, text := range slices.Concat(results[i].Notes, []string{results[i].Advice}) {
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
