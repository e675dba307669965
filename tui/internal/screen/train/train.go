// Package train is the screen on which a method is adjusted, run and watched.
package train

import (
	"cmp"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/internal/outside"
	"ranklab/tui/internal/export"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/lab"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/scores"
	"ranklab/tui/internal/widget/editor"
)

// leading holds the papers' parameters, which head the editor for every method.
var leading = []algos.Param{
	{Name: "alpha", Symbol: "α"}, {Name: "beta", Symbol: "β"}, {Name: "mu", Symbol: "μ"}, {Name: "K"}, {Name: "tau", Symbol: "τ"},
}

type screen struct {
	desk    *lab.Desk
	work    *lab.Work
	draft   *lab.Draft
	shown   *lab.Runs
	trainer *lab.Trainer
	editor  editor.Editor
	method  string            // with its steps, that the editor's fields are for
	code    *experiments.Code // and its version, if it is an outside one
	board   scores.Board
	plot    struct {
		Quantity string // a term or other figure; "" for the objective
		Log      bool
	}
}

// New returns the screen.
func New(desk *lab.Desk, work *lab.Work, draft *lab.Draft, shown *lab.Runs, trainer *lab.Trainer, memory *lab.Memory, exports export.Dialogs) lab.Screen {
	t := &screen{desk: desk, work: work, draft: draft, shown: shown, trainer: trainer}
	t.board = scores.Board{Draft: draft, Runs: shown, Export: func() { exports.Peers(shown) }}
	t.editor.Open = desk.Open
	t.editor.Change = draft.UseValues
	memory.Keep("train", &t.plot)
	return t
}

// sync brings the editor up to date with the lab.
func (t *screen) sync() {
	e := &t.editor
	if name := t.draft.Spec.Method + "+" + t.draft.Spec.Post; t.method != name || t.code != t.draft.Spec.Code {
		was, _ := e.Selected()
		method := t.draft.Method()
		t.method, t.code, e.Fields, e.Presets = name, t.draft.Spec.Code, fields(method), method.Presets
		e.Fields = append(e.Fields, editor.Fields(t.draft.Spec.DeclaredPostParams())...)
		e.Select(was.Name)
	}
	known := t.trainer.InEffect()
	e.Values, e.Resolved, e.Stale, e.Pending = lab.Values(t.draft.Spec), known.Values, known.Stale, known.Pending
}

func fields(method algos.Method) []editor.Field {
	var first []editor.Field
	rest := editor.Fields(method.Params)
	for _, p := range leading {
		if i := slices.IndexFunc(rest, func(f editor.Field) bool { return f.Name == p.Name }); i >= 0 {
			first = append(first, rest[i])
			rest = slices.Delete(rest, i, i+1)
		} else if !outside.Is(method.Name) {
			first = append(first, absent(p, method))
		}
	}
	return append(first, rest...)
}

// absent returns the greyed line of a parameter that a method lacks. It names
// the papers' methods that have it, the method's own first.
func absent(p algos.Param, method algos.Method) editor.Field {
	var owners []string
	for _, name := range []string{method.VariantOf, "dhpe", "tprl"} {
		other, _ := algos.Lookup(name)
		if !slices.Contains(owners, name) && slices.ContainsFunc(other.Params, func(q algos.Param) bool { return q.Name == p.Name }) {
			owners = append(owners, name)
		}
	}
	p.Help = method.Name + " has no " + p.Label() + "."
	if len(owners) == 0 {
		return editor.Field{Param: p, Absent: "not used"}
	}
	p.Help += " It belongs to " + strings.Join(owners, " and ") + "; m changes the method."
	return editor.Field{Param: p, Absent: "in " + strings.Join(owners, ", ")}
}

