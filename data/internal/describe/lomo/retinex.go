package lomo

import (
	"math"

	"ranklab/data/internal/describe/raster"
)

var surroundSigmas = [...]float64{5, 20}

// corrector evens out the lighting of pictures of one size, one at a time.
type corrector interface {
	// correct returns the corrected pixels, which are valid until the next call, or
	// the given ones if they are uniform.
	correct(pixels []uint8) []uint8
}

const (
	lightOffset = 10    // is added to every level, which keeps dark pixels' ratios tame
	clipped     = 0.025 // the share of values beyond each end of the stretch
)

// retinex follows the outputs of the binary in the authors' package. With
// x = I + 10, each channel's reflectance is m = Σ ln(1 + x/blur(x)) over the
// surrounds. The middle 95% of m is stretched to 0..255, the colour is restored,
// and no pixel is made darker than it was.
type retinex struct {
	size raster.Size
	// These hold three values per pixel, row by row.
	light, surround, reflectance, spare []float32
	line                                []float64 // the filter's
	pixels                              []uint8
}

func newRetinex(size raster.Size) corrector {
	values := func() []float32 { return make([]float32, 3*size.Area()) }
	return &retinex{size, values(), values(), values(), values(),
		make([]float64, 3*(size.H+3)*size.W), make([]uint8, 4*size.Area())}
}

func (r *retinex) correct(pixels []uint8) []uint8 {
	for i := range r.size.Area() {
		for c := range 3 {
			r.light[3*i+c] = float32(pixels[4*i+c]) + lightOffset
		}
	}
	clear(r.reflectance)
	for _, sigma := range surroundSigmas {
		r.blur(newRecursiveGaussian(sigma))
		for i, x := range r.light {
			r.reflectance[i] += fastLog(1 + x/r.surround[i])
		}
	}
	copy(r.spare, r.reflectance)
	beyond := int(clipped * float64(len(r.spare)))
	low, high := nth(r.spare, beyond), nth(r.spare, len(r.spare)-1-beyond)
	if high-low < 1e-5 {
		return pixels
	}
	gain := 255 / (high - low)
	for i := range r.size.Area() {
		x := r.light[3*i:][:3]
		share := 3 / (x[0] + x[1] + x[2])
		for c := range x {
			level := min(max(gain*(r.reflectance[3*i+c]-low)-lightOffset, 0), 255)
			level *= fastLog(1+share*x[c]) * math.Log2E
			// A grey pixel's factor is exactly 1, and rounding must not take 245 to 244.
			r.pixels[4*i+c] = max(pixels[4*i+c], uint8(min(level+1e-4, 255)))
		}
	}
	return r.pixels
}

// blur fills surround with the light, filtered along rows and then columns.
func (r *retinex) blur(g recursiveGaussian) {
	width := 3 * r.size.W
	for y := range r.size.H {
		g.filter(r.light[y*width:][:width], r.surround[y*width:][:width], 3, r.line)
	}
	g.filter(r.surround, r.surround, width, r.line)
}

// recursiveGaussian holds the weights of Young and van Vliet's filter (1995). They
// nearly cancel, so it works in double precision.
type recursiveGaussian struct{ gain, a1, a2, a3 float64 }

func newRecursiveGaussian(sigma float64) (g recursiveGaussian) {
	q := 0.98711*sigma - 0.96330
	b := 1.57825 + 2.44413*q + 1.4281*q*q + 0.422205*q*q*q
	g.a1 = (2.44413*q + 2.85619*q*q + 1.26661*q*q*q) / b
	g.a2 = -(1.4281*q*q + 1.26661*q*q*q) / b
	g.a3 = 0.422205 * q * q * q / b
	g.gain = 1 - g.a1 - g.a2 - g.a3
	return g
}

// filter blurs interleaved signals, whose samples lie stride apart, from x into out,
// which may be x. The line needs room for three more samples of each.
//
// The forward pass starts from the first sample, and the backward pass from the last
// forward value. The latter reads the forward values three samples early. The
// textbook filter does not, but the authors' binary does.
func (g recursiveGaussian) filter(x, out []float32, stride int, line []float64) {
	pad := 3 * stride
	f := line[:len(x)+pad] // sample i's forward value is at i + pad
	for i := range pad {
		f[i] = float64(x[i%stride])
	}
	for i, v := range x {
		f[i+pad] = g.gain*float64(v) + g.a3*f[i] + g.a2*f[i+stride] + g.a1*f[i+2*stride]
	}
	// Sample i's backward value takes the place of the forward value that it reads, at i.
	last := f[len(x)+pad-stride:][:stride]
	copy(f[len(x):], last)
	copy(f[len(x)+stride:], last)
	for i := len(x) - 1; i >= 0; i-- {
		f[i] = g.gain*f[i] + g.a3*f[i+pad] + g.a2*f[i+2*stride] + g.a1*f[i+stride]
		out[i] = float32(f[i])
	}
}

// nth returns the value that sorting would put at place n, and reorders the values.
func nth(values []float32, n int) float32 {
	for len(values) > 1 {
		pivot, i, j := values[len(values)/2], 0, len(values)-1
		for i <= j {
			for values[i] < pivot {
				i++
			}
			for values[j] > pivot {
				j--
			}
			if i <= j {
				values[i], values[j] = values[j], values[i]
				i, j = i+1, j-1
			}
		}
		switch {
		case n <= j:
			values = values[:j+1]
		case n >= i:
			values, n = values[i:], n-i
		default:
			return pivot
		}
	}
	return values[0]
}
