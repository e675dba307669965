// Package bars draws bar charts and histograms.
package bars

import (
	"math"
	"slices"
	"strings"

	"ranklab/tui/internal/look"
)

var eighths = []rune(" ▁▂▃▄▅▆▇█")

// upright draws a bar per column, where top fills the height. What is not zero
// always shows. Paint receives each cell's glyph.
func upright(values []float64, top float64, height int, paint func(column int, glyph string) string) look.Block {
	block := make(look.Block, max(height, 0))
	for y := range block {
		var line strings.Builder
		for x, value := range values {
			filled := 0
			if value > 0 && top > 0 {
				filled = max(1, int(math.Round(value/top*float64(8*height))))
			}
			line.WriteString(paint(x, string(eighths[max(min(filled-8*(height-1-y), 8), 0)])))
		}
		block[y] = line.String()
	}
	return block
}

// Chart is a bar per item. If there are more items than columns, a column shows
// the mean of its items.
type Chart struct {
	Values []float64
	// Top is the value that fills the height; 0 means the largest.
	Top float64
	// Label words a value for the axis.
	Label func(float64) string
	// Cursor, if it is an item, is marked below its bar.
	Cursor int
}

// View draws the chart at exactly that size.
func (c Chart) View(s *look.Styles, width, height int) look.Block {
	const margin = 7
	items, room := len(c.Values), width-margin
	if items == 0 || room < 4 || height < 2 {
		return look.Block{}.Fit(width, height)
	}
	columns := room
	if items < room {
		columns = room / items * items
	}
	heights, cursor := make([]float64, columns), -1
	for x := range heights {
		from := x * items / columns
		to := max((x+1)*items/columns, from+1)
		if columns >= 3*items && (x+1)*items/columns > from { // a gap between wide bars
			continue
		}
		for _, value := range c.Values[from:to] {
			heights[x] += value / float64(to-from)
		}
		if cursor < 0 && from <= c.Cursor && c.Cursor < to {
			cursor = x
		}
	}
	top := c.Top
	if top == 0 {
		top = slices.Max(heights)
	}
	block := upright(heights, top, height-1, func(x int, glyph string) string {
		if x == cursor {
			return s.Accent(glyph)
		}
		return s.Series(0, glyph)
	})
	for y := range block {
		label, axis := "", " │"
		if y == 0 {
			label, axis = c.Label(top), " ┤"
		} else if len(block) > 3 && y == len(block)/2 {
			label, axis = c.Label(top/2), " ┤"
		}
		block[y] = look.FitRight(s.Muted(label), margin-2) + s.Paint(look.Border, axis) + block[y]
	}
	rule := s.Paint(look.Border, "└"+look.Repeat("─", columns))
	if cursor >= 0 {
		rule = s.Paint(look.Border, "└"+look.Repeat("─", cursor)) + s.Accent("▲") + s.Paint(look.Border, look.Repeat("─", columns-cursor-1))
	}
	return append(block, look.Spaces(margin-1)+rule).Fit(width, height)
}
