// Package themes holds the palettes of ranklab's screens and exported figures.
// No colour is named anywhere else.
package themes

import (
	"fmt"
	"math"
	"strings"

	"ranklab/internal/suggest"
)

// Color is an opaque sRGB colour, written 0xRRGGBB. It is an image/color.Color.
type Color uint32

// RGB returns the colour's channels.
func (c Color) RGB() (r, g, b uint8) { return uint8(c >> 16), uint8(c >> 8), uint8(c) }

// RGBA implements image/color.Color.
func (c Color) RGBA() (r, g, b, a uint32) {
	r8, g8, b8 := c.RGB()
	return uint32(r8) * 0x101, uint32(g8) * 0x101, uint32(b8) * 0x101, 0xffff
}

// Hex returns the colour as "#rrggbb".
func (c Color) Hex() string { return fmt.Sprintf("#%06x", uint32(c)) }

// Theme is a palette.
type Theme struct {
	Name string

	Background Color
	Surface    Color // behind bars and the selected row
	Border     Color // rules, axes and grid lines
	Text       Color
	Muted      Color // secondary text
	Accent     Color // what is selected or can be pressed

	Good, Warning, Bad Color

	// Series colours the curves of a plot, in order. See SeriesColor.
	Series []Color
	// Heat runs from the lowest value of a heat map to the highest. See HeatColor.
	Heat []Color
}

// SeriesColor returns the colour of curve i, starting over when there are no more.
func (t Theme) SeriesColor(i int) Color { return t.Series[max(i, 0)%len(t.Series)] }

// HeatColor returns the colour at a position from 0 to 1 on the heat scale.
func (t Theme) HeatColor(position float64) Color {
	last := len(t.Heat) - 1
	if !(position > 0) { // NaN too
		return t.Heat[0]
	}
	if position >= 1 {
		return t.Heat[last]
	}
	whole, part := math.Modf(position * float64(last))
	from, to := t.Heat[int(whole)], t.Heat[int(whole)+1]
	var mixed Color
	for shift := 0; shift < 24; shift += 8 {
		a, b := float64(from>>shift&0xff), float64(to>>shift&0xff)
		mixed |= Color(math.Round(a+(b-a)*part)) << shift
	}
	return mixed
}

// TextOn returns black or white, whichever reads better on a background.
func TextOn(background Color) Color {
	const black, white Color = 0x000000, 0xffffff
	if contrast(black, background) > contrast(white, background) {
		return black
	}
	return white
}

// contrast is the WCAG 2 ratio of two colours, from 1 to 21.
func contrast(a, b Color) float64 {
	x, y := luminance(a)+0.05, luminance(b)+0.05
	return max(x, y) / min(x, y)
}

func luminance(c Color) float64 {
	linear := func(channel uint8) float64 {
		v := float64(channel) / 255
		if v <= 0.04045 {
			return v / 12.92
		}
		return math.Pow((v+0.055)/1.055, 2.4)
	}
	r, g, b := c.RGB()
	return 0.2126*linear(r) + 0.7152*linear(g) + 0.0722*linear(b)
}

// All returns the themes, the screens' default first.
func All() []Theme { return []Theme{Dark(), Light(), HighContrast(), ColorBlind()} }

// Names returns the names of All.
func Names() []string {
	var names []string
	for _, t := range All() {
		names = append(names, t.Name)
	}
	return names
}

// Lookup returns the theme of that name, in any case.
func Lookup(name string) (Theme, error) {
	plain := strings.NewReplacer("-", "", "_", "", " ", "", "colour", "color")
	for _, t := range All() {
		if plain.Replace(t.Name) == plain.Replace(strings.ToLower(name)) {
			return t, nil
		}
	}
	return Theme{}, suggest.Unknown("theme", name, Names())
}
