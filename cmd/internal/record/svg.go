package main

import (
	"cmp"
	"fmt"
	"html"
	"image/color"
	"io"
	"strings"
	"time"

	"github.com/charmbracelet/x/cellbuf"

	"ranklab/themes"
)

const cellWidth, cellHeight = 9, 18

// writeSVG stacks the frames as a film strip that a CSS animation steps through.
// Lines are defined once and reused, since most do not change between frames.
// A viewer that does not animate shows the frame in the middle.
func writeSVG(w io.Writer, frames []frame, length time.Duration) error {
	const width, height = columns * cellWidth, rows * cellHeight
	var definitions, strip, steps strings.Builder
	defined := map[string]int{}
	for i, f := range frames {
		screen := cellbuf.NewBuffer(columns, rows)
		cellbuf.SetContent(screen, f.screen)
		for y := range rows {
			line := drawLine(screen.Line(y))
			if _, known := defined[line]; !known {
				defined[line] = len(defined)
				fmt.Fprintf(&definitions, "<g id=\"l%d\">%s</g>\n", defined[line], line)
			}
			fmt.Fprintf(&strip, `<use href="#l%d" y="%d"/>`, defined[line], i*height+y*cellHeight)
		}
		fmt.Fprintf(&steps, "%.2f%%{transform:translateY(%dpx)}", 100*float64(f.at-frames[0].at)/float64(length), -i*height)
	}
	_, err := fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" width="%[1]d" height="%[2]d" xml:space="preserve">
<style>text{font:15px "DejaVu Sans Mono",Menlo,Consolas,monospace;white-space:pre}rect{shape-rendering:crispEdges}path{stroke-width:2.6;stroke-linecap:round}
#strip{transform:translateY(%dpx);animation:play %.1fs step-end infinite}@keyframes play{%s}</style>
<defs>%s</defs><rect width="100%%" height="100%%" fill="%s"/><g id="strip">%s</g></svg>
`, width, height, -len(frames)/2*height, length.Seconds(), &steps, &definitions, hex(themes.Dark().Background), &strip)
	return err
}

func hex(c color.Color) string {
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}

// kind says how a character is drawn. No font draws a picture's pixels without gaps,
// and few have braille of the right width.
type kind int

const (
	letter kind = iota
	pixels
	braille
)

func kindOf(r rune) kind {
	switch {
	case r == '▀':
		return pixels
	case r&^0xff == '⠀':
		return braille
	}
	return letter
}

// dots returns a path with a stroke of no length at each dot of some braille, which starts at x.
func dots(x int, text string) string {
	var path strings.Builder
	for i, r := range []rune(text) {
		for bit, place := range [8][2]float64{{0, 0}, {0, 1}, {0, 2}, {1, 0}, {1, 1}, {1, 2}, {0, 3}, {1, 3}} {
			if r>>bit&1 == 1 {
				fmt.Fprintf(&path, "M%g %gh0", float64(x+i*cellWidth+2)+place[0]*cellWidth/2, 2+place[1]*cellHeight/4)
			}
		}
	}
	return path.String()
}

// drawLine draws each run of cells that share a style.
func drawLine(cells cellbuf.Line) string {
	var out strings.Builder
	for from := 0; from < len(cells); {
		first, to := cells.At(from), from
		var text strings.Builder
		for ; to < len(cells) && cells.At(to).Style.Equal(&first.Style) && kindOf(cells.At(to).Rune) == kindOf(first.Rune); to++ {
			text.WriteString(cells.At(to).String())
		}
		x, width := from*cellWidth, (to-from)*cellWidth
		ink := hex(cmp.Or[color.Color](first.Style.Fg, themes.Dark().Text))
		if paper := first.Style.Bg; paper != nil && hex(paper) != hex(themes.Dark().Background) {
			fmt.Fprintf(&out, `<rect x="%d" width="%d" height="%d" fill="%s"/>`, x, width, cellHeight, hex(paper))
		}
		switch {
		case kindOf(first.Rune) == braille:
			fmt.Fprintf(&out, `<path stroke="%s" d="%s"/>`, ink, dots(x, text.String()))
		case kindOf(first.Rune) == pixels:
			fmt.Fprintf(&out, `<rect x="%d" width="%d" height="%d" fill="%s"/>`, x, width, cellHeight/2, ink)
		case strings.TrimSpace(text.String()) != "":
			weight := ""
			if first.Style.Attrs&cellbuf.BoldAttr != 0 {
				weight = ` style="font-weight:bold"`
			}
			fmt.Fprintf(&out, `<text x="%d" y="14" textLength="%d" fill="%s"%s>%s</text>`, x, width, ink, weight, html.EscapeString(text.String()))
		}
		from = to
	}
	return out.String()
}
