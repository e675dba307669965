package chart

import (
	"cmp"
	"math"
	"strings"

	"ranklab/tui/internal/look"
)

// canvas is the area inside a plot's axes.
type canvas struct {
	x, y          scale
	columns, rows int
	cells         [][]cell // the top row first
}

type cell struct {
	glyph rune // zero if empty
	ink
}

type ink struct {
	role   role
	style  int
	shaded bool // it lies within the selected series' interval
}

type role int8

const (
	blank role = iota
	curve
	front  // the selected one of several curves
	behind // the others' lines
	cursor
)

func newCanvas(x, y scale, columns, rows int) *canvas {
	a := &canvas{x: x, y: y, columns: columns, rows: rows, cells: make([][]cell, rows)}
	for i := range a.cells {
		a.cells[i] = make([]cell, columns)
	}
	return a
}

// spot is a place on the canvas, in cells from the middle of the lower left one.
type spot struct{ across, up float64 }

func (a *canvas) spot(x, y float64) spot {
	return spot{a.x.place(x) * float64(a.columns-1), a.y.place(y) * float64(a.rows-1)}
}

// at returns the cell that holds a spot, or nil if it lies outside.
func (a *canvas) at(p spot) *cell {
	column, row := math.Floor(p.across+0.5), math.Floor(p.up+0.5)
	if !(column >= 0 && column < float64(a.columns) && row >= 0 && row < float64(a.rows)) {
		return nil
	}
	return &a.cells[a.rows-1-int(row)][int(column)]
}

// stretches returns a curve's unbroken parts.
func (a *canvas) stretches(xs, ys []float64) (parts [][]spot) {
	broken := true
	for i := range min(len(xs), len(ys)) {
		if !finite(xs[i]) || !finite(ys[i]) {
			broken = true
			continue
		}
		if broken {
			parts, broken = append(parts, nil), false
		}
		parts[len(parts)-1] = append(parts[len(parts)-1], a.spot(xs[i], ys[i]))
	}
	return parts
}

// heights returns a curve's height at each column, and NaN where it has none. Of
// several points in a column the one furthest from the column before is kept, so
// that no spike is lost.
func (a *canvas) heights(parts [][]spot) []float64 {
	heights := make([]float64, a.columns)
	for i := range heights {
		heights[i] = math.NaN()
	}
	for _, part := range parts {
		last, before := part[0], part[0].up
		for i, p := range part {
			from, column := int(math.Floor(last.across+0.5)), int(math.Floor(p.across+0.5))
			if i > 0 && column == from {
				if math.Abs(p.up-before) <= math.Abs(last.up-before) {
					continue
				}
			} else {
				before = last.up
			}
			for between := max(from+1, 0); between < min(column, a.columns); between++ {
				heights[between] = last.up + (p.up-last.up)*(float64(between)-last.across)/(p.across-last.across)
			}
			if last = p; 0 <= column && column < a.columns {
				heights[column] = p.up
			}
		}
	}
	return heights
}

// plot draws a chart's lines, then its markers and its interval.
func (a *canvas) plot(c Chart, plain bool) {
	order, heights, lines := c.stacked(), make([][]float64, len(c.Series)), 0
	for _, series := range c.Series {
		if len(series.Y) > 1 {
			lines++
		}
	}
	inkOf := func(i int, others role) ink {
		switch {
		case lines < 2:
			return ink{role: curve, style: c.Series[i].Style}
		case i == c.Selected:
			return ink{role: front, style: c.Series[i].Style}
		}
		return ink{role: others, style: c.Series[i].Style}
	}
	for _, i := range order {
		parts := a.stretches(c.Series[i].X, c.Series[i].Y)
		if heights[i] = a.heights(parts); plain {
			a.strokeLine(heights[i], inkOf(i, curve))
		} else {
			a.dotLine(parts, inkOf(i, behind))
		}
	}
	for _, i := range order {
		if lines > 1 {
			a.markAlong(heights[i], i, len(c.Series), inkOf(i, curve))
		}
	}
	for _, i := range order {
		series := c.Series[i]
		for j := range series.Y {
			if (c.Dots || len(series.Y) == 1) && series.has(j) {
				a.put(a.spot(series.X[j], series.Y[j]), cmp.Or(series.Point, markers[series.Style%Styles]), inkOf(i, curve))
			}
		}
	}
	a.shade(c.selected())
}

func (a *canvas) put(p spot, glyph rune, with ink) {
	if c := a.at(p); c != nil {
		*c = cell{glyph, with}
	}
}

// markAlong sets a curve's marker along it. Each of the count curves has columns of
// its own for that, so that one which lies under the others can still be followed.
func (a *canvas) markAlong(heights []float64, number, count int, with ink) {
	apart := max(a.columns/(4*count), 2)
	if count*apart > a.columns {
		apart = 1
	}
	for column := number*apart + apart/2; column < a.columns; column += count * apart {
		a.put(spot{float64(column), heights[column]}, markers[with.style%Styles], with)
	}
}

func (a *canvas) shade(series Series) {
	low, high := a.heights(a.stretches(series.X, series.Low)), a.heights(a.stretches(series.X, series.High))
	for column := range a.columns {
		for row := range a.rows {
			if up := float64(row); low[column] < up+0.5 && up-0.5 <= high[column] && low[column] < high[column] {
				a.cells[a.rows-1-row][column].shaded = true
			}
		}
	}
}

// rule draws the cursor, behind the curves.
func (a *canvas) rule(x float64) {
	column := a.x.cell(x, a.columns)
	for _, row := range a.cells {
		if row[column].glyph == 0 {
			row[column].glyph, row[column].role = '┊', cursor
		}
	}
}

func paintCells(s *look.Styles, cells []cell) string {
	var line strings.Builder
	var run []rune
	for i, c := range cells {
		empty := ' '
		if c.shaded && s.Mono {
			empty = '░'
		}
		if run = append(run, cmp.Or(c.glyph, empty)); i+1 == len(cells) || cells[i+1].ink != c.ink {
			line.WriteString(c.paint(s, string(run)))
			run = run[:0]
		}
	}
	return line.String()
}

func (with ink) paint(s *look.Styles, text string) string {
	switch {
	case with.role == cursor:
		text = s.Muted(text)
	case with.role == front:
		text = s.StrongSeries(with.style, text)
	case s.Mono && (with.role == behind || with.role == blank && with.shaded):
		text = s.Paint(look.Border, text)
	case with.role != blank:
		text = s.Series(with.style, text)
	}
	if with.shaded {
		return s.Raised(text)
	}
	return text
}
