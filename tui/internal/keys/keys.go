// Package keys holds the table of bindings from which dispatch, the footer and
// the help page are all made, so that they cannot disagree.
package keys

import (
	"cmp"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"ranklab/tui/internal/look"
)

// Binding ties keys to an action.
type Binding struct {
	// Keys are as bubbletea names them, separated by spaces; the space bar is "space".
	Keys string
	// Label shows the keys. It defaults to the first of them.
	Label string
	// Short is the footer's word for the action. Without it the footer leaves it out.
	Short string
	// Help is the help page's phrase. Without it the page leaves it out.
	Help string
	// Off says that the action makes no sense just now.
	Off bool
	Do  func()
	// Typed, in place of Keys and Do, takes every key that no earlier binding has.
	Typed func(tea.KeyMsg)
}

// Shown returns the keys as the user sees them.
func (b Binding) Shown() string {
	first, _, _ := strings.Cut(b.Keys, " ")
	return cmp.Or(b.Label, first)
}

// Table lists bindings, the most needed first. Build it afresh for each use, so
// that it follows the state.
type Table []Binding

// Dispatch runs the first binding that takes the key, and reports whether one did.
func (t Table) Dispatch(key tea.KeyMsg) bool {
	name := key.String()
	if name == " " {
		name = "space"
	}
	for _, b := range t {
		switch {
		case b.Off:
		case b.Typed != nil:
			b.Typed(key)
			return true
		case slices.Contains(strings.Fields(b.Keys), name):
			b.Do()
			return true
		}
	}
	return false
}

// Quiet returns the table with none of its bindings in the footer.
func (t Table) Quiet() Table {
	t = slices.Clone(t)
	for i := range t {
		t[i].Short = ""
	}
	return t
}

// Footer draws as many hints as fit a width. Each can be clicked.
func (t Table) Footer(s *look.Styles, width int) string {
	var hints []string
	for _, b := range t {
		if b.Off || b.Short == "" {
			continue
		}
		hint := s.Hint(b.Shown(), b.Short)
		if width -= look.Width(hint); width < 0 {
			break
		}
		width -= 2
		if b.Do != nil {
			hint = s.Clickable(hint, func(int) { b.Do() })
		}
		hints = append(hints, hint)
	}
	return strings.Join(hints, "  ")
}

// Beyond returns the bindings that a Footer of that width has no room for.
func (t Table) Beyond(s *look.Styles, width int) Table {
	for i, b := range t {
		if b.Off || b.Short == "" {
			continue
		}
		if width -= look.Width(s.Hint(b.Shown(), b.Short)) + 2; width < -2 {
			return t[i:]
		}
	}
	return nil
}

// Help lists every binding that has a phrase.
func (t Table) Help(s *look.Styles, width int) look.Block {
	const keyWidth = 5
	var lines look.Block
	for _, b := range t {
		key := s.Accent(b.Shown())
		for _, line := range s.Wrap(look.Plain, b.Help, width-keyWidth-2) {
			lines = append(lines, look.FitRight(key, keyWidth)+"  "+line)
			key = ""
		}
	}
	return lines
}

// Move returns the bindings that move a cursor over count lines, page at a time
// for the paging keys.
func Move(cursor *int, count, page int, short, help string) Table {
	by := func(lines int) func() {
		return func() { *cursor = max(min(*cursor+lines, count-1), 0) }
	}
	return Table{
		{Keys: "down", Label: "↑↓", Short: short, Help: help, Do: by(1)},
		{Keys: "up", Do: by(-1)},
		{Keys: "pgdown", Do: by(max(page, 1))},
		{Keys: "pgup", Do: by(-max(page, 1))},
		{Keys: "home", Do: by(-count)},
		{Keys: "end", Do: by(count)},
	}
}

// Scroll returns the bindings that move through a pager's text.
func Scroll(p *look.Pager) Table {
	table := Move(&p.Top, p.Hidden+1, p.Height, "scroll", "scroll the text")
	if !p.Overflows() {
		return table.Quiet()
	}
	return table
}

// Sideways returns the bindings that call step with −1 for left and 1 for right.
func Sideways(short, help string, step func(by int)) Table {
	return Table{
		{Keys: "right", Label: "←→", Short: short, Help: help, Do: func() { step(1) }},
		{Keys: "left", Do: func() { step(-1) }},
	}
}
