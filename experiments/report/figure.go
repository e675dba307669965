package report

import (
	"fmt"
	"strings"

	"ranklab/experiments/report/internal/draw"
	"ranklab/internal/atomicfile"
)

// Frame is the text round a figure.
type Frame struct {
	Title string
	// Caption is printed below the figure: give the data, the protocol and the seed.
	Caption string
	X, Y    string // the axes' labels
	// Inches is the width at which it will be printed, with type to match a paper's. At 0
	// it is 4.6 inches wide, with larger type.
	Inches float64
}

// Figure is a LineFigure, Panels, a HeatMap or a RankedFigure.
type Figure interface {
	frame() Frame
	layOut() (draw.Picture, error)
}

func (f Frame) frame() Frame { return f }

// Series is one curve.
type Series struct {
	Label string
	X, Y  []float64
	// Spread, if given, holds the half-height of an error band at each point.
	Spread []float64
}

// LineFigure is a plot of curves, told apart by colour, dash and marker. Points
// that are not finite are left out.
type LineFigure struct {
	Frame
	LogX   bool
	Series []Series
	// Ticks, if given, replace those that X would get.
	Ticks []Tick
}

// Tick is a labelled place on an axis.
type Tick struct {
	Value float64
	Label string
}

func (f LineFigure) layOut() (draw.Picture, error) {
	return Panels{f.Frame, []LineFigure{f}}.layOut()
}

// Panels is several plots with one legend and one caption. A label has the same style
// in all of them. Of each plot's Frame, only the title and the axes' labels count.
type Panels struct {
	Frame
	Plots []LineFigure
}

func (f Panels) layOut() (draw.Picture, error) {
	panels := make([]draw.Panel, len(f.Plots))
	for i, plot := range f.Plots {
		panels[i] = draw.Panel{Title: plot.Title, X: plot.X, Y: plot.Y, LogX: plot.LogX}
		for _, s := range plot.Series {
			panels[i].Series = append(panels[i].Series, draw.Series(s))
		}
		for _, tick := range plot.Ticks {
			panels[i].Ticks = append(panels[i].Ticks, draw.Tick(tick))
		}
	}
	return draw.Lines(draw.Frame(f.Frame), panels)
}

// HeatMap is a grid of scores.
type HeatMap struct {
	Frame
	Columns, Rows []string // along X and Y
	// Values holds fractions by row, then column, and NaN where there is none.
	Values [][]float64
	Scale  Scale
}

func (h HeatMap) layOut() (draw.Picture, error) {
	return draw.Heat(draw.Frame(h.Frame), h.Columns, h.Rows, h.Values, h.Scale.Score)
}

// WriteFigure writes a figure as .svg, .pdf or .png, by the path's ending. The
// file's metadata holds the caption and the commands that make it again.
func WriteFigure(path string, figure Figure, commands ...string) error {
	content, err := encodeFigure(ending(path), figure, commands)
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, content)
}

func encodeFigure(kind string, figure Figure, commands []string) ([]byte, error) {
	picture, err := figure.layOut()
	if err != nil {
		return nil, err
	}
	description := strings.TrimPrefix(strings.Join(append([]string{figure.frame().Caption}, commands...), "\n"), "\n")
	switch kind {
	case ".svg":
		return picture.SVG(description)
	case ".pdf":
		return picture.PDF(description)
	case ".png":
		return picture.PNG(description)
	}
	return nil, fmt.Errorf("a figure is written as .svg, .pdf or .png, not %q", kind)
}
