package sheet

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"ranklab/internal/safetext"
)

const (
	gap = 2
	// labelRoom is the width that labels keep before columns move to a further block.
	labelRoom = 12
)

// Text returns the sheet for a terminal of that width. A label that is too long
// gets lines of its own, and columns that do not fit follow in another block.
func (s Sheet) Text(width int) string {
	var b strings.Builder
	heading := s.Title
	if s.Caption != "" {
		heading += " · " + s.Caption
	}
	b.WriteString(Wrap(heading, width))
	lines, widths, marked := s.layOut()
	for from := 1; from < len(widths); {
		room, to := width-gap-widths[from], from+1
		for ; to < len(widths) && room-gap-widths[to] >= min(widths[0], labelRoom); to++ {
			room -= gap + widths[to]
		}
		b.WriteByte('\n')
		for _, line := range lines {
			b.WriteString(textLine(line[0], min(widths[0], room), line[from:to], widths[from:to], width))
		}
		from = to
	}
	if marked || len(s.Notes) > 0 {
		b.WriteByte('\n')
	}
	if marked {
		b.WriteString("* Best in its column.\n")
	}
	for _, note := range s.Notes {
		b.WriteString(Wrap(note, width))
	}
	return b.String()
}

// layOut returns the header and the rows as safe text, each column's width, and
// whether any cell is marked. Cells beside a marked one leave room for its star.
func (s Sheet) layOut() (lines [][]string, widths []int, marked bool) {
	starred := make([]bool, len(s.Header))
	for _, row := range s.Rows {
		for j, cell := range row {
			starred[j], marked = starred[j] || cell.Best, marked || cell.Best
		}
	}
	widths = make([]int, len(s.Header))
	for _, row := range append([][]Cell{Plain(s.flatHeader()...)}, s.Rows...) {
		line := make([]string, len(row))
		for j, cell := range row {
			if line[j] = safetext.Line(cell.Text); cell.Best {
				line[j] += "*"
			} else if starred[j] {
				line[j] += " "
			}
			widths[j] = max(widths[j], ansi.StringWidth(line[j]))
		}
		lines = append(lines, line)
	}
	return lines, widths, marked
}

func textLine(label string, labelWidth int, cells []string, widths []int, width int) string {
	var above string
	if ansi.StringWidth(label) > labelWidth {
		above, label = Wrap(label, width), ""
	}
	line := label + padding(label, labelWidth)
	for j, cell := range cells {
		line += padding(cell, gap+widths[j]) + cell
	}
	return above + strings.TrimRight(line, " ") + "\n"
}

func padding(text string, width int) string {
	return strings.Repeat(" ", max(0, width-ansi.StringWidth(text)))
}

// Wrap returns text as safe lines of at most that width, broken at spaces where
// it can be.
func Wrap(text string, width int) string {
	var lines []string
	for _, word := range strings.Fields(safetext.Line(text)) {
		if last := len(lines) - 1; last >= 0 && ansi.StringWidth(lines[last]+" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, strings.Split(ansi.Hardwrap(word, width, false), "\n")...)
		}
	}
	return strings.Join(lines, "\n") + "\n"
}
