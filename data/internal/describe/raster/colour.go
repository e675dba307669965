package raster

import (
	"math"
	"sync"
)

// Grey returns round(0.2989R + 0.5870G + 0.1140B).
func Grey(r, g, b uint8) uint8 {
	return uint8((2989*int(r) + 5870*int(g) + 1140*int(b) + 5000) / 10000)
}

// Hexcone returns HSV as exact integers: the hue is turn/(6·chroma), or 0 without
// chroma; the saturation is chroma/top, or 0 for black; the value is top/255.
func Hexcone(r, g, b uint8) (turn, chroma, top uint32) {
	red, green, blue := uint32(r), uint32(g), uint32(b)
	top = max(red, green, blue)
	chroma = top - min(red, green, blue)
	switch {
	case top == red && green >= blue:
		turn = green - blue
	case top == red:
		turn = 6*chroma + green - blue
	case top == green:
		turn = 2*chroma + blue - red
	default:
		turn = 4*chroma + red - green
	}
	return turn, chroma, top
}

const cubeRootSteps = 2048

// Lab converts sRGB to CIE L*a*b* under D65, by tables.
type Lab struct {
	linear   [256]float32
	cubeRoot [cubeRootSteps + 2]float32
}

// LabTables returns the converter.
var LabTables = sync.OnceValue(func() *Lab {
	var l Lab
	for i := range l.linear {
		v := float64(i) / 255
		l.linear[i] = float32(v / 12.92)
		if v > 0.04045 {
			l.linear[i] = float32(math.Pow((v+0.055)/1.055, 2.4))
		}
	}
	for i := range l.cubeRoot {
		t := float64(i) / cubeRootSteps
		l.cubeRoot[i] = float32(t*841/108 + 4.0/29)
		if t > 216.0/24389 {
			l.cubeRoot[i] = float32(math.Cbrt(t))
		}
	}
	return &l
})

// Convert returns L in [0, 100], a and b. Greys have a = b = 0 exactly.
func (l *Lab) Convert(r, g, b uint8) (lightness, greenRed, blueYellow float32) {
	return l.FromLinear(l.linear[r], l.linear[g], l.linear[b])
}

// FromLinear is Convert for intensities in [0, 1] that carry no gamma.
func (l *Lab) FromLinear(red, green, blue float32) (lightness, greenRed, blueYellow float32) {
	// The rows of the sRGB matrix, over the white point, each sum to 1.
	red, blue = red-green, blue-green
	x := l.compress(green + 0.433950*red + 0.189840*blue)
	y := l.compress(green + 0.212673*red + 0.072175*blue)
	z := l.compress(green + 0.017757*red + 0.872776*blue)
	return max(0, 116*y-16), 500 * (x - y), 200 * (y - z)
}

func (l *Lab) compress(t float32) float32 {
	t *= cubeRootSteps
	i := int(t)
	return l.cubeRoot[i] + (t-float32(i))*(l.cubeRoot[i+1]-l.cubeRoot[i])
}
