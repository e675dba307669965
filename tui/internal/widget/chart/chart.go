// Package chart draws line plots. It is the only user of asciigraph, which it
// hands finite values already scaled to rows and columns.
package chart

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/guptarohit/asciigraph"

	"ranklab/tui/internal/look"
)

// Series is one curve. Points that are not finite leave a gap.
type Series struct {
	Name string
	X, Y []float64 // X ascends
	// Style picks the curve's colour and glyphs.
	Style int
	// Point, if set, marks the points in place of a dot.
	Point rune
}

// Axis describes one direction of a plot.
type Axis struct {
	Label string
	// Log is ignored, and the label then says so, if a value is not positive.
	Log bool
	// Whole keeps the ticks to whole numbers.
	Whole bool
	// Ticks, if set, lists the values to label, in order.
	Ticks []float64
	// Include lists values that the axis must reach.
	Include []float64
}

// Chart is a line plot. Earlier series are drawn over later ones.
type Chart struct {
	Series []Series
	X, Y   Axis
	// Dots marks each point, for curves measured at few places.
	Dots bool
	// NoLegend leaves the legend to the caller, who can draw it with Swatch.
	NoLegend bool
}

// strokes gives each style's glyphs: level, upright, then the four corners.
var strokes = [][]rune{
	[]rune("─│╭╮╰╯"), []rune("╍╏┏┓┗┛"), []rune("······"), []rune("╌╎┌┐└┘"),
	[]rune("═║╔╗╚╝"), []rune("++++++"), []rune("××××××"), []rune("∘∘∘∘∘∘"),
}

// Styles is the number of curves that can be told apart.
const Styles = 8

// Swatch returns a sample of a style's line.
func Swatch(s *look.Styles, style int) string {
	return s.Series(style, strings.Repeat(string(strokes[style%Styles][0]), 2))
}

// View draws the chart at exactly that size.
func (c Chart) View(s *look.Styles, width, height int) look.Block {
	var xs, ys []float64
	for _, series := range c.Series {
		for i := range min(len(series.X), len(series.Y)) {
			if finite(series.X[i]) && finite(series.Y[i]) {
				xs, ys = append(xs, series.X[i]), append(ys, series.Y[i])
			}
		}
	}
	if len(xs) == 0 {
		return look.Block{s.Muted("nothing to plot yet")}.Center(width, height)
	}
	x, y := newScale(c.X, xs), newScale(c.Y, ys)
	head := c.heading(s, y.label, width, height)
	rows := height - len(head) - 2
	y = y.aligned(rows)
	yTicks := y.ticks(rows, 2)
	margin := 0
	for _, label := range yTicks {
		margin = max(margin, look.Width(label))
	}
	columns := width - margin - 2
	if rows < 2 || columns < 8 {
		return look.Block{s.Muted("no room to plot")}.Center(width, height)
	}
	lines := head
	for i, cells := range c.trace(x, y, columns, rows) {
		label, axis := yTicks[rows-1-i], " │"
		if label != "" {
			axis = " ┤"
		}
		lines = append(lines, look.FitRight(s.Muted(label), margin)+s.Paint(look.Border, axis)+paintCells(s, cells))
	}
	return append(lines, xAxis(s, x, margin+1, columns)...).Fit(width, height)
}

// heading returns the vertical axis' label and the legend.
func (c Chart) heading(s *look.Styles, label string, width, height int) look.Block {
	var entries []string
	for _, series := range c.Series {
		if !c.NoLegend && series.Name != "" {
			entries = append(entries, Swatch(s, series.Style)+" "+s.Text(series.Name))
		}
	}
	if label = strings.TrimSpace(label); label == "" && len(entries) == 0 {
		return nil
	}
	if legend := strings.Join(entries, "  "); look.Width(label)+2+look.Width(legend) <= width {
		return look.Block{look.Spread(s.Muted(label), legend, width)}
	}
	if label != "" {
		entries = slices.Insert(entries, 0, s.Muted(label))
	}
	return look.Flow(entries, "  ", width).Head(max(height/4, 1), width)
}

type cell struct {
	glyph rune // zero if empty
	style int
}

// asciigraph draws each series with its own private-use characters, from which
// the series and the shape of every cell are read back.
const (
	firstCode = 0xF0000
	shapes    = 8
)

func codes(series int) asciigraph.CharSet {
	code := func(shape int) string { return string(rune(firstCode + series*shapes + shape)) }
	return asciigraph.CharSet{
		Horizontal: code(0), VerticalLine: code(1), ArcDownRight: code(2), ArcDownLeft: code(3),
		ArcUpRight: code(4), ArcUpLeft: code(5), EndCap: code(0), StartCap: code(6),
	}
}

