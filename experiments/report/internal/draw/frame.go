package draw

import (
	"image/color"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"ranklab/themes"
)

const (
	// A figure of no chosen width suits one column of a paper, at a slight reduction.
	usualWidth, usualHeight = 4.6 * vg.Inch, 3 * vg.Inch

	// slack leaves room for a wider font, which an SVG viewer may substitute.
	slack = 1.14

	captionSize = 7
)

var theme = themes.Light()

// Frame is the text round a figure, and its width if one is chosen.
type Frame struct {
	Title, Caption, X, Y string
	Inches               float64
}

// sizes are those of a figure and its type.
type sizes struct{ width, margin, label, tick vg.Length }

func (f Frame) sizes() sizes {
	if f.Inches == 0 {
		return sizes{usualWidth, 6, 10, 9}
	}
	return sizes{vg.Length(f.Inches) * vg.Inch, 2, 8, 7}
}

func (z sizes) inner() vg.Length { return z.width - 2*z.margin }

// plotHeight returns the height that suits a plot of some width.
func (z sizes) plotHeight(width vg.Length) vg.Length {
	return min(max(width*usualHeight/(usualWidth-12), 1.8*vg.Inch), z.label*usualHeight/10)
}

func style(size vg.Length, ink color.Color) text.Style {
	return text.Style{Color: ink, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, Handler: plot.DefaultTextHandler}
}

// newPlot returns an empty plot, whose title keeps within a width.
func (z sizes) newPlot(title, x, y string, width vg.Length) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	p.Title.TextStyle.Font, p.Title.TextStyle.Color, p.Title.Padding = style(z.label, nil).Font, theme.Text, z.label/2
	p.Title.Text = wrap(p.Title.TextStyle, title, width)
	p.X.Label.Text, p.Y.Label.Text = cleanLine(x), cleanLine(y)
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font = style(z.label, nil).Font, style(z.tick, nil).Font
		axis.Label.TextStyle.Color, axis.Tick.Label.Color, axis.Color, axis.Tick.Color = theme.Text, theme.Text, theme.Text, theme.Text
		axis.Label.Padding, axis.Tick.Length, axis.Padding = 3, 3, 3
	}
	return p
}

// picture stacks the plots, so many to a row, a key of that height, and the caption.
func (f Frame) picture(plots []*plot.Plot, across int, keyHeight vg.Length, paintKey func(draw.Canvas)) Picture {
	const between = 6 // points
	z, small := f.sizes(), style(captionSize, theme.Muted)
	caption, captionHeight := wrap(small, f.Caption, z.inner()), vg.Length(0)
	if caption != "" {
		captionHeight = small.Height(caption) + z.margin
	}
	tiles := draw.Tiles{Cols: across, Rows: (len(plots) + across - 1) / across, PadX: between, PadY: between, PadRight: z.margin}
	height := vg.Length(tiles.Rows) * z.plotHeight(z.inner()/vg.Length(across))
	return Picture{width: z.width, height: height + keyHeight + captionHeight + 2*z.margin, paint: func(c draw.Canvas) {
		c.SetColor(theme.Background)
		c.Fill(c.Path())
		c = draw.Crop(c, z.margin, -z.margin, z.margin, -z.margin)
		for i, p := range plots {
			p.Draw(tiles.At(draw.Crop(c, 0, 0, keyHeight+captionHeight, 0), i%across, i/across))
		}
		paintKey(draw.Crop(c, 0, 0, captionHeight, -height))
		c.FillText(small, c.Min, caption)
	}}
}

// wrap breaks text into lines of a width.
func wrap(s text.Style, content string, width vg.Length) string {
	return strings.Join(linesOf(s, content, width), "\n")
}

// shorten cuts the middle out of text that is too wide, since labels tend to
// differ at their ends.
func shorten(s text.Style, content string, width vg.Length) string {
	runes := []rune(content)
	for keep := min(len(runes)/2, 100); slack*s.Width(content) > width && keep > 0; keep-- {
		content = string(runes[:keep]) + "…" + string(runes[len(runes)-keep:])
	}
	return content
}
