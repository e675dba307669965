package gog

import (
	"math"

	"ranklab/data/internal/describe/raster"
)

const (
	orientations = 4
	colourAt     = 1 + orientations
	mostFeatures = colourAt + 3
)

// pixelFeatures holds the row's position, the gradient by orientation and the
// colour, followed by a constant 1.
type pixelFeatures [mostFeatures + 1]float64

// colourSpaces are RGB, Lab, HSV and normalised rg, each scaled to about [0, 1].
var colourSpaces = []struct {
	features int
	convert  func(r, g, b uint8) [3]float64
}{
	{colourAt + 3, func(r, g, b uint8) [3]float64 {
		return [3]float64{float64(r) / 255, float64(g) / 255, float64(b) / 255}
	}},
	{colourAt + 3, func(r, g, b uint8) [3]float64 {
		lightness, greenRed, blueYellow := raster.LabTables().Convert(r, g, b)
		return [3]float64{float64(lightness) / 100, float64(greenRed+50) / 100, float64(blueYellow+50) / 100}
	}},
	{colourAt + 3, func(r, g, b uint8) [3]float64 {
		turn, chroma, top := raster.Hexcone(r, g, b)
		return [3]float64{float64(turn) / float64(max(1, 6*chroma)), float64(chroma) / float64(max(1, top)), float64(top) / 255}
	}},
	{colourAt + 2, func(r, g, b uint8) [3]float64 {
		sum := float64(max(1, int(r)+int(g)+int(b)))
		return [3]float64{float64(r) / sum, float64(g) / sum}
	}},
}

// shapeFeatures sets the features that every colour space shares. Gradients are
// [−1, 0, 1] differences, with zero padding, of video-range luma over 235.
func shapeFeatures(pixels []uint8, size raster.Size, features []pixelFeatures) {
	luma := func(y, x int) int {
		if y < 0 || y >= size.H || x < 0 || x >= size.W {
			return 0
		}
		p := pixels[4*(y*size.W+x):]
		return (65481*int(p[0]) + 128553*int(p[1]) + 24966*int(p[2]) + 127500) / 255000
	}
	for y := range size.H {
		for x := range size.W {
			dx, dy := luma(y, x+1)-luma(y, x-1), luma(y+1, x)-luma(y-1, x)
			position := float64(raster.Turn(float32(dx), float32(dy))) * orientations
			bin := int(position)
			magnitude, next := math.Sqrt(float64(dx*dx+dy*dy))/235, position-float64(bin)
			f := &features[y*size.W+x]
			*f = pixelFeatures{float64(y+1) / float64(size.H)}
			f[1+bin%orientations], f[1+(bin+1)%orientations] = magnitude*(1-next), magnitude*next
		}
	}
}
