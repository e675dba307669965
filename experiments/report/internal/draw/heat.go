package draw

import (
	"errors"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"ranklab/themes"
)

// heat colours a grid of values, and prints each where there is room.
type heat struct {
	values    [][]float64
	low, high float64
	format    func(float64) string
	tickSize  vg.Length
}

// Heat lays out values[row][column], with the first row lowest. A value that is
// not finite is shown as missing.
func Heat(frame Frame, columns, rows []string, values [][]float64, format func(float64) string) (Picture, error) {
	h := heat{values, math.Inf(1), math.Inf(-1), format, frame.sizes().tick}
	for _, row := range values {
		if len(row) != len(columns) || len(values) != len(rows) {
			return Picture{}, errors.New("the heat map's values do not match its labels")
		}
		for _, v := range row {
			if finite(v) {
				h.low, h.high = min(h.low, v), max(h.high, v)
			}
		}
	}
	if h.low > h.high {
		return Picture{}, errors.New("there is no value to draw")
	}
	z := frame.sizes()
	p := z.newPlot(frame.Title, frame.X, frame.Y, z.inner())
	p.Add(h)
	name(&p.X, columns, 8)
	name(&p.Y, rows, 14)
	return frame.picture([]*plot.Plot{p}, 1, 26, h.paintScale), nil
}

// name labels an axis with at most so many of the names.
func name(axis *plot.Axis, names []string, most int) {
	var ticks plot.ConstantTicks
	for i := 0; i < len(names); i += (len(names) + most - 1) / most {
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: cleanLine(names[i]) + " "})
	}
	axis.Min, axis.Max, axis.Tick.Marker = -0.5, float64(len(names))-0.5, ticks
	axis.Width, axis.Tick.Width, axis.Tick.Length = 0, 0, 0
}

func (h heat) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	for i, row := range h.values {
		for j, v := range row {
			cell := vg.Rectangle{Min: vg.Point{X: x(float64(j)-0.5) + 0.4, Y: y(float64(i)-0.5) + 0.4},
				Max: vg.Point{X: x(float64(j)+0.5) - 0.4, Y: y(float64(i)+0.5) - 0.4}}
			fill, label := theme.Surface, "-"
			if finite(v) {
				fill, label = theme.HeatColor((v-h.low)/(h.high-h.low)), h.format(v)
			}
			c.SetColor(fill)
			c.Fill(cell.Path())
			s := style(8, themes.TextOn(fill))
			s.XAlign, s.YAlign = draw.XCenter, draw.YCenter
			if size := cell.Size(); s.Width(label) < size.X && s.Height(label) < size.Y {
				c.FillText(s, vg.Point{X: x(float64(j)), Y: y(float64(i))}, label)
			}
		}
	}
}

func (h heat) paintScale(c draw.Canvas) {
	const steps, width, height = 40, vg.Length(120), vg.Length(7)
	left, middle := c.Center().X-width/2, c.Center().Y
	for i := range steps {
		from := left + width*vg.Length(i)/steps
		c.SetColor(theme.HeatColor(float64(i) / (steps - 1)))
		c.Fill(vg.Rectangle{Min: vg.Point{X: from, Y: middle - height/2}, Max: vg.Point{X: left + width, Y: middle + height/2}}.Path())
	}
	s := style(h.tickSize, theme.Text)
	s.YAlign = draw.YCenter
	c.FillText(s, vg.Point{X: left + width + 4, Y: middle}, h.format(h.high))
	s.XAlign = draw.XRight
	c.FillText(s, vg.Point{X: left - 4, Y: middle}, h.format(h.low))
}
