package lab

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"ranklab/experiments"
	"ranklab/internal/atomicfile"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/task"
)

const (
	stateFormat = 1
	// firstData is what a new user starts with.
	firstData = "demo-landmarks"
)

// state is what app.json holds, so that the app reopens where it was left.
type state struct {
	Format   int              `json:"format"`
	Screen   string           `json:"screen"`
	Theme    string           `json:"theme"`
	Spec     experiments.Spec `json:"spec"`
	Settings familySettings   `json:"settings"`
	AutoRun  bool             `json:"auto_run"`
	Plain    bool             `json:"plain_plots,omitempty"`
	Current  string           `json:"current"`
	Pinned   string           `json:"pinned"`
	Earlier  []string         `json:"earlier"`
	// Screens holds what each screen keeps of its own.
	Screens map[string]json.RawMessage `json:"screens"`
}

// Memory is the saved state.
type Memory struct {
	lab       *Lab
	path      string // empty if the file must be left alone
	read      state
	kept      map[string]any
	written   []byte
	writing   bool
	recalling *task.Task
}

func (m *Memory) load() error {
	text, err := os.ReadFile(m.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	var read state
	err = json.Unmarshal(text, &read)
	if path := m.path; read.Format > stateFormat {
		m.path = ""
		return &experiments.NewerFormatError{Path: path, Format: read.Format, Readable: stateFormat}
	}
	if err != nil {
		return fmt.Errorf("%s is damaged: %w", m.path, err)
	}
	m.read = read
	return nil
}

// recall loads the runs that were on show.
func (m *Memory) recall(left state) {
	m.recalling = m.lab.Work.Load(append([]string{left.Current, left.Pinned}, left.Earlier...), func(runs []*experiments.Result) {
		find := func(id string) *experiments.Result {
			if i := slices.IndexFunc(runs, func(run *experiments.Result) bool { return run.ID == id }); i >= 0 {
				return runs[i]
			}
			return nil
		}
		if m.lab.Runs.Pinned = cmp.Or(m.lab.Runs.Pinned, find(left.Pinned)); m.lab.Runs.Current != nil {
			return
		}
		for _, id := range slices.Backward(append([]string{left.Current}, left.Earlier...)) {
			if run := find(id); run != nil {
				m.lab.Runs.advance(run)
			}
		}
	})
}

// Keep fills what settings points to from the last time the app ran, and stores
// it as JSON from then on.
func (m *Memory) Keep(name string, settings any) {
	_ = json.Unmarshal(m.read.Screens[name], settings) // what cannot be read keeps its default
	m.kept[name] = settings
}

// unwritten returns the state as JSON. It returns nil if the file already holds
// that, or while the last state is still being restored.
func (m *Memory) unwritten() []byte {
	l := m.lab
	if m.path == "" || l.Draft.Dataset == nil || m.recalling.Running() {
		return nil
	}
	id := func(run *experiments.Result) string {
		if run == nil {
			return ""
		}
		return run.ID
	}
	now := state{Format: stateFormat, Screen: l.Desk.Screen, Theme: l.Desk.Styles.Theme.Name, Spec: l.Draft.Spec, Settings: l.Draft.settings,
		AutoRun: l.Trainer.AutoRun, Plain: l.Desk.Styles.PlainPlots, Current: id(l.Runs.Current), Pinned: id(l.Runs.Pinned), Screens: map[string]json.RawMessage{}}
	for _, run := range l.Runs.Earlier {
		now.Earlier = append(now.Earlier, run.ID)
	}
	for name, settings := range m.kept {
		now.Screens[name], _ = json.Marshal(settings) // what cannot be written is null
	}
	text, err := json.Marshal(now)
	if err != nil || bytes.Equal(text, m.written) {
		return nil
	}
	return text
}

// Remember writes the state in the background if it has changed, so that even a
// killed app reopens where it was.
func (m *Memory) Remember() {
	if m.writing {
		return
	}
	if text, path := m.unwritten(), m.path; text != nil {
		m.written, m.writing = text, true
		m.lab.Work.Queue(func() error { return atomicfile.WriteBytes(path, text) }, func(err error) {
			if m.writing = false; err != nil {
				m.path = ""
				m.lab.Desk.Say(look.Warning, "The app will not reopen here: "+err.Error())
			}
		})
	}
}

// Close ends the queued writes and writes the state for the last time.
func (m *Memory) Close() error {
	if m.lab.Work.queued != nil {
		<-m.lab.Work.queued
	}
	if text := m.unwritten(); text != nil {
		return atomicfile.WriteBytes(m.path, text)
	}
	return nil
}
