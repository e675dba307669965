package sheet

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"ranklab/internal/safetext"
)

const (
	gap = 2
	// labelRoom is the width that labels keep before columns move to a further block.
	labelRoom, labelRoomUnderBands = 12, 24
	// longestTitle is the most that a band's columns widen to.
	longestTitle = 40
)

// Text returns the sheet for a terminal of that width. A label that is too long
// gets lines of its own, and columns that do not fit follow in another block.
func (s Sheet) Text(width int) string {
	var b strings.Builder
	title, caption := s.Heading()
	if title != "" && caption != "" {
		title += " · "
	}
	b.WriteString(Wrap(title+caption, width))
	lines, widths := s.layOut()
	needs := make([]float64, len(widths))
	for j, w := range widths {
		needs[j] = float64(gap + w)
	}
	kept := labelRoom
	if len(s.Bands) > 0 {
		kept = labelRoomUnderBands
	}
	for _, block := range s.blocks(needs, float64(width-min(widths[0], kept))) {
		labelWidth := max(0, min(widths[0], width-int(sum(needs[block.from:block.to]))))
		b.WriteString("\n" + s.textBands(block, labelWidth, needs))
		for _, line := range lines {
			b.WriteString(textLine(line[0], labelWidth, line[block.from:block.to], widths[block.from:block.to], width))
		}
	}
	notes := s.Notes
	if s.hasCell(func(c Cell) bool { return c.Second }) {
		notes = append([]string{"* Best in its column. ° Second best."}, notes...)
	} else if s.hasCell(func(c Cell) bool { return c.Best }) {
		notes = append([]string{"* Best in its column."}, notes...)
	}
	if len(notes) > 0 {
		b.WriteByte('\n')
	}
	for _, note := range notes {
		b.WriteString(Wrap(note, width))
	}
	return b.String()
}

// textBands returns the line that rules each band's title over its columns.
func (s Sheet) textBands(block span, labelWidth int, needs []float64) string {
	line := padding("", labelWidth)
	for _, b := range s.bandsIn(block) {
		width, title := int(sum(needs[b.from:b.to]))-gap, safetext.Line(b.title)
		if title = ansi.Truncate(title, width, "…"); title != "" && ansi.StringWidth(title)+1 < width {
			title += " " + strings.Repeat("─", width-ansi.StringWidth(title)-1)
		}
		line += padding("", gap) + title + padding(title, width)
	}
	if line = strings.TrimRight(line, " "); line == "" {
		return ""
	}
	return line + "\n"
}

// textMarks returns what follows a cell in plain text.
func (c Cell) textMarks() string {
	switch {
	case c.Best:
		return "*" + c.Sign
	case c.Second:
		return "°" + c.Sign
	}
	return c.Sign
}

// layOut returns the header and the rows as safe text, and each column's width. Cells
// beside a marked one leave room for its marks, and columns widen to hold their band's title.
func (s Sheet) layOut() (lines [][]string, widths []int) {
	marks, widths := make([]int, len(s.Header)), make([]int, len(s.Header))
	for _, row := range s.Rows {
		for j, cell := range row {
			marks[j] = max(marks[j], ansi.StringWidth(cell.textMarks()))
		}
	}
	for _, row := range append([][]Cell{Plain(s.Header...)}, s.Rows...) {
		line := make([]string, len(row))
		for j, cell := range row {
			line[j] = safetext.Line(cell.Words()) + cell.textMarks() + padding(cell.textMarks(), marks[j])
			widths[j] = max(widths[j], ansi.StringWidth(line[j]))
		}
		lines = append(lines, line)
	}
	for _, b := range s.bandsIn(span{1, len(widths)}) {
		lacking := min(ansi.StringWidth(b.title), longestTitle) + gap
		for _, width := range widths[b.from:b.to] {
			lacking -= gap + width
		}
		widths[b.from] += max(0, lacking)
	}
	return lines, widths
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
