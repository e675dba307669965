// Package shell is the frame around the screens: it takes bubbletea's messages,
// routes keys and clicks, and draws the tabs, the status line and the footer.
package shell

import (
	"context"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"ranklab/internal/mapped"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/lab"
	"ranklab/tui/internal/look"
)

const (
	// newsInterval is the least time between two frames drawn for background work.
	newsInterval = 50 * time.Millisecond
	// tickInterval moves the spinner and the time left, while there is work.
	tickInterval = 250 * time.Millisecond
)

// Entry registers a screen.
type Entry struct {
	Name   string
	Screen lab.Screen
	// Key, if set, opens the screen from anywhere, and Help describes that key.
	Key, Help string
	// Hidden screens have no tab.
	Hidden bool
}

// News tells the model to deliver what background work has posted.
type News struct{}

// Quit ends the app as the key does.
type Quit struct{}

type tick struct{}

// Model is the app as bubbletea sees it.
type Model struct {
	ctx     context.Context
	lab     *lab.Lab
	entries []Entry
	active  int

	width, height int
	ticks         int
	ticking       bool
	quitting      bool
	suspending    bool
}

// New returns the app. It stops listening for news when ctx ends.
func New(ctx context.Context, l *lab.Lab, entries []Entry) *Model {
	m := &Model{ctx: ctx, lab: l, entries: entries, active: -1, width: 80, height: 24}
	m.follow()
	return m
}

// Init implements tea.Model.
func (m *Model) Init() tea.Cmd { return m.listen }

func (m *Model) listen() tea.Msg {
	select {
	case <-m.lab.Work.Tasks.News():
		return News{}
	case <-m.ctx.Done():
		return nil
	}
}

// Update implements tea.Model. Nothing in it waits.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var next tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.KeyMsg:
		for _, key := range split(msg) {
			m.guard(func() { m.press(key) })
		}
	case tea.MouseMsg:
		m.guard(func() { m.point(msg) })
	case News:
		m.lab.Work.Tasks.Deliver(m.guard)
		next = func() tea.Msg { time.Sleep(newsInterval); return m.listen() }
	case Quit:
		m.guard(m.quit)
	case tea.ResumeMsg:
		m.guard(m.enter)
		next = tea.EnableMouseCellMotion // Bubble Tea restores all else
	case tick:
		m.ticks, m.ticking = m.ticks+1, false
	}
	m.guard(m.lab.Memory.Remember)
	if m.quitting {
		return m, tea.Quit
	}
	if m.suspending {
		m.suspending = false
		return m, tea.Suspend
	}
	if m.lab.Work.Working() && !m.ticking {
		m.ticking = true
		next = tea.Batch(next, func() tea.Msg { time.Sleep(tickInterval); return tick{} })
	}
	return m, next
}

// split separates keys that were typed fast enough to arrive together.
func split(key tea.KeyMsg) []tea.KeyMsg {
	if key.Type != tea.KeyRunes || key.Paste || key.Alt {
		return []tea.KeyMsg{key}
	}
	var each []tea.KeyMsg
	for _, r := range key.Runes {
		each = append(each, tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}})
	}
	return each
}

// guard runs an action, and turns a panic in it into a message.
func (m *Model) guard(act func()) {
	defer func() {
		if cause := recover(); cause != nil {
			m.lab.Desk.Fail("Something went wrong", mapped.Explain(cause))
		}
	}()
	act()
	m.follow()
}

// follow turns to the screen that the lab asks for.
func (m *Model) follow() {
	wanted := max(slices.IndexFunc(m.entries, func(e Entry) bool { return e.Name == m.lab.Desk.Screen }), 0)
	if wanted == m.active {
		return
	}
	m.leave()
	m.active, m.lab.Desk.Screen = wanted, m.entries[wanted].Name
	m.enter()
}

func (m *Model) enter() {
	if screen, ok := m.entries[m.active].Screen.(lab.Shower); ok {
		screen.Shown()
	}
}

func (m *Model) press(key tea.KeyMsg) {
	switch {
	case key.Type == tea.KeyCtrlC:
		m.quit()
	case key.Type == tea.KeyCtrlZ && canSuspend():
		m.suspending = true
		m.leave()
	case m.tooSmall():
		m.lastKeys().Dispatch(key)
	default:
		m.lab.Desk.Say(look.Plain, "")
		m.keys().Dispatch(key)
	}
}

func (m *Model) point(mouse tea.MouseMsg) {
	if mouse.Action != tea.MouseActionPress || m.tooSmall() {
		return
	}
	switch mouse.Button {
	case tea.MouseButtonLeft:
		m.lab.Desk.Say(look.Plain, "")
		m.lab.Desk.Styles.Click(mouse.X, mouse.Y)
	case tea.MouseButtonWheelUp:
		m.press(tea.KeyMsg{Type: tea.KeyUp})
	case tea.MouseButtonWheelDown:
		m.press(tea.KeyMsg{Type: tea.KeyDown})
	}
}

func (m *Model) quit() {
	m.quitting = true
	m.leave()
}

func (m *Model) leave() {
	if m.active < 0 {
		return
	}
	if screen, ok := m.entries[m.active].Screen.(lab.Leaver); ok {
		screen.Left()
	}
}

// keys returns the bindings in force.
func (m *Model) keys() keys.Table {
	if open := m.lab.Desk.Dialog(); open != nil {
		return open.Keys()
	}
	return slices.Concat(m.entries[m.active].Screen.Keys(), m.commonKeys(), m.lastKeys())
}
