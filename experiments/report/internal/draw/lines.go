package draw

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Series is one curve. Spread, if given, is the half-height of each point's bar.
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

// Lines lays out curves. Points that are not finite, or not positive on a
// logarithmic axis, are left out.
func Lines(frame Frame, series []Series, logX bool) (Picture, error) {
	p, grid := frame.newPlot(), plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Color = theme.Surface, theme.Surface
	p.Add(grid)
	var curves []curve
	for i, s := range series {
		if len(s.X) != len(s.Y) || s.Spread != nil && len(s.Spread) != len(s.Y) {
			return Picture{}, fmt.Errorf("the lists of the series %q differ in length", s.Label)
		}
		if b := s.drawable(logX); len(b.XYs) > 0 {
			curves = append(curves, addCurve(p, b, i, s.Label))
		}
	}
	if len(curves) == 0 {
		return Picture{}, errors.New("there is no point to draw")
	}
	pad := 0.04 * (p.Y.Max - p.Y.Min)
	p.Y.Min, p.Y.Max = p.Y.Min-pad, p.Y.Max+pad
	p.X.Tick.Marker, p.Y.Tick.Marker = plot.TickerFunc(roundTicks), plot.TickerFunc(roundTicks)
	if logX && p.X.Min < p.X.Max {
		p.X.Scale, p.X.Tick.Marker = plot.LogScale{}, plot.TickerFunc(logTicks)
	}
	height, paint := legend(slices.DeleteFunc(curves, func(c curve) bool { return c.label == "" }))
	return frame.picture(p, height, paint), nil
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

func addCurve(p *plot.Plot, b bars, i int, label string) curve {
	ink := theme.SeriesColor(i)
	c := curve{cleanLine(label),
		&plotter.Line{XYs: b.XYs, LineStyle: draw.LineStyle{Color: ink, Width: 1.1, Dashes: dashes[i%len(dashes)]}},
		&plotter.Scatter{GlyphStyle: draw.GlyphStyle{Color: ink, Radius: 2.3, Shape: markers[i%len(markers)]}}}
	step := (len(b.XYs) + mostMarkers - 1) / mostMarkers
	for at := i % step; at < len(b.XYs); at += step { // staggered, so that equal curves show both
		c.points.XYs = append(c.points.XYs, b.XYs[at])
	}
	if b.YErrors != nil {
		if spread, err := plotter.NewYErrorBars(b); err == nil { // a spread that is not finite has no bars
			spread.Color, spread.Width, spread.CapWidth = ink, 0.5, 3
			p.Add(spread)
		}
	}
	p.Add(c.line, c.points)
	return c
}

// legend lists the curves below the plot, where it hides none of them.
func legend(curves []curve) (vg.Length, func(draw.Canvas)) {
	const sample, space, rowHeight = vg.Length(26), vg.Length(4), vg.Length(12)
	s := style(tickSize, theme.Text)
	s.YAlign = draw.YCenter
	var widest vg.Length
	for i := range curves {
		curves[i].label = shorten(s, curves[i].label, innerWidth-sample-4*space)
		widest = max(widest, slack*s.Width(curves[i].label))
	}
	each := sample + widest + 3*space
	columns := max(1, min(len(curves), int(innerWidth/each)))
	rows := (len(curves) + columns - 1) / columns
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

// roundTicks labels up to seven multiples of 1, 2 or 5 times a power of ten.
func roundTicks(low, high float64) (ticks []plot.Tick) {
	const most = 7
	power := math.Floor(math.Log10((high - low) / most))
	step := math.Pow(10, power)
	for _, factor := range []float64{1, 2, 5, 10} {
		if (high-low)/(factor*step) < most {
			step *= factor
			break
		}
	}
	digits := max(0, int(-math.Floor(math.Log10(step)+1e-9)))
	for i := range most + 1 {
		value := (math.Ceil(low/step) + float64(i)) * step
		label := strconv.FormatFloat(value, 'f', digits, 64)
		if len(label) > 8 {
			label = strconv.FormatFloat(value, 'g', 7, 64)
		}
		if value <= high+step*1e-9 {
			ticks = append(ticks, plot.Tick{Value: min(value, high), Label: label})
		}
	}
	return ticks
}

// logTicks labels powers of ten, and 2 and 5 times them on a short axis.
func logTicks(low, high float64) (ticks []plot.Tick) {
	decades, factors := math.Log10(high/low), []float64{1}
	if decades < 1 {
		return roundTicks(low, high)
	}
	if decades < 3 {
		factors = []float64{1, 2, 5}
	}
	for power := math.Floor(math.Log10(low)); power <= math.Log10(high)+1e-9; power += math.Ceil(decades / 7) {
		for _, factor := range factors {
			if value := factor * math.Pow(10, power); value >= low*(1-1e-9) && value <= high*(1+1e-9) {
				ticks = append(ticks, plot.Tick{Value: min(max(value, low), high), Label: strconv.FormatFloat(value, 'g', 5, 64)})
			}
		}
	}
	return ticks
}