// trace returns the cells of the plot area, the top row first.
func (c Chart) trace(x, y scale, columns, rows int) [][]cell {
	var heights [][]float64
	var sets []asciigraph.CharSet
	for i, series := range slices.Backward(c.Series) {
		if len(series.Y) == 1 { // it is drawn as a point, below
			series = Series{}
		}
		heights, sets = append(heights, resample(series, x, y, columns, rows)), append(sets, codes(i))
	}
	top := float64(rows - 1)
	plot := asciigraph.PlotMany(heights, asciigraph.Height(rows-1), asciigraph.LowerBound(0), asciigraph.UpperBound(top),
		asciigraph.SeriesChars(sets...), asciigraph.YAxisValueFormatter(func(float64) string { return "" }))
	grid := make([][]cell, rows)
	for row, line := range strings.Split(plot, "\n") {
		grid[row] = make([]cell, columns)
		glyphs := []rune(line)
		for column, glyph := range glyphs[slices.IndexFunc(glyphs, func(r rune) bool { return r == '┤' || r == '┼' })+1:] {
			if code := int(glyph - firstCode); code >= 0 && code%shapes < 6 {
				style := c.Series[code/shapes].Style
				grid[row][column] = cell{strokes[style%Styles][code%shapes], style}
			}
		}
	}
	for _, series := range slices.Backward(c.Series) {
		for i := range min(len(series.X), len(series.Y)) {
			if (c.Dots || len(series.Y) == 1) && finite(series.X[i]) && finite(series.Y[i]) {
				grid[rows-1-y.cell(series.Y[i], rows)][x.cell(series.X[i], columns)] = cell{cmp.Or(series.Point, '●'), series.Style}
			}
		}
	}
	return grid
}

// resample returns a curve's height in rows at each column, and NaN where it has
// none. Of several points in a column the one furthest from the column before is
// kept, so that no spike is lost. One more NaN ends the curve, since asciigraph
// draws the steps between values.
func resample(series Series, x, y scale, columns, rows int) []float64 {
	heights := make([]float64, columns+1)
	for i := range heights {
		heights[i] = math.NaN()
	}
	last, before := -1, math.NaN()
	for i := range min(len(series.X), len(series.Y)) {
		if !finite(series.X[i]) || !finite(series.Y[i]) {
			last = -1
			continue
		}
		column, height := x.cell(series.X[i], columns), y.share(series.Y[i])*float64(rows-1)
		if column == last {
			if math.Abs(height-before) > math.Abs(heights[column]-before) {
				heights[column] = height
			}
			continue
		}
		if before = height; last >= 0 {
			before = heights[last]
			for between := last + 1; between < column; between++ {
				heights[between] = before + (height-before)*float64(between-last)/float64(column-last)
			}
		}
		heights[column], last = height, column
	}
	for i, height := range heights {
		heights[i] = math.Round(height)
	}
	return heights
}

func paintCells(s *look.Styles, cells []cell) string {
	var line strings.Builder
	for len(cells) > 0 {
		first := cells[0]
		var run []rune
		for len(cells) > 0 && cells[0].style == first.style && (cells[0].glyph == 0) == (first.glyph == 0) {
			run, cells = append(run, cells[0].glyph), cells[1:]
		}
		if first.glyph == 0 {
			line.WriteString(look.Spaces(len(run)))
		} else {
			line.WriteString(s.Series(first.style, string(run)))
		}
	}
	return line.String()
}

// xAxis draws the axis, which ends in its label, and the numbers below it.
func xAxis(s *look.Styles, x scale, indent, columns int) look.Block {
	rule, numbers := []rune(look.Repeat("─", columns)), ""
	for column, label := range x.ticks(columns, 8) {
		if label == "" {
			continue
		}
		size := look.Width(label)
		start := min(indent+1+column-size/2, indent+1+columns-size)
		if gap := start - look.Width(numbers); gap > 0 {
			rule[column], numbers = '┬', numbers+look.Spaces(gap)+label
		}
	}
	name := ""
	if size := look.Width(x.label); size > 0 && size+4 < columns {
		name, rule = " "+x.label, rule[:columns-size-1]
	}
	return look.Block{look.Spaces(indent) + s.Paint(look.Border, "└"+string(rule)) + s.Muted(name), s.Muted(numbers)}
}

func finite(value float64) bool { return !math.IsNaN(value) && !math.IsInf(value, 0) }
