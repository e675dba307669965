package inspect

import (
	"context"
	"fmt"

	"ranklab/data"
	"ranklab/experiments"
	"ranklab/experiments/answers"
	"ranklab/experiments/report"
	"ranklab/internal/outside"
	"ranklab/tui/internal/export"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/widget/picker"
)

// exporting returns the binding that writes ranked pictures. Onward starts at the query on show.
func (u *subject) exporting(onward []answers.Query) keys.Table {
	return keys.Table{{Keys: "x", Short: "export", Help: "export the ranked pictures", Off: len(onward) == 0, Do: func() {
		forms := u.figures("This run", "", onward, u.screen.run)
		if u.pinned != nil {
			forms = append(u.figures("With the pinned run", ", both runs", onward, u.screen.run, u.lastPinned), forms...)
		}
		export.Dialogs{Desk: u.screen.desk, Work: u.screen.work}.Choose("ranked pictures", forms)
	}}}
}

func (u *subject) figures(group, suffix string, onward []answers.Query, runs ...*experiments.Result) []export.Form {
	const several = 4
	var names []string
	for _, q := range onward[:min(len(onward), several)] {
		names = append(names, u.Dataset.RowName(q.Row))
	}
	file, runner := data.NameFor(u.run.DataName+"-"+outside.Short(u.run.Method))+"-ranked.pdf", u.screen.work.Runner
	form := func(name, summary string, queries ...string) export.Form {
		options := report.Output{Figure: report.Ranked, Ranked: report.RankedOptions{Queries: queries, Split: u.split - runs[0].FirstSplit}}
		return export.Form{Item: picker.Item{Group: group, Name: name + suffix, Summary: summary}, File: file, Endings: export.FigureEndings,
			Write: func(ctx context.Context, path string) error { return report.Write(ctx, runner, path, runs, options) }}
	}
	forms := []export.Form{form("this query", names[0], names[0])}
	if len(names) > 1 {
		forms = append(forms, form("from here", fmt.Sprint("this query and the next ", len(names)-1), names...))
	}
	return append(forms, form("spread", "four queries, from good to bad", "spread"))
}
