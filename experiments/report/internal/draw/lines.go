package draw

import (
	"errors"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Series is one curve. Spread, if given, is the half-height of its band at each point.
type Series struct {
	Label        string
	X, Y, Spread []float64
}

// With eight colours, these give 35 curves a pair of dash and marker of their own.
var (
	dashes  = [][]vg.Length{nil, {5, 2}, {1.2, 1.8}, {6, 2, 1.2, 2}, {2.8, 2.8}}
	markers = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.SquareGlyph{}, draw.PyramidGlyph{}, draw.CrossGlyph{},
		draw.RingGlyph{}, draw.BoxGlyph{}, draw.TriangleGlyph{}}
)

// mostMarkers is how many points of a long curve are marked.
const mostMarkers = 12

type curve struct {
	label  string
	line   *plotter.Line
	points *plotter.Scatter
}

// Tick is a labelled place on an axis.
type Tick struct {
	Value float64
	Label string
}

// Panel is one plot of a figure.
type Panel struct {
	Title, X, Y string
	Series      []Series
	LogX        bool
	Ticks       []Tick // along X, if they are not the usual ones
}

// Lines lays out panels of curves over one legend. Points that are not finite, or not
// positive on a logarithmic axis, are left out.
func Lines(frame Frame, panels []Panel) (Picture, error) {
	if len(panels) == 0 {
		return Picture{}, errNoPoint
	}
	if frame.Inches == 0 && len(panels) > 1 {
		frame.Inches = 7
	}
	z := frame.sizes()
	across, plots, key := z.across(len(panels)), make([]*plot.Plot, len(panels)), key{}
	width := z.inner() / vg.Length(across)
	for i, panel := range panels {
		if i%across > 0 && panel.Y == panels[i-1].Y {
			panel.Y = ""
		}
		plots[i] = z.newPlot(panel.Title, panel.X, panel.Y, width)
		if err := panel.fill(plots[i], &key, z, width); err != nil {
			return Picture{}, err
		}
	}
	height, paint := z.legend(slices.DeleteFunc(key.curves, func(c curve) bool { return c.label == "" }))
	return frame.picture(plots, across, height, paint), nil
}

var errNoPoint = errors.New("there is no point to draw")

// across returns how many panels stand side by side, in rows that are as even as can be.
func (z sizes) across(panels int) int {
	const narrowest = 1.55 * vg.Inch
	most := max(1, int(z.inner()/narrowest))
	if most == 2 && panels%2 == 1 {
		return 1
	}
	rows := (panels + most - 1) / most
	return (panels + rows - 1) / rows
}

// key gives each label one style in all the panels, and keeps a curve of each for the legend.
type key struct {
	labels []string
	curves []curve
}

// styleOf counts curves without a label as different.
func (k *key) styleOf(label string) int {
	if label == "" || !slices.Contains(k.labels, label) {
		k.labels = append(k.labels, label)
		return len(k.labels) - 1
	}
	return slices.Index(k.labels, label)
}

func (panel Panel) fill(p *plot.Plot, k *key, z sizes, width vg.Length) error {
	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Color = theme.Surface, theme.Surface
	p.Add(grid)
	var over []plot.Plotter // the curves lie over every band
	for _, s := range panel.Series {
		if len(s.X) != len(s.Y) || s.Spread != nil && len(s.Spread) != len(s.Y) {
			return fmt.Errorf("the lists of the series %q differ in length", s.Label)
		}
		number, b := k.styleOf(s.Label), s.drawable(panel.LogX)
		if len(b.XYs) == 0 {
			continue
		}
		c := newCurve(b.XYs, number, s.Label, z.label/10)
		if !slices.ContainsFunc(k.curves, func(other curve) bool { return other.label == c.label }) {
			k.curves = append(k.curves, c)
		}
		over = append(over, c.line, c.points)
		addSpread(p, b, theme.SeriesColor(number))
	}
	if len(over) == 0 {
		return errNoPoint
	}
	p.Add(over...)
	pad := 0.04 * (p.Y.Max - p.Y.Min)
	p.Y.Min, p.Y.Max = p.Y.Min-pad, p.Y.Max+pad
	most := min(7, int(width/(3.6*z.tick))) // labels along X
	p.X.Tick.Marker, p.Y.Tick.Marker = roundTicks(most), roundTicks(7)
	if panel.LogX && p.X.Min < p.X.Max {
		p.X.Scale, p.X.Tick.Marker = plot.LogScale{}, logTicks(most)
	}
	if panel.Ticks != nil {
		var ticks plot.ConstantTicks
		for _, tick := range panel.Ticks {
			ticks = append(ticks, plot.Tick{Value: tick.Value, Label: cleanLine(tick.Label)})
		}
		p.X.Tick.Marker = ticks
	}
	return nil
}

