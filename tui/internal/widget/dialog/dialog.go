// Package dialog holds the small windows that open over a screen.
package dialog

import (
	"slices"

	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/look"
)

// Dialog is a window that takes every key until it closes.
type Dialog interface {
	Keys() keys.Table
	// View draws the window, no larger than that.
	View(s *look.Styles, width, height int) look.Block
	Closed() bool
}

// Closer gives a dialog that embeds it the means to close.
type Closer struct{ closed bool }

// Close closes the dialog.
func (c *Closer) Close() { c.closed = true }

// Closed reports whether Close was called.
func (c *Closer) Closed() bool { return c.closed }

// Cancel returns the binding that closes the dialog without acting.
func (c *Closer) Cancel() keys.Binding {
	return keys.Binding{Keys: "esc", Short: "cancel", Do: c.Close}
}

// frame draws content in a window just high enough for it.
func frame(s *look.Styles, title string, content look.Block, width, height int) look.Block {
	return s.Panel(look.Panel{Title: title, Floating: true}, content, width, min(len(content)+2, height))
}

// Page shows text that may be longer than the window.
type Page struct {
	Closer
	Title string
	Width int // the widest it should be
	Text  func(s *look.Styles, width int) look.Block
	// Extra holds bindings that close the page and then act.
	Extra keys.Table

	pager look.Pager
}

// Message returns a page of wrapped text.
func Message(title string, tone look.Tone, text string) *Page {
	return &Page{Title: title, Width: 70, Text: func(s *look.Styles, width int) look.Block { return s.Wrap(tone, text, width) }}
}

// Keys implements Dialog.
func (p *Page) Keys() keys.Table {
	table := keys.Table{{Keys: "esc enter q ?", Short: "close", Do: p.Close}}
	for _, b := range p.Extra {
		do := b.Do
		b.Do = func() { p.Close(); do() }
		table = append(table, b)
	}
	return slices.Concat(table, keys.Scroll(&p.pager))
}

// View implements Dialog.
func (p *Page) View(s *look.Styles, width, height int) look.Block {
	width = min(width, p.Width)
	text := p.Text(s, width-4)
	return p.pager.Panel(s, look.Panel{Title: p.Title, Floating: true}, text, width, min(len(text)+2, height))
}

// Confirm asks before something that cannot be undone.
type Confirm struct {
	Closer
	Title, Question string
	Verb            string // what y does
	Yes, No         func() // No may be nil
}

// Keys implements Dialog. Enter is not a yes, since it is pressed by habit.
func (c *Confirm) Keys() keys.Table {
	return keys.Table{
		{Keys: "y Y", Short: c.Verb, Do: func() { c.Close(); c.Yes() }},
		{Keys: "n N esc", Short: "go back", Do: func() {
			if c.Close(); c.No != nil {
				c.No()
			}
		}},
	}
}

// View implements Dialog.
func (c *Confirm) View(s *look.Styles, width, height int) look.Block {
	width = min(width, 60)
	return frame(s, c.Title, append(s.Wrap(look.Plain, c.Question, width-4), "", c.Keys().Footer(s, width-4)), width, height)
}

// Filler is a Dialog that fills the window, so that the screen beneath need not be drawn.
type Filler interface{ Fills() }
