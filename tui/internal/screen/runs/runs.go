// Package runs is the screen of the stored runs.
package runs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"ranklab/experiments"
	"ranklab/experiments/report"
	"ranklab/internal/outside"
	"ranklab/tui/internal/export"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/lab"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/task"
	"ranklab/tui/internal/widget/dialog"
	"ranklab/tui/internal/widget/table"
)

type screen struct {
	desk    *lab.Desk
	work    *lab.Work
	draft   *lab.Draft
	shown   *lab.Runs
	trainer *lab.Trainer
	exports export.Dialogs
	entries []*entry
	byID    map[string]*entry // nil until the store has been read
	listing *task.Task
	listed  int // lab.StoreChanges when listing began

	grid   table.Table
	marked map[string]bool
	filter *dialog.Input
	typing bool
	// onNewest keeps a cursor that is on the first row there when the listing under way arrives.
	onNewest bool
}

// New returns the screen.
func New(desk *lab.Desk, work *lab.Work, draft *lab.Draft, shown *lab.Runs, trainer *lab.Trainer, exports export.Dialogs) lab.Screen {
	r := &screen{desk: desk, work: work, draft: draft, shown: shown, trainer: trainer, exports: exports, marked: map[string]bool{}, filter: dialog.NewInput("")}
	r.grid.Open = r.open
	r.list() // so that a large store has been read by the time it is asked for
	return r
}

func (r *screen) Shown() {
	r.onNewest = true
	r.list()
}

func (r *screen) Keys() keys.Table {
	if r.typing {
		return slices.Concat(r.grid.Keys()[:4].Quiet(), keys.Table{
			{Keys: "enter tab", Short: "keep the filter", Do: func() { r.typing = false }},
			{Keys: "esc", Short: "clear it", Do: r.clear},
			{Typed: func(key tea.KeyMsg) { r.filter.Type(key); r.fill() }},
		})
	}
	e := r.byID[r.grid.Selected()]
	unusable := e == nil || e.damage != nil
	return slices.Concat(keys.Table{
		{Keys: "enter", Short: "open", Help: "open the run in Results", Off: unusable, Do: r.open},
		{Keys: "/", Short: "filter", Help: "filter by any words of a row", Do: func() { r.typing = true }},
		{Keys: "esc", Short: "clear", Help: "clear the filter and marks", Off: r.filter.Value() == "" && len(r.marked) == 0, Do: r.clear},
		{Keys: "c", Short: "clone", Help: "clone its settings into Train", Off: unusable || e.Tuned, Do: func() {
			r.draft.UseSpec(e.Spec, func() { r.desk.Screen = lab.TrainScreen })
		}},
		{Keys: "p", Short: "pin", Help: "pin or unpin it", Off: unusable, Do: func() { r.load(r.shown.TogglePin) }},
		{Keys: "x", Short: "export", Help: "export it, or the marked runs", Off: unusable, Do: func() {
			r.work.Load(r.chosen(), func(runs []*experiments.Result) { r.exports.Runs("runs", runs) })
		}},
		{Keys: "n", Short: "name", Help: "name it", Off: unusable || e.Tuned, Do: func() { r.name(e) }},
		{Keys: "space", Short: "mark", Help: "mark it, to compare settings", Off: e == nil, Do: r.mark},
		{Keys: "w", Short: "spec", Help: "write it as a spec file", Off: unusable || e.Tuned, Do: func() { r.load(r.exports.Spec) }},
		{Keys: "D delete", Short: "delete", Help: "delete it, or the marked runs", Off: e == nil, Do: r.askDelete},
	}, r.grid.Keys(), keys.Table{
		{Keys: "i", Help: "import a bundle of runs", Do: r.askBundle},
		{Keys: "r", Help: "read the store again", Do: r.list},
	})
}

func (r *screen) clear() {
	r.typing, r.filter, r.marked = false, dialog.NewInput(""), map[string]bool{}
	r.fill()
}

func (r *screen) mark() {
	if id := r.grid.Selected(); r.marked[id] {
		delete(r.marked, id)
	} else {
		r.marked[id] = true
	}
}

// chosen returns the IDs of the marked runs, or else of the selected one.
func (r *screen) chosen() (ids []string) {
	if len(r.marked) == 0 {
		return []string{r.grid.Selected()}
	}
	return slices.SortedFunc(maps.Keys(r.marked), func(a, b string) int {
		return cmp.Or(r.byID[a].Started.Compare(r.byID[b].Started), strings.Compare(a, b))
	})
}

func (r *screen) load(then func(*experiments.Result)) {
	id, store := r.grid.Selected(), r.work.Runner.Store()
	task.Fetch(r.work.Tasks, func(context.Context) (*experiments.Result, error) { return report.Load(store, id) }, func(run *experiments.Result, err error) {
		if !r.desk.Fail("This run cannot be opened", err) {
			then(run)
		}
	})
}

func (r *screen) open() {
	r.load(func(run *experiments.Result) {
		r.trainer.Show(run)
		r.desk.Screen = lab.ResultsScreen
	})
}

func (r *screen) name(e *entry) {
	const help = "The name stands in tables and legends, and commands take it in place of the ID."
	r.desk.Open(dialog.Ask("Name this run", help, e.Name, func(name string) error {
		name = strings.TrimSpace(name)
		if name != "" && slices.ContainsFunc(r.entries, func(other *entry) bool { return other.Name == name && other.ID != e.ID }) {
			return fmt.Errorf("another run is named %s", name)
		}
		r.shown.Relabel(e.ID, func(label *experiments.Label) { label.Name = name })
		return nil
	}))
}

func (r *screen) askDelete() {
	ids, store := r.chosen(), r.work.Runner.Store()
	what := "the " + look.Count(len(ids), "marked run")
	if e := r.byID[ids[0]]; len(ids) == 1 {
		what = "the run " + look.Dotted(cmp.Or(e.Name, e.ID), outside.Short(e.Method), e.DataName)
	}
	r.desk.Open(&dialog.Confirm{Title: "Delete", Question: "Delete " + what + ", with scores and model? This cannot be undone.", Verb: "delete", Yes: func() {
		var deleted []string
		r.work.Queue(func() (failures error) {
			for _, id := range ids {
				err := report.Delete(store, id)
				if failures = errors.Join(failures, err); err == nil {
					deleted = append(deleted, id)
				}
			}
			return failures
		}, func(err error) {
			for _, id := range deleted {
				r.shown.Forget(id)
			}
			r.desk.Say(look.Muted, "Deleted "+look.Count(len(deleted), "run")+".")
			r.desk.Fail("Not all could be deleted", err)
		})
	}})
}