type bars struct {
	plotter.XYs
	plotter.YErrors
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

func (s Series) drawable(logX bool) (b bars) {
	for i, x := range s.X {
		if !finite(x) || !finite(s.Y[i]) || logX && x <= 0 {
			continue
		}
		b.XYs = append(b.XYs, plotter.XY{X: x, Y: s.Y[i]})
		if s.Spread != nil {
			b.YErrors = append(b.YErrors, struct{ Low, High float64 }{s.Spread[i], s.Spread[i]})
		}
	}
	return b
}

// newCurve draws points in the style of that number, with strokes of a weight.
func newCurve(points plotter.XYs, i int, label string, weight vg.Length) curve {
	ink := theme.SeriesColor(i)
	c := curve{cleanLine(label),
		&plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: ink, Width: 1.1 * weight, Dashes: dashes[i%len(dashes)]}},
		&plotter.Scatter{GlyphStyle: draw.GlyphStyle{Color: ink, Radius: 2.3 * weight, Shape: markers[i%len(markers)]}}}
	step := (len(points) + mostMarkers - 1) / mostMarkers
	for at := i % step; at < len(points); at += step { // staggered, so that equal curves show both
		c.points.XYs = append(c.points.XYs, points[at])
	}
	return c
}

// addSpread draws a curve's error band, or the bar of a lone point. A spread that is not
// finite has neither.
func addSpread(p *plot.Plot, b bars, ink color.Color) {
	const opacity = 38 // of 255
	if b.YErrors == nil {
		return
	}
	if bar, err := plotter.NewYErrorBars(b); err == nil && len(b.XYs) == 1 {
		bar.Color, bar.Width, bar.CapWidth = ink, 0.5, 3
		p.Add(bar)
		return
	}
	outline := make(plotter.XYs, 2*len(b.XYs))
	for i, point := range b.XYs {
		outline[i] = plotter.XY{X: point.X, Y: point.Y + b.YErrors[i].High}
		outline[len(outline)-1-i] = plotter.XY{X: point.X, Y: point.Y - b.YErrors[i].Low}
	}
	if band, err := plotter.NewPolygon(outline); err == nil {
		tint := color.NRGBAModel.Convert(ink).(color.NRGBA)
		tint.A = opacity
		band.Color, band.Width = tint, 0
		p.Add(band)
	}
}

// legend lists the curves below the plots, where it hides none of them.
func (z sizes) legend(curves []curve) (vg.Length, func(draw.Canvas)) {
	sample, space, rowHeight, innerWidth := 2.6*z.label, 0.4*z.label, 1.2*z.label, z.inner()
	s := style(z.tick, theme.Text)
	s.YAlign = draw.YCenter
	var widest vg.Length
	for i := range curves {
		curves[i].label = shorten(s, curves[i].label, innerWidth-sample-4*space)
		widest = max(widest, slack*s.Width(curves[i].label))
	}
	each := sample + widest + 3*space
	columns := max(1, min(len(curves), int(innerWidth/each)))
	rows := (len(curves) + columns - 1) / columns
	columns = max(1, (len(curves)+rows-1)/max(rows, 1))
	return vg.Length(rows)*rowHeight + space, func(c draw.Canvas) {
		left := c.Min.X + (innerWidth-vg.Length(columns)*each)/2 + space
		for i, curve := range curves {
			x, top := left+vg.Length(i%columns)*each, c.Max.Y-space-vg.Length(i/columns)*rowHeight
			box := draw.Canvas{Canvas: c.Canvas, Rectangle: vg.Rectangle{Min: vg.Point{X: x, Y: top - rowHeight}, Max: vg.Point{X: x + sample, Y: top}}}
			curve.line.Thumbnail(&box)
			curve.points.Thumbnail(&box)
			c.FillText(s, vg.Point{X: x + sample + space, Y: top - rowHeight/2}, curve.label)
		}
	}
}
