// Package lomo computes the Local Maximal Occurrence descriptor of Liao, Hu, Zhu
// and Li (CVPR 2015): histograms of colour and texture codes in sliding windows,
// of which each row of windows keeps the largest count per bin.
package lomo

import (
	"math"
	"sync"

	"ranklab/data/internal/describe/raster"
	"ranklab/internal/linalg"
)

// Revision is raised whenever the values change. Earlier ones stay computable.
const Revision = 2

const (
	window      = 10
	step        = window / 2
	scales      = 3
	colourBins  = 8 * 8 * 8
	textureBins = raster.TernaryCodes
)

var textureRadii = [...]int{3, 5}

// logCount holds ln(1 + n) for every count that a window can have.
var logCount = func() (table [window*window + 1]float32) {
	for n := range table {
		table[n] = float32(math.Log1p(float64(n)))
	}
	return table
}()

// Extractor describes pictures of one size. It is safe for concurrent use.
type Extractor struct {
	levels  []raster.Size // the scales that hold a window, finest first
	rows    int           // of windows, over all levels
	scratch sync.Pool
}

type scratch struct {
	retinex corrector
	hsv     [][3]uint8
	grey    []int32
	codes   []uint16
}

// New returns the extractor for a size.
func New(size raster.Size) (*Extractor, error) { return newExtractor(size, newRetinex) }

// NewV1 returns the extractor of revision 1, which differs in its Retinex alone.
func NewV1(size raster.Size) (*Extractor, error) { return newExtractor(size, newRetinexV1) }

func newExtractor(size raster.Size, retinex func(raster.Size) corrector) (*Extractor, error) {
	if err := size.AtLeast(raster.Size{H: window, W: window}); err != nil {
		return nil, err
	}
	e := &Extractor{}
	for s := size; len(e.levels) < scales && min(s.H, s.W) >= window; s.H, s.W = s.H/2, s.W/2 {
		e.levels = append(e.levels, s)
		e.rows += windows(s.H)
	}
	e.scratch.New = func() any {
		n := size.Area()
		return &scratch{retinex(size), make([][3]uint8, n), make([]int32, n), make([]uint16, n)}
	}
	return e, nil
}

func windows(side int) int { return (side-window)/step + 1 }

// Len returns the number of values.
func (e *Extractor) Len() int { return e.rows * (colourBins + len(textureRadii)*textureBins) }

// Extract fills out with the colour block, then a texture block per radius, each
// of unit length. Within a block the bin varies fastest, then the row, then the
// scale.
func (e *Extractor) Extract(pixels []uint8, out []float32) {
	s := e.scratch.Get().(*scratch)
	defer e.scratch.Put(s)
	e.colour(s, s.retinex.correct(pixels), out[:e.rows*colourBins])
	e.texture(s, pixels, out[e.rows*colourBins:])
}

func (e *Extractor) colour(s *scratch, pixels []uint8, block []float32) {
	for i := range s.hsv {
		turn, chroma, top := raster.Hexcone(pixels[4*i], pixels[4*i+1], pixels[4*i+2])
		s.hsv[i] = [3]uint8{
			uint8(8 * turn / max(1, 6*chroma)),
			uint8(min(7, 8*chroma/max(1, top))),
			uint8(min(7, 8*top/255)),
		}
	}
	rest := block
	for _, size := range e.levels {
		for i, p := range s.hsv[:size.Area()] {
			s.codes[i] = uint16(p[0]) + 8*uint16(p[1]) + 64*uint16(p[2])
		}
		rest = maximalOccurrence(s.codes, size, colourBins, rest)
		halve(s.hsv, size, func(a, b, c, d [3]uint8) (mean [3]uint8) {
			for k := range mean {
				mean[k] = (a[k] + b[k] + c[k] + d[k]) / 4
			}
			return mean
		})
	}
	linalg.Normalize(block)
}

func (e *Extractor) texture(s *scratch, pixels []uint8, blocks []float32) {
	for i := range s.grey {
		s.grey[i] = int32(raster.Grey(pixels[4*i], pixels[4*i+1], pixels[4*i+2]))
	}
	length, done := e.rows*textureBins, 0
	for _, size := range e.levels {
		for k, radius := range textureRadii {
			raster.TernaryPatterns(s.grey, size, radius, s.codes)
			maximalOccurrence(s.codes, size, textureBins, blocks[k*length+done:])
		}
		done += windows(size.H) * textureBins
		// The patterns ignore scale, so sums serve as means and stay exact.
		halve(s.grey, size, func(a, b, c, d int32) int32 { return a + b + c + d })
	}
	for k := range textureRadii {
		linalg.Normalize(blocks[k*length : (k+1)*length])
	}
}

// halve merges each 2×2 square in place, dropping an odd last row or column.
func halve[T any](plane []T, size raster.Size, merge func(a, b, c, d T) T) {
	for y := range size.H / 2 {
		for x := range size.W / 2 {
			i := 2*y*size.W + 2*x
			plane[y*(size.W/2)+x] = merge(plane[i], plane[i+1], plane[i+size.W], plane[i+size.W+1])
		}
	}
}

// maximalOccurrence writes ln(1 + the largest count) of each bin for each row of
// windows, and returns the rest of out.
func maximalOccurrence(codes []uint16, size raster.Size, bins int, out []float32) []float32 {
	for top := 0; top+window <= size.H; top += step {
		var largest [colourBins]uint8
		for left := 0; left+window <= size.W; left += step {
			var counts [colourBins]uint8
			for y := top; y < top+window; y++ {
				for _, code := range codes[y*size.W+left:][:window] {
					code %= colourBins // spares the bounds checks
					counts[code]++
					largest[code] = uint8(max(uint32(largest[code]), uint32(counts[code])))
				}
			}
		}
		for bin, count := range largest[:bins] {
			out[bin] = logCount[count]
		}
		out = out[bins:]
	}
	return out
}
