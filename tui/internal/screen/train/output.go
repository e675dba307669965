package train

import (
	"cmp"
	"strings"

	"ranklab/internal/outside"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/widget/dialog"
)

// showOutput opens what the current run's outside method has printed, and its
// traceback in full. The page follows a run in flight.
func (t *screen) showOutput() {
	const mostLines = 1000
	title := "Output of " + outside.Short(t.draft.Spec.Method)
	t.desk.Open(&dialog.Page{Title: title, Width: 120, Text: func(s *look.Styles, width int) look.Block {
		failure, log := t.draft.Refusal, ""
		if run := t.shown.Current; run != nil && run.Method == t.draft.Spec.Method && failure == "" {
			failure, log = run.Error, run.Log
		}
		lines := strings.Split(strings.TrimRight(log, "\r\n"), "\n")
		if len(lines) > mostLines {
			lines = append([]string{"(the last 1,000 lines: `ranklab show ID --log` has more)"}, lines[len(lines)-mostLines:]...)
		}
		for i, line := range lines { // a progress bar draws over its line
			line = strings.TrimRight(line, "\r")
			lines[i] = line[strings.LastIndex(line, "\r")+1:]
		}
		text := s.Wrap(look.Bad, failure, width)
		if failure != "" {
			text = append(text, "")
		}
		return append(text, s.Wrap(look.Plain, cmp.Or(strings.Join(lines, "\n"), "It has printed nothing."), width)...)
	}})
}
