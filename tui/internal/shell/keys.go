package shell

import (
	"fmt"
	"slices"
	"strconv"

	"ranklab/themes"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/widget/dialog"
)

// tabs returns the screens that have a tab.
func (m *Model) tabs() []Entry {
	return slices.DeleteFunc(slices.Clone(m.entries), func(e Entry) bool { return e.Hidden })
}

// commonKeys returns the bindings of every screen. A screen's own come first.
func (m *Model) commonKeys() keys.Table {
	draft, job := m.lab.Draft, m.lab.Work.Job()
	table := keys.Table{
		{Keys: "esc", Short: "stop", Help: "stop the work in progress", Off: job == nil, Do: func() { m.lab.Work.Stop(job) }},
		{Keys: "m", Help: "choose the method", Off: draft.Dataset == nil, Do: draft.PickMethod},
		{Keys: "f", Help: "choose the features", Off: draft.Dataset == nil, Do: draft.PickFeatures},
		{Keys: "o", Help: "protocol, splits and seed", Off: draft.Dataset == nil, Do: draft.EditProtocol},
		{Keys: "A", Help: "add post-processing steps", Off: draft.Dataset == nil, Do: draft.PickSteps},
		{Keys: "T", Help: "train on another set", Off: draft.Dataset == nil, Do: draft.PickTrainingSet},
		{Keys: "%", Help: "choose the metrics", Off: draft.Dataset == nil, Do: draft.PickMetrics},
		{Keys: "v", Help: "score on validation or test", Do: draft.SwitchSide},
	}
	tabs := m.tabs()
	for i, entry := range tabs {
		b := keys.Binding{Keys: strconv.Itoa(i + 1), Do: func() { m.lab.Desk.Screen = entry.Name }}
		if i == 0 {
			b.Label, b.Help = fmt.Sprintf("1-%d", len(tabs)), "go to a screen"
		}
		table = append(table, b)
	}
	for _, entry := range m.entries {
		if entry.Key != "" {
			table = append(table, keys.Binding{Keys: entry.Key, Help: entry.Help, Do: func() { m.lab.Desk.Screen = entry.Name }})
		}
	}
	return append(table, keys.Binding{Keys: "t", Help: "next theme", Do: m.nextTheme})
}

// lastKeys returns the bindings that always end the footer.
func (m *Model) lastKeys() keys.Table {
	return keys.Table{
		{Keys: "tab", Short: "screen", Help: "next screen (shift: previous)", Off: m.tooSmall(), Do: func() { m.turn(1) }},
		{Keys: "shift+tab", Off: m.tooSmall(), Do: func() { m.turn(-1) }},
		{Keys: "?", Short: "help", Off: m.tooSmall(), Do: m.help},
		{Keys: "q", Short: "quit", Help: "quit; finished runs are kept", Do: m.quit},
	}
}

func (m *Model) turn(by int) {
	tabs := m.tabs()
	at := max(slices.IndexFunc(tabs, func(e Entry) bool { return e.Name == m.lab.Desk.Screen }), 0)
	m.lab.Desk.Screen = tabs[(at+by+len(tabs))%len(tabs)].Name
}

func (m *Model) nextTheme() {
	all, s := themes.All(), m.lab.Desk.Styles
	s.SetTheme(all[(slices.Index(themes.Names(), s.Theme.Name)+1)%len(all)])
	if s.Mono {
		m.lab.Desk.Say(look.Muted, "Theme: "+s.Theme.Name+". Colour is off, by NO_COLOR or the terminal.")
	} else {
		m.lab.Desk.Say(look.Muted, "Theme: "+s.Theme.Name)
	}
}

func (m *Model) help() {
	own, common := m.entries[m.active].Screen.Keys(), slices.Concat(m.commonKeys(), m.lastKeys())
	page := &dialog.Page{Title: "Keys", Width: 110, Text: func(s *look.Styles, width int) look.Block {
		half := width / 2
		left := append(look.Block{s.Strong("On " + m.lab.Desk.Screen)}, own.Help(s, half-1)...)
		right := append(look.Block{s.Strong("Everywhere")}, common.Help(s, width-half)...)
		height := max(len(left), len(right))
		return look.Beside(left.Fit(half, height), right.Fit(width-half, height))
	}}
	for _, entry := range m.entries {
		if entry.Key != "" && entry.Hidden {
			page.Extra = append(page.Extra, keys.Binding{Keys: entry.Key, Short: entry.Help, Do: func() { m.lab.Desk.Screen = entry.Name }})
		}
	}
	m.lab.Desk.Open(page)
}
