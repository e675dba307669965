package report

import (
	"slices"
	"strings"
	"testing"

	"ranklab/algos"
	"ranklab/experiments"
)

func TestAdvantagesAreMarkedAndNotStarred(t *testing.T) {
	under := func(protocol string, runs ...*experiments.Result) []*experiments.Result {
		for _, run := range runs {
			run.Protocol, run.Metrics["rank1"] = protocol, run.Metrics["map"]
		}
		return runs
	}
	scoring := func(method string, score float64) *experiments.Result { return made(method, nil, score) }
	text := scoring("dhpe", 0.6)
	text.Options = algos.Params{"direction": "text-image"}
	for _, c := range []struct {
		runs       []*experiments.Result
		rows, note string
	}{
		{under(landmark, scoring("lsh", 0.3), scoring("itq", 0.4), scoring("sdh", 0.8), scoring("xqda", 0.9)),
			"lsh, itq*, sdh (supervised), xqda (supervised)", "(supervised): it learns from the training labels, so it is not ranked against the others."},
		{under(landmark, scoring("itq", 0.4), scoring("ksh", 0.7), scoring("cca-itq", 0.8)), "itq, ksh (supervised), cca-itq (supervised)", ""},
		{under(landmark, scoring("ksh", 0.7), scoring("sdh", 0.8)), "ksh (supervised), sdh (supervised)*", "(supervised): it learns from the training labels."},
		{under("single-shot", scoring("euclidean", 0.1), scoring("xqda", 0.4), scoring("ssm", 0.5)), "euclidean, xqda*, ssm (sees the gallery)", ""},
		{under(landmark, text), "dhpe (extension)", "(extension): its text encoder is ranklab's, not the publication's."},
	} {
		table := Tables(c.runs)[0]
		var rows []string
		for _, row := range table.Rows {
			rows = append(rows, row.Label+map[bool]string{true: "*"}[row.Cells[0].Best])
		}
		if got := strings.Join(rows, ", "); got != c.rows {
			t.Errorf("the rows are %q, want %q", got, c.rows)
		}
		if c.note != "" && !slices.Contains(table.Notes(), c.note) {
			t.Errorf("the notes %q lack %q", table.Notes(), c.note)
		}
	}
}
