package table

import (
	"strings"

	"ranklab/internal/safetext"
	"ranklab/tui/internal/look"
)

// slot is a column as it is shown.
type slot struct{ column, width int }

// View draws the header and as many rows as fit, at exactly that size.
func (t *Table) View(s *look.Styles, width, height int) look.Block {
	indent := t.indent()
	slots, gap := t.layout(width - indent)
	t.height = height - 1
	t.top = look.Scroll(t.top, t.cursor, len(t.rows), max(t.height, 1))
	lines := look.Block{look.Spaces(indent) + t.header(s, slots, gap)}
	for i := t.top; i < min(t.top+t.height, len(t.rows)); i++ {
		line := t.line(s, t.rows[i], slots, gap)
		if !t.Passive {
			line = s.Clickable(s.Row(line, i == t.cursor, width), func(int) { t.click(i) })
		}
		lines = append(lines, line)
	}
	return lines.Fit(width, height)
}

func (t *Table) indent() (cells int) {
	if !t.Passive {
		cells += 2
	}
	if t.swatches {
		cells += 3
	}
	return cells
}

// Fits reports whether a width has room for every column.
func (t *Table) Fits(width int) bool {
	whole := *t
	whole.skipped = 0
	whole.layout(width - t.indent())
	return !whole.more
}

func (t *Table) click(row int) {
	if row == t.cursor && t.Open != nil {
		t.Open()
		return
	}
	t.cursor = row
}

// layout picks the columns that fit. A number is shown whole or not at all.
func (t *Table) layout(width int) (slots []slot, gap string) {
	const leastGap, leastText = 2, 8
	t.more = false
	free := width + leastGap
	for i, column := range t.columns {
		if i > 0 && i <= t.skipped {
			continue
		}
		size := max(t.widths[i], look.Width(t.title(i)))
		if column.Max > 0 {
			size = min(size, column.Max)
		}
		if i == 0 && len(t.columns) > 1 && column.Max == 0 {
			size = min(size, max(width/2, 1))
		}
		if room := free - leastGap; size > room {
			t.more = column.Numeric || room < leastText || i < len(t.columns)-1
			if !column.Numeric && room >= leastText || i == 0 {
				slots = append(slots, slot{i, room})
			}
			return slots, look.Spaces(leastGap)
		}
		slots, free = append(slots, slot{i, size}), free-size-leastGap
	}
	return slots, look.Spaces(leastGap + min(free/max(len(slots), 1), 2))
}

func (t *Table) title(column int) string {
	title := safetext.Line(t.columns[column].Title)
	if t.sortBy != column+1 {
		return title
	}
	numeric, arrow := t.columns[column].Numeric, "▴"
	if numeric != t.reversed {
		arrow = "▾"
	}
	if numeric { // its end stays over the numbers' ends
		return arrow + title
	}
	return title + arrow
}

func (t *Table) header(s *look.Styles, slots []slot, gap string) string {
	var titles []string
	for _, at := range slots {
		sorted, tone := t.sortBy == at.column+1, look.Muted
		if sorted {
			tone = look.Accent
		}
		title := t.align(s.Paint(tone, t.title(at.column)), at)
		if !t.Passive {
			title = s.Clickable(title, func(int) { t.order(at.column+1, sorted && !t.reversed) })
		}
		titles = append(titles, title)
	}
	return strings.Join(titles, gap)
}

func (t *Table) line(s *look.Styles, row Row, slots []slot, gap string) string {
	var cells []string
	for _, at := range slots {
		cell := row.cell(at.column)
		cells = append(cells, t.align(s.Paint(cell.Tone, cell.Text), at))
	}
	line := strings.Join(cells, gap)
	switch {
	case row.Swatch != nil:
		return row.Swatch(s) + " " + line
	case t.swatches:
		return "   " + line
	}
	return line
}

func (t *Table) align(text string, at slot) string {
	if t.columns[at.column].Numeric {
		return look.FitRight(text, at.width)
	}
	return look.Fit(text, at.width)
}
