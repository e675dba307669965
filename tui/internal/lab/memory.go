package lab

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/muesli/termenv"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments"
	"ranklab/internal/atomicfile"
	"ranklab/internal/home"
	"ranklab/themes"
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
	Current  string           `json:"current"`
	Pinned   string           `json:"pinned"`
	Earlier  []string         `json:"earlier"`
	// Screens holds what each screen keeps of its own.
	Screens map[string]json.RawMessage `json:"screens"`
}

type memory struct {
	path      string // empty if the file must be left alone
	read      state
	kept      map[string]any
	written   []byte
	writing   bool
	recalling *task.Task
}

// Config says how the lab starts. Data, Method and Theme override what was remembered.
type Config struct {
	Home, Dir           string
	Data, Method, Theme string
	Profile             termenv.Profile
}

// New returns the lab as it was left, and starts to read its data and runs. Its
// work ends with ctx.
func New(ctx context.Context, c Config) (*Lab, error) {
	if _, err := themes.Lookup(c.Theme); c.Theme != "" && err != nil {
		return nil, err
	}
	if _, err := algos.Lookup(c.Method); c.Method != "" && err != nil {
		return nil, err
	}
	runner, err := experiments.NewRunner(experiments.Config{Home: c.Home})
	if err != nil {
		return nil, err
	}
	dirs, err := home.Find(c.Home)
	if err != nil {
		return nil, err
	}
	l := &Lab{Runner: runner, Tasks: task.NewPool(ctx), Dir: c.Dir, triedOnTest: map[string][]string{}}
	l.usual = usual{map[string]string{}, map[string]int{}}
	l.memory = memory{path: filepath.Join(dirs.Data, "app.json"), kept: map[string]any{}}
	if err := l.memory.load(); err != nil {
		l.Say(look.Warning, "Starting afresh: "+err.Error())
	}
	left := l.memory.read
	theme, err := themes.Lookup(cmp.Or(c.Theme, left.Theme))
	if err != nil {
		theme = themes.Dark()
	}
	l.Styles, l.Screen, l.AutoRun, l.settings = look.New(theme, c.Profile), cmp.Or(left.Screen, TrainScreen), left.AutoRun, left.Settings
	if l.settings == nil {
		l.settings = familySettings{}
	}
	if c.Data != "" || c.Method != "" || l.Screen == ImportScreen {
		l.Screen = TrainScreen
	}
	l.reopen(c, left.Spec)
	l.recall(left)
	return l, nil
}

func (l *Lab) reopen(c Config, left experiments.Spec) {
	if _, err := algos.Lookup(left.Method); err == nil && c.Data == "" && c.Method == "" {
		l.adopt(left)
		l.UseSpec(left, nil)
		return
	}
	ref := cmp.Or(c.Data, firstData)
	if method, _ := algos.Lookup(c.Method); c.Data == "" && method.Task == algos.ReID {
		ref = "demo-people"
	}
	l.adopt(experiments.Spec{Data: ref})
	l.open(ref, func(d *data.Dataset) { l.adopt(l.specFor(d, left, c.Method)) })
}

func (m *memory) load() error {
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
func (l *Lab) recall(left state) {
	l.memory.recalling = l.Load(append([]string{left.Current, left.Pinned}, left.Earlier...), func(runs []*experiments.Result) {
		find := func(id string) *experiments.Result {
			if i := slices.IndexFunc(runs, func(run *experiments.Result) bool { return run.ID == id }); i >= 0 {
				return runs[i]
			}
			return nil
		}
		if l.Pinned = cmp.Or(l.Pinned, find(left.Pinned)); l.Current != nil {
			return
		}
		for _, id := range slices.Backward(append([]string{left.Current}, left.Earlier...)) {
			if run := find(id); run != nil {
				l.advance(run)
			}
		}
	})
}

// Load reads stored runs in the background. It leaves out those that are gone or
// damaged, which the Runs screen reports.
func (l *Lab) Load(ids []string, then func([]*experiments.Result)) *task.Task {
	store := l.Runner.Store()
	return task.Fetch(l.Tasks, func(context.Context) (runs []*experiments.Result, _ error) {
		for _, id := range ids {
			if id == "" || !store.Has(id) {
				continue
			}
			if run, err := store.Load(id); err == nil {
				runs = append(runs, run)
			}
		}
		return runs, nil
	}, func(runs []*experiments.Result, _ error) { then(runs) })
}

// Keep fills what settings points to from the last time the app ran, and stores
// it as JSON from then on.
func (l *Lab) Keep(name string, settings any) {
	_ = json.Unmarshal(l.memory.read.Screens[name], settings) // what cannot be read keeps its default
	l.memory.kept[name] = settings
}

// unwritten returns the state, or nil if the file has it or it is not yet whole.
func (l *Lab) unwritten() []byte {
	if l.memory.path == "" || l.Dataset == nil || l.memory.recalling.Running() {
		return nil
	}
	id := func(run *experiments.Result) string {
		if run == nil {
			return ""
		}
		return run.ID
	}
	now := state{Format: stateFormat, Screen: l.Screen, Theme: l.Styles.Theme.Name, Spec: l.Spec, Settings: l.settings,
		AutoRun: l.AutoRun, Current: id(l.Current), Pinned: id(l.Pinned), Screens: map[string]json.RawMessage{}}
	for _, run := range l.Earlier {
		now.Earlier = append(now.Earlier, run.ID)
	}
	for name, settings := range l.memory.kept {
		now.Screens[name], _ = json.Marshal(settings) // what cannot be written is null
	}
	text, err := json.Marshal(now)
	if err != nil || bytes.Equal(text, l.memory.written) {
		return nil
	}
	return text
}

// Remember writes the state in the background if it has changed, so that even a
// killed app reopens where it was.
func (l *Lab) Remember() {
	if l.memory.writing {
		return
	}
	if text, path := l.unwritten(), l.memory.path; text != nil {
		l.memory.written, l.memory.writing = text, true
		l.Queue(func() error { return atomicfile.WriteBytes(path, text) }, func(err error) {
			if l.memory.writing = false; err != nil {
				l.memory.path = ""
				l.Say(look.Warning, "The app will not reopen here: "+err.Error())
			}
		})
	}
}

// Close ends the queued writes and writes the state for the last time.
func (l *Lab) Close() error {
	if l.queued != nil {
		<-l.queued
	}
	if text := l.unwritten(); text != nil {
		return atomicfile.WriteBytes(l.memory.path, text)
	}
	return nil
}
