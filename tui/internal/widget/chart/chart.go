// Package chart draws line plots: on a braille canvas, whose eight dots to a cell
// keep close curves apart, or in the plain style, with asciigraph's line characters.
package chart

import (
	"math"
	"slices"
	"strings"

	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/look"
)

// Series is one curve. Points that are not finite leave a gap.
type Series struct {
	Name string
	X, Y []float64 // X ascends
	// Low and High, if set, bound an interval around each Y. It is shaded while the
	// series is the selected one.
	Low, High []float64
	// Style picks the curve's colour and glyphs.
	Style int
	// Point, if set, marks the points in place of the style's marker.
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

// Chart is a line plot.
type Chart struct {
	Series []Series
	// Selected is the series on top. Of the others, earlier ones lie over later ones.
	Selected int
	X, Y     Axis
	// Dots marks each point, for curves measured at few places.
	Dots bool
	// NoLegend leaves the legend to the caller, who can draw it with Swatch.
	NoLegend bool
	// Plain asks for line characters whatever the user's style, as suits a live curve.
	Plain bool

	// Title, Note and Format serve Panel and an Explorer. Note qualifies the curves, and Format,
	// if set, writes the values at the cursor.
	Title, Note string
	Format      func(float64) string
	// Focus is the x near which an Explorer's cursor starts.
	Focus float64
}

// strokes gives each style's line characters: level, upright, then the four corners.
var strokes = [Styles][]rune{
	[]rune("─│╭╮╰╯"), []rune("╍╏┏┓┗┛"), []rune("······"), []rune("╌╎┌┐└┘"), []rune("═║╔╗╚╝"),
	[]rune("┉┋┏┓┗┛"), []rune("┄┆╭╮╰╯"), []rune("━┃┏┓┗┛"), []rune("~~~~~~"), []rune("-|..''"),
}

// markers stand along the curves, and tell them apart without colour.
var markers = [Styles]rune{'●', '□', '△', '◆', '×', '○', '■', '+', '▽', '◇'}

// Styles is the number of curves that can be told apart.
const Styles = 10

// Swatch returns two cells that show a style's line and marker.
func Swatch(s *look.Styles, style int) string {
	return s.Series(style, string([]rune{strokes[style%Styles][0], markers[style%Styles]}))
}

// View draws the chart at exactly that size.
func (c Chart) View(s *look.Styles, width, height int) look.Block {
	return c.draw(s, &lens{}, width, height)
}

func (c Chart) draw(s *look.Styles, through *lens, width, height int) look.Block {
	if len(c.places()) == 0 {
		return look.Block{s.Muted("nothing to plot yet")}.Center(width, height)
	}
	x, y := through.scales(c)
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
	area := newCanvas(x, y, columns, rows)
	area.plot(c, c.Plain || s.PlainPlots)
	if through.columns = columns; through.reading {
		area.rule(through.cursor)
	}
	lines := head
	for i, cells := range area.cells {
		label, axis := yTicks[rows-1-i], " │"
		if label != "" {
			axis = " ┤"
		}
		line := paintCells(s, cells)
		if through.reading {
			line = s.Clickable(line, func(column int) { through.point(c, x.value(float64(column)/float64(columns-1))) })
		}
		lines = append(lines, look.FitRight(s.Muted(label), margin)+s.Paint(look.Border, axis)+line)
	}
	return append(lines, xAxis(s, x, margin+1, columns)...).Fit(width, height)
}

// Panel draws the chart in a frame, with its title, its note and some keys' hints.
func (c Chart) Panel(s *look.Styles, hints keys.Table, width, height int) look.Block {
	panel := look.Panel{Title: c.Title, Foot: hints.Footer(s, width-8)}
	if look.Width(c.Title)+look.Width(c.Note)+12 <= width {
		panel.Note = s.Muted(c.Note)
	}
	return s.Panel(panel, c.View(s, width-4, height-2), width, height)
}

// Bound gives point i an interval. Points before it that have none keep none.
func (series *Series) Bound(i int, low, high float64) {
	for len(series.Low) <= i {
		series.Low, series.High = append(series.Low, math.NaN()), append(series.High, math.NaN())
	}
	series.Low[i], series.High[i] = low, high
}

// has reports whether a series has a point i that can be drawn.
func (series Series) has(i int) bool {
	return i < min(len(series.X), len(series.Y)) && finite(series.X[i]) && finite(series.Y[i])
}

// bounded reports whether point i has an interval.
func (series Series) bounded(i int) bool {
	return series.has(i) && i < min(len(series.Low), len(series.High)) && finite(series.Low[i]) && finite(series.High[i])
}

// places returns each x at which some series has a point, in order.
func (c Chart) places() (xs []float64) {
	for _, series := range c.Series {
		known := xs
		for i, x := range series.X {
			if shared := i < len(known) && known[i] == x; !shared && series.has(i) { // most series share all their places
				xs = append(xs, x)
			}
		}
	}
	slices.Sort(xs)
	return slices.Compact(xs)
}

// selected returns the series on top, which is empty if there is no such series.
func (c Chart) selected() Series {
	if c.Selected < 0 || c.Selected >= len(c.Series) {
		return Series{}
	}
	return c.Series[c.Selected]
}

// stacked returns the numbers of the series from the bottom to the top.
func (c Chart) stacked() (order []int) {
	for i := range slices.Backward(c.Series) {
		if i != c.Selected {
			order = append(order, i)
		}
	}
	if len(order) < len(c.Series) {
		order = append(order, c.Selected)
	}
	return order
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
