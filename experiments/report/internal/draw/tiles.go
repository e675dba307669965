package draw

import (
	"image"
	"slices"
	"strings"

	"github.com/disintegration/imaging"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"ranklab/themes"
)

// Tile is a query or a result: a picture, or else a text.
type Tile struct {
	Picture *image.NRGBA
	Text    string
	Right   bool
}

// Strip is one method's results for a query.
type Strip struct {
	Heading string
	Results []Tile
}

// Search is a query, with a strip per method.
type Search struct {
	Heading string
	Query   Tile
	Strips  []Strip
}

// Sizes in a figure of tiles, which is printed as it is, without reduction.
const (
	tileGap, queryGap, searchGap = vg.Length(2.5), vg.Length(7), vg.Length(5)
	frameWidth, headingHeight    = vg.Length(1.5), vg.Length(10)
	lift                         = vg.Length(1.5) // of a heading over its tiles
	tileMargin, tileTextSize     = vg.Length(1), vg.Length(6)
)

// Shrink returns a picture with no more pixels than a tile can print, where so
// many results share a width.
func Shrink(picture *image.NRGBA, inches float64, results int) *image.NRGBA {
	side := int(inches * printDPI / float64(results+1))
	return imaging.Fit(picture, side, 2*side, imaging.Lanczos)
}

// Tiles lays out each query at the left of its strips, of that many results each.
func Tiles(caption string, searches []Search, results int, inches float64) Picture {
	width := vg.Length(inches) * vg.Inch
	inner := width - 2*tileMargin
	size := vg.Point{X: (inner - queryGap - vg.Length(results-1)*tileGap) / vg.Length(results+1)}
	size.Y = size.X / vg.Length(typicalAspect(searches))
	heading, small := style(captionSize, theme.Text), style(captionSize, theme.Muted)
	caption = wrap(small, caption, inner)
	stripHeight, height := headingHeight+size.Y+tileGap, 2*tileMargin+small.Height(caption)
	for _, s := range searches {
		height += vg.Length(len(s.Strips))*stripHeight + searchGap
	}
	return Picture{width: width, height: height, paint: func(c draw.Canvas) {
		c.SetColor(theme.Background)
		c.Fill(c.Path())
		top, left := height-tileMargin, tileMargin+size.X+queryGap
		for _, s := range searches {
			name := cleanLine(s.Heading)
			if slack*heading.Width(name) > size.X+queryGap {
				name = "query"
			}
			c.FillText(heading, vg.Point{X: tileMargin, Y: top - headingHeight + lift}, name)
			s.Query.paint(c, vg.Point{X: tileMargin, Y: top - headingHeight - size.Y}, size, theme.Accent)
			for _, strip := range s.Strips {
				c.FillText(heading, vg.Point{X: left, Y: top - headingHeight + lift}, shorten(heading, cleanLine(strip.Heading), width-left))
				for rank, t := range strip.Results {
					t.paintResult(c, vg.Point{X: left + vg.Length(rank)*(size.X+tileGap), Y: top - headingHeight - size.Y}, size)
				}
				top -= stripHeight
			}
			top -= searchGap
		}
		c.FillText(small, vg.Point{X: tileMargin, Y: tileMargin}, caption)
	}}
}

// typicalAspect returns the pictures' median width over height, within what a page can hold.
func typicalAspect(searches []Search) float64 {
	var aspects []float64
	for _, s := range searches {
		for _, t := range append([]Tile{s.Query}, s.Strips[0].Results...) {
			if t.Picture != nil {
				aspects = append(aspects, float64(t.Picture.Rect.Dx())/float64(t.Picture.Rect.Dy()))
			}
		}
	}
	if slices.Sort(aspects); len(aspects) == 0 {
		return 1.5
	}
	return min(max(aspects[len(aspects)/2], 1.0/3), 2)
}

// paintResult also crosses a wrong result's corner, for readers without colour.
func (t Tile) paintResult(c draw.Canvas, at, size vg.Point) {
	if t.Right {
		t.paint(c, at, size, theme.Good)
		return
	}
	corner, side := t.paint(c, at, size, theme.Bad).Max, min(size.X/3, 7)
	c.Fill(vg.Rectangle{Min: corner.Sub(vg.Point{X: side, Y: side}), Max: corner}.Path())
	cross, near, far := draw.LineStyle{Color: theme.Background, Width: side / 8}, side/4, side*3/4
	c.StrokeLine2(cross, corner.X-far, corner.Y-far, corner.X-near, corner.Y-near)
	c.StrokeLine2(cross, corner.X-far, corner.Y-near, corner.X-near, corner.Y-far)
}

// paint draws the tile whole in the middle of a place, and returns its frame, whose
// colour stays in use.
func (t Tile) paint(c draw.Canvas, at, size vg.Point, ink themes.Color) vg.Rectangle {
	edge := vg.Point{X: frameWidth, Y: frameWidth}
	content := size.Sub(edge.Scale(2))
	if t.Picture != nil {
		pixels := vg.Point{X: vg.Length(t.Picture.Rect.Dx()), Y: vg.Length(t.Picture.Rect.Dy())}
		content = pixels.Scale(min(content.X/pixels.X, content.Y/pixels.Y))
	}
	inside := vg.Rectangle{Min: at.Add(size.Sub(content).Scale(0.5)), Max: at.Add(size.Add(content).Scale(0.5))}
	frame := vg.Rectangle{Min: inside.Min.Sub(edge), Max: inside.Max.Add(edge)}
	c.SetColor(ink)
	c.Fill(frame.Path())
	if t.Picture != nil {
		c.DrawImage(inside, t.Picture)
	} else {
		c.SetColor(theme.Background)
		c.Fill(inside.Path())
		s := style(tileTextSize, theme.Text)
		s.XAlign, s.YAlign = draw.XCenter, draw.YCenter
		var lines []string
		for paragraph := range strings.Lines(t.Text) {
			lines = append(lines, linesOf(s, paragraph, content.X)...)
		}
		if room := max(int(content.Y/s.FontExtents().Height), 1); len(lines) > room {
			lines = append(lines[:room-1], shorten(s, lines[room-1]+"…", content.X))
		}
		c.FillText(s, at.Add(size.Scale(0.5)).Add(vg.Point{Y: s.FontExtents().Descent}), strings.Join(lines, "\n"))
	}
	c.SetColor(ink)
	return frame
}

// linesOf breaks text into lines of a width.
func linesOf(s text.Style, content string, width vg.Length) (lines []string) {
	for _, word := range strings.Fields(cleanLine(strings.TrimSpace(content))) {
		if last := len(lines) - 1; last >= 0 && slack*s.Width(lines[last]+" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, shorten(s, word, width))
		}
	}
	return lines
}
