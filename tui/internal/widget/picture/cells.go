package picture

import (
	"image"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/disintegration/imaging"

	"ranklab/themes"
	"ranklab/tui/internal/look"
)

// within returns the cells that a picture covers when it is as large as fits an
// area. A cell is taken to be twice as high as it is wide.
func within(picture image.Image, width, height int) (columns, rows int) {
	size := picture.Bounds().Size()
	scale := min(float64(width)/float64(size.X), 2*float64(height)/float64(size.Y))
	return max(1, int(scale*float64(size.X)+0.5)), max(1, int(scale*float64(size.Y)/2+0.5))
}

// halfBlocks draws two pixels in each cell: the upper as ink, the lower as ground.
func halfBlocks(s *look.Styles, picture image.Image, columns, rows int) look.Block {
	small := imaging.Resize(picture, columns, 2*rows, imaging.CatmullRom)
	return Pixels(s, columns, rows, func(x, y int) themes.Color {
		c := small.NRGBAAt(x, y)
		return themes.Color(c.R)<<16 | themes.Color(c.G)<<8 | themes.Color(c.B)
	})
}

// Pixels draws columns × 2·rows pixels as half blocks.
func Pixels(s *look.Styles, columns, rows int, at func(x, y int) themes.Color) look.Block {
	const reset = "\x1b[0m"
	block := make(look.Block, rows)
	for y := range block {
		var line strings.Builder
		for x := range columns { // each cell sets both colours, so only the last needs undoing
			line.WriteString(strings.TrimSuffix(s.Colored(at(x, 2*y), at(x, 2*y+1), "▀"), reset))
		}
		block[y] = line.String() + reset
	}
	return block
}

// Shade returns a cell that is inked by a share from 0 to 1.
func Shade(share float64) string {
	shades := [...]string{" ", "░", "▒", "▓", "█"}
	return shades[max(min(int(share*float64(len(shades))), len(shades)-1), 0)]
}

// shaded draws a picture without colour. With only five shades to spend, it
// stretches the contrast, leaving out the darkest and lightest twentieth.
func shaded(picture image.Image, columns, rows int, darkInk bool) look.Block {
	grey := imaging.Grayscale(imaging.Resize(picture, 2*columns, 2*rows, imaging.CatmullRom))
	levels := make([]float64, 4*columns*rows)
	for i := range levels {
		if levels[i] = float64(grey.Pix[4*i]); darkInk {
			levels[i] = 255 - levels[i]
		}
	}
	sorted := slices.Sorted(slices.Values(levels))
	low, high := sorted[len(sorted)/20], sorted[len(sorted)-1-len(sorted)/20]
	if high-low < 16 {
		low, high = 0, 255
	}
	block := make(look.Block, rows)
	for y := range block {
		for x := range columns {
			var quarters [4]float64
			for q := range quarters {
				quarters[q] = max(min((levels[(2*y+q/2)*2*columns+2*x+q%2]-low)/(high-low), 1), 0)
			}
			block[y] += glyph(quarters)
		}
	}
	return block
}

// glyph returns an even shade for a cell's four quarters, or quadrants where an
// edge runs through it.
func glyph(quarters [4]float64) string {
	const edge = 0.45
	least, most := slices.Min(quarters[:]), slices.Max(quarters[:])
	if most-least < edge {
		return Shade((quarters[0] + quarters[1] + quarters[2] + quarters[3]) / 4)
	}
	inked := 0
	for q, level := range quarters {
		if level > (least+most)/2 {
			inked |= 1 << q
		}
	}
	return string([]rune(" ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█")[inked])
}

// framed puts a drawn picture in the middle of an area.
func framed(drawn look.Block, width, height int) look.Block {
	block := make(look.Block, (height-len(drawn))/2, height)
	for _, line := range drawn {
		block = append(block, look.Spaces((width-ansi.StringWidth(line))/2)+line)
	}
	return block.Fit(width, height)
}
