package lab

import (
	"io"
	"slices"

	"ranklab/tui/internal/look"
	"ranklab/tui/internal/widget/dialog"
)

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
