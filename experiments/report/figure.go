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
}

// Figure is a LineFigure or a HeatMap.
type Figure interface {
	frame() Frame
	layOut() (draw.Picture, error)
}

func (f Frame) frame() Frame { return f }

// Series is one curve.
type Series struct {
	Label string
	X, Y  []float64
	// Spread, if given, holds the half-height of a bar at each point.
	Spread []float64
}

// LineFigure is a plot of curves, told apart by colour, dash and marker. Points
// that are not finite are left out.
type LineFigure struct {
	Frame
	LogX   bool
	Series []Series
}

func (f LineFigure) layOut() (draw.Picture, error) {
	series := make([]draw.Series, len(f.Series))
	for i, s := range f.Series {
		series[i] = draw.Series(s)
	}
	return draw.Lines(draw.Frame(f.Frame), series, f.LogX)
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
	description := strings.Join(append([]string{figure.frame().Caption}, commands...), "\n")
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
