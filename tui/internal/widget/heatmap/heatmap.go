// Package heatmap draws a grid of scores, each as a number on its colour.
package heatmap

import (
	"fmt"
	"math"
	"strings"

	"ranklab/themes"
	"ranklab/tui/internal/look"
)

// Cell is one place of the grid.
type Cell struct {
	// Value is NaN where there is none; Text then says why, in a word.
	Value float64
	Text  string
	Best  bool
}

// Map is a heat map. It scrolls to keep the selected cell in view.
type Map struct {
	RowLabel, ColumnLabel string
	Rows, Columns         []string
	Cells                 [][]Cell // by row, then column
	Row, Column           int      // the selected cell
	// Format writes the ends of the legend.
	Format func(float64) string
	// Select, if set, is called with a cell that is clicked.
	Select func(row, column int)
}

// shades stand in for colours when there are none.
var shades = []string{" ", "░", "▒", "▓", "█"}

// View draws the map at exactly that size.
func (m Map) View(s *look.Styles, width, height int) look.Block {
	margin, least := look.Width(m.RowLabel), 10
	for _, name := range m.Rows {
		margin = max(margin, look.Width(name))
	}
	for _, name := range m.Columns {
		least = max(least, look.Width(name)+1)
	}
	across, down := min((width-margin-1)/least, len(m.Columns)), min(height-3, len(m.Rows))
	if across < 1 || down < 1 {
		return look.Block{s.Muted("no room for the map")}.Center(width, height)
	}
	cellWidth, cellHeight := min((width-margin-1)/across, 30), min((height-3)/down, 11)
	left, top := look.Scroll(0, m.Column, len(m.Columns), across), look.Scroll(0, m.Row, len(m.Rows), down)
	low, high := m.extremes()

	header := look.FitRight(s.Strong(m.RowLabel), margin) + " "
	for _, name := range m.Columns[left : left+across] {
		header += look.FitCenter(s.Muted(name), cellWidth)
	}
	lines := look.Block{look.Spaces(margin+1) + look.FitCenter(s.Strong(m.ColumnLabel), across*cellWidth), header}
	for row := top; row < top+down; row++ {
		for part := range cellHeight {
			middle, name := part == (cellHeight-1)/2, ""
			if middle {
				name = m.Rows[row]
			}
			line := look.FitRight(s.Muted(name), margin) + " "
			for column := left; column < left+across; column++ {
				line += m.cell(s, row, column, middle, cellWidth, (m.Cells[row][column].Value-low)/(high-low))
			}
			lines = append(lines, line)
		}
	}
	hidden := ""
	if across < len(m.Columns) || down < len(m.Rows) {
		hidden = fmt.Sprintf("  %d×%d of %d×%d shown", down, across, len(m.Rows), len(m.Columns))
	}
	return append(lines, look.Spaces(margin+1)+m.legend(s, low, high)+s.Muted(hidden)).Fit(width, height)
}

func (m Map) extremes() (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, row := range m.Cells {
		for _, cell := range row {
			if !math.IsNaN(cell.Value) {
				low, high = min(low, cell.Value), max(high, cell.Value)
			}
		}
	}
	return low, high
}

func (m Map) cell(s *look.Styles, row, column int, middle bool, width int, heat float64) string {
	cell, text := m.Cells[row][column], ""
	if middle {
		if text = cell.Text; cell.Best {
			text += "*"
		}
		if row == m.Row && column == m.Column {
			text = "[" + text + "]"
		}
	}
	if math.IsNaN(cell.Value) {
		text = s.Muted(look.FitCenter(text, width))
	} else {
		text = swatch(s, heat, text, width)
	}
	if m.Select == nil {
		return text
	}
	return s.Clickable(text, func(int) { m.Select(row, column) })
}

// swatch draws text on the colour or shade of a heat from 0 to 1.
func swatch(s *look.Styles, heat float64, text string, width int) string {
	if math.IsNaN(heat) { // all values are equal
		heat = 0.5
	}
	text = look.FitCenter(text, width)
	if s.Mono {
		return strings.ReplaceAll(s.Text(text), " ", shades[int(math.Round(heat*float64(len(shades)-1)))])
	}
	ground := s.Theme.HeatColor(heat)
	return s.Colored(themes.TextOn(ground), ground, text)
}

func (m Map) legend(s *look.Styles, low, high float64) string {
	if low > high {
		return ""
	}
	const steps = 10
	var ramp strings.Builder
	for step := range steps {
		ramp.WriteString(swatch(s, float64(step)/(steps-1), "", 1))
	}
	return s.Muted(m.Format(low)+" ") + ramp.String() + s.Muted(" "+m.Format(high)+"  * best")
}
