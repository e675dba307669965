package chart

import (
	"math"
	"slices"
	"strings"

	"github.com/guptarohit/asciigraph"
)

// asciigraph is told to draw with private-use characters, from which the shape of
// every cell is read back: the place of its glyph among a style's strokes.
const firstShape = 0xF0000

func shape(number int) string { return string(rune(firstShape + number)) }

var shapes = asciigraph.CharSet{
	Horizontal: shape(0), VerticalLine: shape(1), ArcDownRight: shape(2), ArcDownLeft: shape(3),
	ArcUpRight: shape(4), ArcUpLeft: shape(5), EndCap: shape(0), StartCap: shape(6),
}

// strokeLine draws a curve in line characters. It is the only user of asciigraph,
// which it hands values that are already whole rows.
func (a *canvas) strokeLine(heights []float64, with ink) {
	// What leaves the canvas runs along a row just outside it, which is cut off.
	rows := make([]float64, 0, len(heights)+1)
	for _, height := range heights {
		rows = append(rows, min(max(math.Round(height)+1, 0), float64(a.rows+1)))
	}
	rows = append(rows, math.NaN()) // it draws the steps between values, and so needs one more
	plot := asciigraph.Plot(rows, asciigraph.Height(a.rows+1), asciigraph.LowerBound(0), asciigraph.UpperBound(float64(a.rows+1)),
		asciigraph.SeriesChars(shapes), asciigraph.YAxisValueFormatter(func(float64) string { return "" }))
	own := strokes[with.style%Styles]
	for row, line := range strings.Split(plot, "\n")[1 : a.rows+1] {
		glyphs := []rune(line)
		for column, glyph := range glyphs[slices.IndexFunc(glyphs, func(r rune) bool { return r == '┤' || r == '┼' })+1:] {
			if number := int(glyph - firstShape); number >= 0 && number < len(own) {
				a.cells[row][column] = cell{own[number], with}
			}
		}
	}
}
