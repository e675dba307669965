package editor

import (
	"slices"

	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/widget/dialog"
)

// Dialog is an editor in a window. Changes take effect as they are made.
type Dialog struct {
	dialog.Closer
	title  string
	editor Editor
	fill   func(*Editor)
}

// NewDialog returns a dialog whose editor fill sets up before each use.
func NewDialog(title string, fill func(*Editor)) *Dialog { return &Dialog{title: title, fill: fill} }

// Keys implements dialog.Dialog.
func (d *Dialog) Keys() keys.Table {
	d.fill(&d.editor)
	table := d.editor.Keys()
	table[slices.IndexFunc(table, func(b keys.Binding) bool { return b.Keys == "r" })].Short = "reset"
	return append(table, keys.Binding{Keys: "enter esc", Short: "done", Do: d.Close})
}

// View implements dialog.Dialog.
func (d *Dialog) View(s *look.Styles, width, height int) look.Block {
	const helpLines = 3
	d.fill(&d.editor)
	width, height = min(width, 68), min(height, len(d.editor.Fields)+helpLines+3)
	return d.editor.Panel(s, look.Panel{Title: d.title, Floating: true}, helpLines, width, height)
}

// Panel draws the editor in a frame of exactly that size, above so many lines of help.
func (e *Editor) Panel(s *look.Styles, panel look.Panel, helpLines, width, height int) look.Block {
	inner := width - 4
	fields := e.View(s, inner, height-3-helpLines)
	rule := s.Rule(s.Position(e.top, e.height, len(e.Fields)), inner)
	return s.Panel(panel, slices.Concat(fields, look.Block{rule}, e.Help(s, inner, helpLines)), width, height)
}
