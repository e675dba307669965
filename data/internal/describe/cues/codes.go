package cues

import (
	"math"

	"ranklab/data/internal/describe/raster"
)

// pixelCodes returns, for each kind of histogram, planes that give every pixel a
// bin. A kind with several planes gives each its own range of bins.
func pixelCodes(pixels []uint8, size raster.Size) (planes [kinds][][]uint16) {
	for kind, n := range [kinds]int{jointHSV: 1, separateHSV: 3, jointLab: 1, separateLab: 3, patterns: 2, orientation: 1} {
		for range n {
			planes[kind] = append(planes[kind], make([]uint16, size.Area()))
		}
	}
	grey := make([]int32, size.Area())
	for i := range grey {
		r, g, b := pixels[4*i], pixels[4*i+1], pixels[4*i+2]
		grey[i] = int32(raster.Grey(r, g, b))
		setColour(planes[jointHSV][0], planes[separateHSV], i, hsvLevels(r, g, b))
		setColour(planes[jointLab][0], planes[separateLab], i, labLevels(r, g, b))
	}
	raster.TernaryPatterns(grey, size, 3, planes[patterns][0])
	raster.TernaryPatterns(grey, size, 5, planes[patterns][1])
	for i := range grey {
		planes[patterns][1][i] += raster.TernaryCodes
	}
	orientations(grey, size, planes[orientation][0])
	return planes
}

// setColour gives pixel i one of 8×8×8 joint bins, and one of 16 bins per channel.
func setColour(joint []uint16, separate [][]uint16, i int, levels [3]uint16) {
	joint[i] = levels[0]/2 + 8*(levels[1]/2) + 64*(levels[2]/2)
	for channel, level := range levels {
		separate[channel][i] = 16*uint16(channel) + level
	}
}

// hsvLevels cuts each channel into 16 levels.
func hsvLevels(r, g, b uint8) [3]uint16 {
	turn, chroma, top := raster.Hexcone(r, g, b)
	return [3]uint16{uint16(16 * turn / max(1, 6*chroma)), uint16(min(15, 16*chroma/max(1, top))), uint16(min(15, 16*top/255))}
}

// labLevels cuts L/100, (a + 110)/220 and (b + 110)/220 into 16 levels. As in the
// authors' code, the gamma is not undone first.
func labLevels(r, g, b uint8) (levels [3]uint16) {
	lightness, greenRed, blueYellow := raster.LabTables().FromLinear(float32(r)/255, float32(g)/255, float32(b)/255)
	for k, share := range [3]float32{lightness / 100, (greenRed + 110) / 220, (blueYellow + 110) / 220} {
		levels[k] = uint16(min(15, max(0, 16*share)))
	}
	return levels
}

// orientations gives each pixel one of 8 unsigned directions of its gradient, from
// [−1, 0, 1] differences with zeros outside the picture.
func orientations(grey []int32, size raster.Size, codes []uint16) {
	at := func(y, x int) float64 {
		if y < 0 || y >= size.H || x < 0 || x >= size.W {
			return 0
		}
		return float64(grey[y*size.W+x])
	}
	for i := range codes {
		y, x := i/size.W, i%size.W
		angle := math.Atan((at(y+1, x) - at(y-1, x)) / (at(y, x+1) - at(y, x-1) + 1e-15))
		codes[i] = uint16(min(7, 8*(angle/math.Pi+0.5)))
	}
}
