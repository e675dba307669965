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

// Sizes suit one column of a paper, at a slight reduction.
const (
	figureWidth = 4.6 * vg.Inch
	plotHeight  = 3 * vg.Inch
	margin      = vg.Length(6)
	innerWidth  = figureWidth - 2*margin

	// slack leaves room for a wider font, which an SVG viewer may substitute.
	slack = 1.14

	labelSize, tickSize, captionSize = 10, 9, 7
)

var theme = themes.Light()

// Frame is the text round a figure.
type Frame struct{ Title, Caption, X, Y string }

func style(size vg.Length, ink color.Color) text.Style {
	return text.Style{Color: ink, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, Handler: plot.DefaultTextHandler}
}

func (f Frame) newPlot() *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	p.Title.TextStyle.Font, p.Title.TextStyle.Color, p.Title.Padding = style(labelSize, nil).Font, theme.Text, 5
	p.Title.Text = wrap(p.Title.TextStyle, f.Title)
	p.X.Label.Text, p.Y.Label.Text = cleanLine(f.X), cleanLine(f.Y)
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font = style(labelSize, nil).Font, style(tickSize, nil).Font
		axis.Label.TextStyle.Color, axis.Tick.Label.Color, axis.Color, axis.Tick.Color = theme.Text, theme.Text, theme.Text, theme.Text
		axis.Label.Padding, axis.Tick.Length, axis.Padding = 3, 3, 3
	}
	return p
}

// picture stacks the plot, a key of that height, and the caption.
func (f Frame) picture(p *plot.Plot, keyHeight vg.Length, paintKey func(draw.Canvas)) Picture {
	small := style(captionSize, theme.Muted)
	caption := wrap(small, f.Caption)
	captionHeight := small.Height(caption) + margin
	return Picture{figureWidth, plotHeight + keyHeight + captionHeight + 2*margin, func(c draw.Canvas) {
		c.SetColor(theme.Background)
		c.Fill(c.Path())
		c = draw.Crop(c, margin, -margin, margin, -margin)
		p.Draw(draw.Crop(c, 0, -margin, keyHeight+captionHeight, 0))
		paintKey(draw.Crop(c, 0, 0, captionHeight, -plotHeight))
		c.FillText(small, c.Min, caption)
	}}
}

// wrap breaks text into lines that fit the figure.
func wrap(s text.Style, content string) string {
	var lines []string
	for _, word := range strings.Fields(cleanLine(content)) {
		if last := len(lines) - 1; last >= 0 && slack*s.Width(lines[last]+" "+word) <= innerWidth {
			lines[last] += " " + word
		} else {
			lines = append(lines, shorten(s, word, innerWidth))
		}
	}
	return strings.Join(lines, "\n")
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
