package chart

import (
	"fmt"
	"math"
	"slices"

	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/widget/dialog"
)

// Explorer is a dialog that fills the window with a chart. It has a cursor that
// reads off every series, and zooms either axis.
type Explorer struct {
	dialog.Closer
	// Chart is asked before each use, so that the dialog follows work in flight.
	Chart func() Chart
	// Choose, if set, selects the next (1) or the previous (−1) series in Chart's place.
	Choose func(by int)
	// More, if set, returns further bindings, which change what Chart returns.
	More func() keys.Table

	styles   *look.Styles
	lens     lens
	selected int
}

// Explore returns the binding that opens an explorer.
func Explore(s *look.Styles, open func(dialog.Dialog), e Explorer) keys.Binding {
	e.styles = s
	return keys.Binding{Keys: "z", Short: "plot", Help: "enlarge the plot: cursor and zoom", Do: func() { open(&e) }}
}

func (e *Explorer) chart() Chart {
	c := e.Chart()
	if e.Choose == nil {
		e.selected = max(min(e.selected, len(c.Series)-1), 0)
		c.Selected = e.selected
	}
	if !e.lens.reading && len(c.places()) > 0 {
		e.lens.reading, e.lens.cursor = true, c.Focus
	}
	e.lens.point(c, e.lens.cursor)
	return c
}

// Keys implements dialog.Dialog.
func (e *Explorer) Keys() keys.Table {
	choose := e.Choose
	if choose == nil {
		choose = func(by int) { e.selected += by; e.chart() }
	}
	move := func(by int) func() { return func() { e.lens.move(e.chart(), by) } }
	zoom := func(level *int, by int) func() { return func() { *level = min(max(*level+by, 0), deepestZoom) } }
	var more keys.Table
	if e.More != nil {
		more = e.More()
	}
	style := "plain"
	if e.styles.PlainPlots {
		style = "braille"
	}
	return slices.Concat(keys.Table{
		{Keys: "esc z q", Short: "close", Do: e.Close},
		{Keys: "right", Label: "←→", Short: "cursor", Do: move(1)}, {Keys: "left", Do: move(-1)},
		{Keys: "pgdown shift+right", Do: move(10)}, {Keys: "pgup shift+left", Do: move(-10)},
		{Keys: "end", Do: move(math.MaxInt32)}, {Keys: "home", Do: move(-math.MaxInt32)},
		{Keys: "down", Label: "↑↓", Short: "curve", Do: func() { choose(1) }}, {Keys: "up", Do: func() { choose(-1) }},
		{Keys: "+ =", Label: "+-", Short: "zoom x", Do: zoom(&e.lens.zoomX, 1)}, {Keys: "- _", Do: zoom(&e.lens.zoomX, -1)},
		{Keys: "]", Label: "][", Short: "zoom y", Do: zoom(&e.lens.zoomY, 1)}, {Keys: "[", Do: zoom(&e.lens.zoomY, -1)},
	}, more, keys.Table{
		{Keys: "0", Short: "whole", Off: e.lens.zoomX+e.lens.zoomY == 0, Do: func() { e.lens.zoomX, e.lens.zoomY = 0, 0 }},
		{Keys: "A", Short: style, Off: e.Chart().Plain, Do: func() { e.styles.PlainPlots = !e.styles.PlainPlots }},
	})
}

// Fills implements dialog.Filler.
func (*Explorer) Fills() {}

// View implements dialog.Dialog.
func (e *Explorer) View(s *look.Styles, width, height int) look.Block {
	c, inner := e.chart(), width-4
	c.NoLegend = true
	values := e.readings(s, c, inner).Head(max((height-2)/2, 1), inner)
	panel := look.Panel{Title: c.Title, Floating: true, Note: s.Muted(look.Dotted(zoomText("x", e.lens.zoomX), zoomText("y", e.lens.zoomY)))}
	panel.Foot = e.Keys().Beyond(s, width-2).Footer(s, inner-4)
	return s.Panel(panel, append(c.draw(s, &e.lens, inner, height-2-len(values)), values...), width, height)
}

func zoomText(axis string, level int) string {
	if level == 0 {
		return ""
	}
	return fmt.Sprintf("%s ×%d", axis, 1<<level)
}

// readings lists each series' value at the cursor, in as many columns as fit.
func (e *Explorer) readings(s *look.Styles, c Chart, width int) look.Block {
	if !e.lens.reading {
		return nil
	}
	format := c.Format
	if format == nil {
		format = look.Number
	}
	values, nameWidth, valueWidth := make([]string, len(c.Series)), 0, 0
	for number, series := range c.Series {
		values[number] = s.Muted("–")
		if i, found := series.find(e.lens.cursor); found {
			if values[number] = s.Strong(format(series.Y[i])); series.bounded(i) {
				values[number] += s.Muted(" " + format(series.Low[i]) + " to " + format(series.High[i]))
			}
		}
		nameWidth, valueWidth = max(nameWidth, look.Width(s.Text(series.Name))), max(valueWidth, look.Width(values[number]))
	}
	const marks, gap = 6, 2 // the selection, the swatch and the spaces after them and the name
	nameWidth = min(nameWidth, width-valueWidth-marks)
	if tight := (width-gap)/2 - valueWidth - marks; len(values) > 3 && tight >= 8 {
		nameWidth = min(nameWidth, tight)
	}
	entryWidth := nameWidth + valueWidth + marks
	across := max((width+gap)/(entryWidth+gap), 1)
	lines := make(look.Block, (len(values)+across-1)/across)
	for i, series := range c.Series { // down each column, as ↑ and ↓ go
		entry := Swatch(s, series.Style) + " " + look.Fit(s.Text(series.Name), nameWidth) + " " + values[i]
		if i >= len(lines) {
			lines[i%len(lines)] += look.Spaces(gap)
		}
		lines[i%len(lines)] += s.Row(entry, i == c.Selected, entryWidth)
	}
	place := s.Accent("at " + c.X.Label + " " + look.Number(e.lens.cursor))
	return append(look.Block{look.Spread(place, s.Muted(c.Note), width)}, lines...)
}
