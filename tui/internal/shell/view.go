package shell

import (
	"fmt"
	"slices"
	"strconv"

	"ranklab/tui/internal/look"
	"ranklab/tui/internal/widget/dialog"
)

// The smallest window that the screens are drawn in. They are whole from 80×24.
const minWidth, minHeight = 60, 18

var spinner = []string{"◐", "◓", "◑", "◒"}

func (m *Model) tooSmall() bool {
	return m.width > 0 && (m.width < minWidth || m.height < minHeight)
}

// View implements tea.Model.
func (m *Model) View() string {
	s := m.lab.Desk.Styles
	s.Begin()
	if m.width <= 0 || m.height <= 0 {
		return ""
	}
	return s.Finish(m.frame(s).Fit(m.width, m.height))
}

func (m *Model) frame(s *look.Styles) (frame look.Block) {
	defer func() {
		if cause := recover(); cause != nil {
			frame = s.Notice("This screen cannot be drawn", fmt.Sprintf("internal error: %v\n\nPress esc, tab for another screen, or q to quit.", cause), m.width, m.height)
		}
	}()
	if m.tooSmall() {
		advice := fmt.Sprintf("It is %d×%d; ranklab needs %d×%d and is best from 80×24. Work goes on meanwhile; q quits.", m.width, m.height, minWidth, minHeight)
		return s.Notice("The window is too small", advice, m.width, m.height)
	}
	header, height := m.header(s), m.height-3
	var body look.Block
	if _, hidden := m.lab.Desk.Dialog().(dialog.Filler); !hidden {
		body = m.entries[m.active].Screen.View(s, m.width, height)
	}
	body = body.Fit(m.width, height)
	open := m.lab.Desk.Dialog()
	if open == nil {
		last := m.lastKeys().Footer(s, m.width)
		own := slices.Concat(m.entries[m.active].Screen.Keys(), m.commonKeys()).Footer(s, m.width-look.Width(last)-4)
		return slices.Concat(look.Block{header}, body, look.Block{m.status(s), s.Raised(look.Spread(" "+own, last+" ", m.width))})
	}
	s.Cover()
	body = s.Dimmed(body).Over(open.View(s, m.width, height), m.width)
	footer := s.Raised(look.Fit(" "+open.Keys().Footer(s, m.width-2), m.width))
	return slices.Concat(look.Block{header}, body, look.Block{m.status(s), footer})
}

func (m *Model) header(s *look.Styles) string {
	left := s.Accent(" ranklab ")
	for i, entry := range m.tabs() {
		name := entry.Name
		if m.width >= 120 {
			name = strconv.Itoa(i+1) + " " + name
		}
		tab := s.Muted(" " + name + " ")
		if entry.Name == m.lab.Desk.Screen && s.Mono {
			tab = s.Inverted("[" + name + "]")
		} else if entry.Name == m.lab.Desk.Screen {
			tab = s.Inverted(" " + name + " ")
		}
		left += s.Clickable(tab, func(int) { m.lab.Desk.Screen = entry.Name })
	}
	return s.Raised(look.Spread(left, m.lab.Draft.Summary(s, m.width-look.Width(left)-2)+" ", m.width))
}

// status draws the latest message, or else the progress of the work at hand.
func (m *Model) status(s *look.Styles) string {
	if job := m.lab.Work.Stopping(); job != nil && m.lab.Work.Job() == nil {
		return " " + s.Paint(look.Warning, "Still stopping "+job.Title+"…")
	}
	if tone, text := m.lab.Desk.Said(); text != "" {
		return " " + s.Paint(tone, text)
	}
	job := m.lab.Work.Job()
	if job == nil {
		return ""
	}
	mark := spinner[m.ticks%len(spinner)]
	if job.Paused {
		mark = "‖"
	}
	right := s.Muted(job.TimeLeft()) + " "
	if share, known := job.Share(); known {
		right += s.Bar(share, m.width/8) + " "
	}
	left := " " + s.Accent(mark) + " " + s.Text(job.Title) + "  " + s.Muted(job.Stage)
	return look.Fit(left, m.width-look.Width(right)-1) + " " + right
}
