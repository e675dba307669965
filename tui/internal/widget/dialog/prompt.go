package dialog

import (
	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/look"
)

// Input is a line of text being typed. Its cursor does not blink, so that an idle
// app draws nothing.
type Input struct {
	model textinput.Model
	// offered says that the text is selected, so that typing replaces it.
	offered bool
}

// NewInput returns an input that offers a text.
func NewInput(text string) *Input {
	model := textinput.New()
	model.CharLimit = 4096
	model.Cursor.SetMode(cursor.CursorStatic)
	model.Focus()
	model.SetValue(text)
	return &Input{model, text != ""}
}

// Value returns the text.
func (in *Input) Value() string { return in.model.Value() }

// Type takes a key.
func (in *Input) Type(key tea.KeyMsg) {
	if in.offered && (key.Type == tea.KeyRunes || key.Type == tea.KeySpace) {
		in.model.SetValue("")
	}
	in.offered = false
	in.model, _ = in.model.Update(key)
}

// View draws the text, scrolled to keep the cursor within a width.
func (in *Input) View(s *look.Styles, width int) string {
	if in.offered {
		return look.Fit(look.ClipStart(s.Inverted(in.Value()), width), width)
	}
	text, at := []rune(in.Value()+" "), in.model.Position()
	return look.Fit(look.ClipStart(s.Text(string(text[:at]))+s.Inverted(string(text[at])), width-1)+s.Text(string(text[at+1:max(at+1, len(text)-1)])), width)
}

// Prompt asks for a line of text.
type Prompt struct {
	Closer
	// Preview, if set, shows what the text would do, as it is typed.
	Preview func(s *look.Styles, text string, width, height int) look.Block

	title, help string
	input       *Input
	accept      func(string) error
	problem     string
}

// Ask returns a prompt that offers a text. It stays open, and shows the error,
// for as long as accept refuses what was typed.
func Ask(title, help, text string, accept func(string) error) *Prompt {
	return &Prompt{title: title, help: help, input: NewInput(text), accept: accept}
}

// Keys implements Dialog.
func (p *Prompt) Keys() keys.Table {
	return keys.Table{
		{Keys: "enter", Short: "accept", Do: func() {
			if err := p.accept(p.input.Value()); err != nil {
				p.problem = err.Error()
				return
			}
			p.Close()
		}},
		p.Cancel(),
		{Typed: func(key tea.KeyMsg) { p.problem = ""; p.input.Type(key) }},
	}
}

// View implements Dialog.
func (p *Prompt) View(s *look.Styles, width, height int) look.Block {
	if width = min(width, 100); p.Preview == nil {
		width = min(width, 68)
	}
	content := look.Block{s.Raised(s.Accent("› ") + p.input.View(s, width-6))}
	content = append(content, s.Bullet(look.Bad, "✗", p.problem, width-4)...)
	if p.help != "" {
		content = append(append(content, ""), s.Wrap(look.Muted, p.help, width-4)...)
	}
	if p.Preview != nil {
		content = append(append(content, ""), p.Preview(s, p.input.Value(), width-4, min(height-len(content)-3, 14))...)
	}
	return frame(s, p.title, content, width, height)
}
