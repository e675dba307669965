// Package lab holds what the screens share, with a type for each job. All of it
// belongs to the screen's goroutine; background work reaches it only through
// package task.
package lab

import (
	"cmp"
	"context"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/muesli/termenv"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/internal/home"
	"ranklab/internal/outside"
	"ranklab/themes"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/task"
	"ranklab/tui/internal/widget/dialog"
)

// Screen is one page of the app.
type Screen interface {
	// Keys returns the bindings in force. They drive dispatch, the footer and help.
	Keys() keys.Table
	// View draws the screen within that size. It must be quick.
	View(s *look.Styles, width, height int) look.Block
}

// Shower is a Screen that wants to know when it is turned to.
type Shower interface{ Shown() }

// Leaver is a Screen that wants to know when it is turned away from, or the app quits.
type Leaver interface{ Left() }

// The screens that others turn to.
const (
	DataScreen    = "Data"
	ImportScreen  = "Import"
	TrainScreen   = "Train"
	ResultsScreen = "Results"
	SweepScreen   = "Sweep"
)

// Lab holds the parts. A screen is given only those that it uses.
type Lab struct {
	Desk    *Desk
	Work    *Work
	Draft   *Draft
	Runs    *Runs
	Trainer *Trainer
	Memory  *Memory
}

// Config says how the lab starts. Data, Method and Theme override what was remembered.
type Config struct {
	Home, Dir                        string
	Data, GroundTruth, Method, Theme string
	Profile                          termenv.Profile
}

// New returns the lab as it was left, and starts to read its data and runs. Its
// work ends with ctx.
func New(ctx context.Context, c Config) (*Lab, error) {
	if _, err := themes.Lookup(c.Theme); c.Theme != "" && err != nil {
		return nil, err
	}
	if _, err := algos.Lookup(c.Method); c.Method != "" && !outside.Is(c.Method) && err != nil {
		return nil, err
	}
	desk, tasks := &Desk{Dir: c.Dir}, task.NewPool(ctx)
	runner, err := experiments.NewRunner(experiments.Config{Home: c.Home, Consent: consent{desk, tasks}})
	if err != nil {
		return nil, err
	}
	dirs, err := home.Find(c.Home)
	if err != nil {
		return nil, err
	}
	runner.Allow(c.Method)
	context.AfterFunc(ctx, runner.Close)
	work := &Work{Runner: runner, Tasks: tasks, desk: desk}
	draft := &Draft{desk: desk, work: work, usual: usual{map[string]string{}, map[string]int{}}, settings: familySettings{}}
	runs := &Runs{desk: desk, work: work}
	trainer := &Trainer{desk: desk, work: work, draft: draft, runs: runs, triedOnTest: map[string][]string{}}
	memory := &Memory{path: filepath.Join(dirs.Data, "app.json"), kept: map[string]any{}}
	memory.lab, draft.edited = &Lab{desk, work, draft, runs, trainer, memory}, trainer.runEdited
	work.afterStop = trainer.rest
	if err := memory.load(); err != nil {
		desk.Say(look.Warning, "Starting afresh: "+err.Error())
	}
	left := memory.read
	theme, err := themes.Lookup(cmp.Or(c.Theme, left.Theme))
	if err != nil {
		theme = themes.Dark()
	}
	desk.Styles, desk.Screen, trainer.AutoRun = look.New(theme, c.Profile), cmp.Or(left.Screen, TrainScreen), left.AutoRun
	desk.Styles.PlainPlots = left.Plain
	if c.Data != "" || c.Method != "" || desk.Screen == ImportScreen {
		desk.Screen = TrainScreen
	}
	maps.Copy(draft.settings, left.Settings)
	draft.reopen(c, left.Spec)
	memory.recall(left)
	go draft.watch(ctx)
	return memory.lab, nil
}

// Desk is what surrounds the screens: the one on show, the dialogs over it and
// the status line.
type Desk struct {
	Styles *look.Styles
	// Terminal is the app's output, for what is not drawn as text. It may be nil.
	Terminal io.Writer
	// Dir is the folder that browsing starts in and exports go to.
	Dir string
	// Screen names the screen on show. Set it to turn to another.
	Screen string

	dialogs  []dialog.Dialog
	saidTone look.Tone
	said     string
}

// Open shows a dialog over the screen, and over any other dialog.
func (d *Desk) Open(over dialog.Dialog) { d.dialogs = append(d.dialogs, over) }

// Dialog returns the dialog on top, or nil.
func (d *Desk) Dialog() dialog.Dialog {
	if d.dialogs = slices.DeleteFunc(d.dialogs, dialog.Dialog.Closed); len(d.dialogs) == 0 {
		return nil
	}
	return d.dialogs[len(d.dialogs)-1]
}

// Say puts a short message on the status line, until the next key.
func (d *Desk) Say(tone look.Tone, text string) { d.saidTone, d.said = tone, text }

// Said returns the message on the status line.
func (d *Desk) Said() (look.Tone, string) { return d.saidTone, d.said }

// Fail shows an error in full, if there is one, and reports whether there was.
func (d *Desk) Fail(title string, err error) bool {
	if err != nil {
		d.Open(dialog.Message(title, look.Bad, err.Error()))
	}
	return err != nil
}
