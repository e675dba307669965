// Package ablate is the screen that runs a method's variants, or any methods, on
// the same splits.
package ablate

import (
	"fmt"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/experiments/slurm"
	"ranklab/tui/internal/export"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/lab"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/task"
	"ranklab/tui/internal/widget/dialog"
	"ranklab/tui/internal/widget/picker"
	"ranklab/tui/internal/widget/table"
)

type screen struct {
	desk    *lab.Desk
	work    *lab.Work
	draft   *lab.Draft
	shown   *lab.Runs
	trainer *lab.Trainer
	exports export.Dialogs
	kept    struct {
		Methods  []string // none stands for the variants of the method in Train
		Bits     []int
		Tune     int      // trials for each method
		Switched string   // the splitsSetting for which the user turned automatic splits on or off
		Sbatch   string   // options for the cluster
		Base     string   // the label of the row that others are set against
		Runs     []string // the IDs of the results
		Asked    string   // the comparison that they answer
	}
	results    []*experiments.Result
	job        *lab.Job
	hasCluster bool

	curves   plotView
	sheets   []sheet
	sheet    int
	building *task.Task
	outdated bool // the results have changed since building began
	grid     table.Table
	gridFor  [2]int // the size that the grid was filled for; zero if it must be filled anew
}

// New returns the screen.
func New(desk *lab.Desk, work *lab.Work, draft *lab.Draft, shown *lab.Runs, trainer *lab.Trainer, memory *lab.Memory, exports export.Dialogs) lab.Screen {
	a := &screen{desk: desk, work: work, draft: draft, shown: shown, trainer: trainer, exports: exports, hasCluster: slurm.Available()}
	a.grid.Open = a.showRun
	memory.Keep("ablate", &a.kept)
	a.curves.Log = true // variants differ most among the first results
	memory.Keep("ablate-plot", &a.curves)
	work.Load(a.kept.Runs, func(runs []*experiments.Result) {
		if a.job == nil {
			a.setResults(runs)
		}
	})
	return a
}

// comparison returns the runs that enter would make.
func (a *screen) comparison() experiments.Comparison {
	c := experiments.Comparison{Base: a.draft.Spec.Clone(), Methods: a.kept.Methods, AutoSplits: a.autoSplits()}
	if len(c.Methods) == 0 {
		for _, variant := range algos.Variants(a.draft.Method()) {
			c.Methods = append(c.Methods, variant.Name)
		}
	}
	if a.hasLengths(c.Methods) {
		c.Bits = a.kept.Bits
	}
	return c
}

func (a *screen) hasLengths(methods []string) bool {
	return slices.ContainsFunc(methods, func(name string) bool {
		method, _ := algos.Lookup(name)
		_, noBits := algos.FindParam(method.Params, algos.Bits().Name)
		return noBits == nil || name == experiments.AllMethods && experiments.Suits(a.draft.Spec.Protocol, algos.Hashing)
	})
}

func (a *screen) Keys() keys.Table {
	if a.draft.Dataset == nil {
		return nil
	}
	run := a.selectedRun()
	unfinished := run == nil || run.Status != experiments.Done
	return slices.Concat(keys.Table{
		{Keys: "enter", Short: "run", Help: "run them all on the same splits", Off: a.job.Running(), Do: func() { a.run(nil) }},
		{Keys: "esc", Short: "stop", Off: !a.job.Running(), Do: func() { a.work.Stop(a.job) }},
	}, a.plotKeys(), keys.Table{
		{Keys: "g", Short: "metric", Help: "next metric's table", Off: len(a.sheets) < 2, Do: func() { a.sheet, a.gridFor = (a.sheet+1)%len(a.sheets), [2]int{} }},
	}, a.effortKeys(), keys.Table{
		{Keys: "x", Short: "export", Help: "export a table or figure", Off: len(a.sheets) == 0 || a.job.Running(), Do: func() { a.exports.Runs("comparison", a.results) }},
		{Keys: "m", Help: "choose any methods", Do: a.pickMethods},
		{Keys: "a", Help: "take all that the data can feed", Do: func() { a.choose([]string{experiments.AllMethods}) }},
		{Keys: "V", Help: "take the method's variants", Do: func() { a.choose(nil) }},
		{Keys: "b", Help: "set the code lengths", Off: !a.hasLengths(a.comparison().Methods), Do: a.askLengths},
		{Keys: "r", Short: "results", Help: "open the row's run in Results", Off: unfinished, Do: a.showRun},
		{Keys: "B", Short: "base", Help: "set the others against this row", Off: run == nil, Do: func() { a.kept.Base = a.grid.Selected(); a.rebuild() }},
		{Keys: "n", Short: "notes", Help: "read every test and note", Off: run == nil, Do: a.showNotes},
		{Keys: "p", Help: "pin the row's run", Off: unfinished, Do: func() { a.shown.TogglePin(run) }},
	}, a.grid.Keys())
}

func (a *screen) showRun() {
	if run := a.selectedRun(); run != nil && run.Status == experiments.Done {
		a.trainer.Show(run)
		a.desk.Screen = lab.ResultsScreen
	}
}

func (a *screen) choose(methods []string) {
	a.job.Cancel()
	a.kept.Methods = methods
	a.setResults(nil)
}

func (a *screen) pickMethods() {
	ticked := a.comparison().Methods
	if slices.Contains(ticked, experiments.AllMethods) { // the runs say what it came to
		ticked = nil
		for _, run := range a.results {
			ticked = append(ticked, run.Method)
		}
	}
	a.desk.Open(picker.Many("Methods to compare", a.draft.MethodItems(a.draft.Spec.Protocol), slices.Compact(ticked), a.choose))
}

func (a *screen) askLengths() {
	const help = "Code lengths, separated by commas. Leave it empty for the length set in Train."
	offer := "16, 32, 64, 128"
	if len(a.kept.Bits) > 0 {
		offer = lengthsText(a.kept.Bits)
	}
	a.desk.Open(dialog.Ask("Bits", help, offer, func(text string) error {
		var lengths []int
		for word := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
			value, err := algos.Bits().Parse(word)
			if err != nil {
				return err
			}
			lengths = append(lengths, int(value.(float64)))
		}
		slices.Sort(lengths)
		a.kept.Bits = slices.Compact(lengths)
		a.choose(a.kept.Methods)
		return nil
	}))
}

func lengthsText(lengths []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(lengths), "[]"), " ", ", ")
}

// setResults takes a list that is never changed afterwards, since the sheets are
// built from it in the background.
func (a *screen) setResults(results []*experiments.Result) {
	a.results, a.kept.Runs = results, nil
	for _, run := range results {
		a.kept.Runs = append(a.kept.Runs, run.ID)
	}
	if len(results) == 0 {
		a.building.Cancel()
		a.sheets, a.sheet = nil, 0
		a.grid.Set(nil, nil)
		return
	}
	a.rebuild()
}

func (a *screen) showNotes() {
	sh := a.sheets[a.sheet]
	a.desk.Open(&dialog.Page{Title: sh.Title, Width: 110, Text: func(s *look.Styles, width int) look.Block {
		var lines look.Block
		for i := range sh.Rows {
			if i != sh.base {
				lines = slices.Concat(lines, look.Block{s.Strong(sh.against(i))}, sh.sentences(s, i, width))
			}
		}
		return slices.Concat(lines, look.Block{""}, sh.footnotes(s, width))
	}})
}
