// Package lab holds what the screens share: the data set, the spec being edited,
// the current and pinned runs, and the means to start work and to speak to the
// user. All of it belongs to the screen's goroutine; background work reaches it
// only through package task.
package lab

import (
	"context"
	"io"
	"slices"

	"ranklab/data"
	"ranklab/experiments"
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

// Lab is the shared state.
type Lab struct {
	Runner *experiments.Runner
	Tasks  *task.Pool
	Styles *look.Styles
	// Terminal is the app's output, for what is not drawn as text. It may be nil.
	Terminal io.Writer
	// Dir is the folder that browsing starts in and exports go to.
	Dir string
	// Screen names the screen on show. Set it to turn to another.
	Screen string

	// Dataset is nil until the first one has been read. It has no descriptors.
	Dataset *data.Dataset
	// Unmapped is what the import screen is to ask about.
	Unmapped *data.MappingError
	// Spec is the experiment being edited. Change it with Edit.
	Spec experiments.Spec
	// AutoRun starts a run after each edit.
	AutoRun bool

	// Current is the latest run, which may be in flight, and Pinned the one that
	// others are measured against. Either may be nil. Results never change: a
	// newer state is a new pointer.
	Current, Pinned *experiments.Result
	// Earlier holds the runs before Current, the latest first.
	Earlier []*experiments.Result
	// Progress is the state of the run in flight.
	Progress experiments.Progress
	// Refusal says why the last attempt to train did not start.
	Refusal string
	// PeersShown is how many runs the table of scores last had room for.
	PeersShown int
	// StoreChanges and SetChanges count the app's changes to the stored runs and
	// to the list of data sets.
	StoreChanges, SetChanges int

	opening, training *Job
	whenOpen          func()
	monitor           *experiments.Monitor
	usual             usual
	settings          familySettings
	triedOnTest       map[string][]string // run IDs, by data and method

	jobs     []*Job
	dialogs  []dialog.Dialog
	saidTone look.Tone
	said     string
	queued   chan struct{} // closed when the last queued write has ended
	memory   memory
}

// Open shows a dialog over the screen, and over any other dialog.
func (l *Lab) Open(d dialog.Dialog) { l.dialogs = append(l.dialogs, d) }

// Dialog returns the dialog on top, or nil.
func (l *Lab) Dialog() dialog.Dialog {
	if l.dialogs = slices.DeleteFunc(l.dialogs, dialog.Dialog.Closed); len(l.dialogs) == 0 {
		return nil
	}
	return l.dialogs[len(l.dialogs)-1]
}

// Say puts a short message on the status line, until the next key.
func (l *Lab) Say(tone look.Tone, text string) { l.saidTone, l.said = tone, text }

// Said returns the message on the status line.
func (l *Lab) Said() (look.Tone, string) { return l.saidTone, l.said }

// Fail shows an error in full, if there is one, and reports whether there was.
func (l *Lab) Fail(title string, err error) bool {
	if err != nil {
		l.Open(dialog.Message(title, look.Bad, err.Error()))
	}
	return err != nil
}

// Queue does a short piece of disk work in the background, after all that was
// queued before it. Quitting waits for it.
func (l *Lab) Queue(work func() error, done func(error)) {
	before, ended := l.queued, make(chan struct{})
	l.queued = ended
	l.Tasks.Go(func(context.Context, *task.Task) error {
		defer close(ended)
		if before != nil {
			<-before
		}
		return work()
	}, done)
}

// DataOptions returns the options with which package data uses the lab's folders.
func (l *Lab) DataOptions() data.Options { return data.Options{Home: l.Runner.Home()} }

// Keys returns the bindings that act on the shared state from any screen.
func (l *Lab) Keys() keys.Table {
	job, unready := l.Job(), l.Dataset == nil
	return keys.Table{
		{Keys: "esc", Short: "stop", Help: "stop the work in progress", Off: job == nil, Do: func() { l.Stop(job) }},
		{Keys: "m", Help: "choose the method", Off: unready, Do: l.PickMethod},
		{Keys: "f", Help: "choose the features", Off: unready, Do: l.PickFeatures},
		{Keys: "o", Help: "protocol, splits and seed", Off: unready, Do: l.EditProtocol},
		{Keys: "v", Help: "score on validation or test", Do: l.SwitchSide},
	}
}

// Summary names the data, method and protocol for the header, in as full a form as fits.
func (l *Lab) Summary(s *look.Styles, width int) string {
	if l.Dataset == nil {
		return ""
	}
	name := s.Clickable(s.Text(l.Dataset.Name), func(int) { l.Screen = DataScreen })
	method := s.Clickable(s.Text(l.Spec.Method), func(int) { l.PickMethod() })
	protocol := s.Clickable(s.Muted(l.Spec.Protocol), func(int) { l.EditProtocol() })
	side, synthetic := "", ""
	if l.Spec.Side != experiments.Test {
		side = s.Paint(look.Warning, string(l.Spec.Side))
	}
	if l.Dataset.Synthetic {
		synthetic = s.Muted(" (synthetic)")
	}
	return look.Fitting(width, look.Dotted(name+synthetic, method, protocol, side), look.Dotted(name, method, protocol, side),
		look.Dotted(name, method, side), look.Dotted(name, method), name)
}