func (t *screen) Keys() keys.Table {
	t.sync()
	training, finished := t.trainer.Training(), t.shown.Current != nil && t.shown.Current.Status == experiments.Done
	pause, pin, step := "pause", "pin", ""
	if t.trainer.Paused() {
		pause, step = "resume", "step"
	}
	if finished && t.shown.IsPinned(t.shown.Current.ID) {
		pin = "unpin"
	}
	return slices.Concat(keys.Table{
		{Keys: "enter", Short: "run", Help: "train and score this setting", Do: func() { t.trainer.Train(lab.TrainOptions{}) }},
		{Keys: "esc", Short: "stop", Off: !training, Do: t.trainer.StopTraining},
		{Keys: "space", Short: pause, Help: "pause or resume", Off: !training, Do: t.trainer.TogglePause},
		{Keys: "n", Short: step, Help: "step by one iteration", Do: t.trainer.Step},
	}, t.editor.Keys(), keys.Table{
		{Keys: "O", Short: "output", Help: "what the method printed", Off: !outside.Is(t.draft.Spec.Method), Do: t.showOutput},
		{Keys: "p", Short: pin, Help: "pin this run, to compare", Off: !finished, Do: func() { t.shown.TogglePin(t.shown.Current) }},
		{Keys: "m", Short: "method", Off: t.draft.Dataset == nil, Do: t.draft.PickMethod},
		{Keys: "x", Short: "export", Help: "export a table or figure", Off: !finished, Do: t.board.Export},
		{Keys: "g", Short: "terms", Help: "plot the next term", Off: t.shown.Current == nil, Do: t.nextQuantity},
		t.explore(),
		{Keys: "l", Short: "log", Help: "log or linear axis", Do: func() { t.plot.Log = !t.plot.Log }},
		{Keys: "a", Short: "auto-run", Help: "run whenever a value changes", Do: t.toggleAutoRun},
		{Keys: "c", Help: "clear the earlier curves", Do: func() { t.shown.Earlier = nil }},
		{Keys: "F", Help: "train afresh, even if stored", Do: func() { t.trainer.Train(lab.TrainOptions{Fresh: true}) }},
	})
}

func (t *screen) toggleAutoRun() {
	if t.trainer.AutoRun = !t.trainer.AutoRun; t.trainer.AutoRun {
		t.desk.Say(look.Good, "Auto-run is on: every change starts a run.")
	} else {
		t.desk.Say(look.Muted, "Auto-run is off.")
	}
}

func (t *screen) nextQuantity() {
	terms, stats := quantities(t.shown.Current)
	all := slices.Concat([]string{""}, terms, stats)
	t.plot.Quantity = all[(max(slices.Index(all, t.plot.Quantity), 0)+1)%len(all)]
}

func (t *screen) View(s *look.Styles, width, height int) look.Block {
	t.sync()
	side := min(max(width*3/10, 33), 52, width/2-2)
	peers := t.shown.Peers(min(max(height/7, 3), 7))
	if len(peers) > 0 && peers[0].Data != t.draft.Spec.Data {
		peers = nil // Results still has it
	}
	below := t.board.Panel(s, peers, width-side, height/2)
	return look.Beside(t.left(s, side, height), append(t.plots(s, peers, width-side, height-len(below)), below...))
}

func (t *screen) left(s *look.Styles, width, height int) look.Block {
	panel := look.Panel{Title: cmp.Or(lab.MethodName(t.draft.Spec), "Parameters"), Focused: true}
	if t.draft.Dataset != nil {
		panel.Note = s.Clickable(s.Hint("m", "method"), func(int) { t.draft.PickMethod() })
	}
	switch {
	case t.trainer.AutoRun:
		panel.Foot = s.Paint(look.Good, "auto-run")
	case t.trainer.Edited():
		panel.Foot = s.Paint(look.Warning, "changed: enter runs it")
	}
	const helpLines = 6
	needed := len(t.editor.Fields) + helpLines + 3
	if height < needed+9 {
		return t.editor.Panel(s, panel, min(helpLines, height/3), width, height)
	}
	return append(t.editor.Panel(s, panel, helpLines, width, needed), t.about(s, width, height-needed)...)
}

// about describes the experiment and the method, where there is room.
func (t *screen) about(s *look.Styles, width, height int) look.Block {
	inner := width - 4
	if t.draft.Dataset == nil {
		return s.Panel(look.Panel{Title: "Experiment"}, nil, width, height)
	}
	method := t.draft.Method()
	lines := append(t.draft.Facts(s, inner), "")
	lines = slices.Concat(lines, s.Wrap(look.Strong, method.Title, inner), s.Wrap(look.Muted, method.Summary, inner))
	if len(method.Objective) > 0 {
		lines = append(lines, "", s.Strong("It minimises the sum of"))
	}
	var terms [][2]string
	for _, term := range method.Objective {
		terms = append(terms, [2]string{term.Name, term.Formula})
	}
	lines = append(lines, s.Facts(terms, inner)...)
	return s.Panel(look.Panel{Title: "Experiment"}, lines.Head(height-2, inner), width, height)
}
