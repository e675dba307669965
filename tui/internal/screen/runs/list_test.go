package runs

import (
	"fmt"
	"testing"
	"time"

	"ranklab/algos"
	_ "ranklab/algos/all"
	"ranklab/experiments"
	"ranklab/tui/internal/lab"
	"ranklab/tui/internal/looktest"
	"ranklab/tui/internal/widget/dialog"
)

func crowded(runs int) *screen {
	method, _ := algos.Lookup("tprl")
	entries := make([]*entry, runs)
	for i := range entries {
		params, _ := algos.Complete(method.Params, algos.Params{"K": 1 + i%1000})
		entries[i] = newEntry(experiments.Summary{
			ID: fmt.Sprintf("%06x", i), Status: experiments.Done, DataName: looktest.Awkward,
			Spec:    experiments.Spec{Method: "tprl", Protocol: "single-shot", Side: experiments.Test, Params: params},
			Metrics: map[string]experiments.Stat{"rank1": {Mean: float64(i) / float64(runs)}},
		}, time.Time{})
	}
	r := &screen{shown: &lab.Runs{}, work: &lab.Work{}, desk: &lab.Desk{}, marked: map[string]bool{}, filter: dialog.NewInput("")}
	r.setEntries(entries)
	return r
}

func TestFilterSortAndMarkManyRuns(t *testing.T) {
	r := crowded(2000)
	looktest.Press(r, "/ k=777 enter s s s s home space down")
	screen := looktest.Text(r.View, 80, 21)
	looktest.Shows(t, screen, "2 of 2,000 runs", "▾score", "●  0006f0", "▸    000308", "marked runs") // runs 1776 and 776
}

// BenchmarkTenThousandRuns times wording a store's listing and drawing it.
func BenchmarkTenThousandRuns(b *testing.B) {
	for b.Loop() {
		looktest.Text(crowded(10000).View, 160, 47)
	}
}
