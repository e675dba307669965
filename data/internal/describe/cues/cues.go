// Package cues computes the features on which SCSP was published (Chen, Yuan, Chen
// and Zheng, CVPR 2016): six histograms of colour and texture in each of many small
// windows, joined in twos as four cues.
package cues

import (
	"math"

	"ranklab/data/internal/describe/raster"
	"ranklab/internal/linalg"
	"ranklab/internal/regions"
)

// Revision is raised whenever the values change.
const Revision = 1

// Windows overlap by half in each direction.
const windowHeight, windowWidth = 8, 16

// The kinds of histogram, in the order of their columns.
const (
	jointHSV = iota
	separateHSV
	jointLab
	separateLab
	patterns
	orientation
	kinds
)

var (
	bins = [kinds]int{jointHSV: 512, separateHSV: 48, jointLab: 512, separateLab: 48, patterns: 2 * raster.TernaryCodes, orientation: 8}
	cues = [][2]int{{separateHSV, patterns}, {jointHSV, orientation}, {jointLab, patterns}, {separateLab, orientation}}
)

// logCount holds ln(1 + n) for every count that a window can have.
var logCount = func() (table [windowHeight*windowWidth + 1]float32) {
	for n := range table {
		table[n] = float32(math.Log1p(float64(n)))
	}
	return table
}()

// Extractor describes pictures of one size. It is safe for concurrent use.
type Extractor struct {
	size       raster.Size
	rows, cols int            // of windows
	starts     [kinds + 1]int // each kind's first column
}

// New returns the extractor for a size.
func New(size raster.Size) (*Extractor, error) {
	if err := size.AtLeast(raster.Size{H: windowHeight, W: windowWidth}); err != nil {
		return nil, err
	}
	e := &Extractor{size: size, rows: 2*size.H/windowHeight - 1, cols: 2*size.W/windowWidth - 1}
	for kind, n := range bins {
		e.starts[kind+1] = e.starts[kind] + n*e.rows*e.cols
	}
	return e, nil
}

// Len returns the number of values.
func (e *Extractor) Len() int { return e.starts[kinds] }

// Extract fills out with a block per kind of histogram, each of unit length. Within
// a block the bin varies fastest, then the window from the left, then from the top.
func (e *Extractor) Extract(pixels []uint8, out []float32) {
	for kind, planes := range pixelCodes(pixels, e.size) {
		block, counts := out[e.starts[kind]:e.starts[kind+1]], make([]uint8, bins[kind])
		for window := range e.rows * e.cols {
			clear(counts)
			corner := window/e.cols*(windowHeight/2)*e.size.W + window%e.cols*(windowWidth/2)
			for _, plane := range planes {
				for y := range windowHeight {
					for _, code := range plane[corner+y*e.size.W:][:windowWidth] {
						counts[code]++
					}
				}
			}
			for bin, count := range counts {
				block[window*len(counts)+bin] = logCount[count]
			}
		}
		linalg.Normalize(block)
	}
}

// Regions returns, for each cue, the whole picture and four stripes that overlap. Of
// 31 rows of windows, the stripes take 0–8, 8–16, 16–24 and 22–30.
func (e *Extractor) Regions() (all []regions.Region) {
	height := min(e.rows, e.rows/regions.Stripes+2)
	for _, cue := range cues {
		for stripe := range regions.Stripes + 1 {
			top, bottom := 0, e.rows
			if stripe > 0 {
				top = min((stripe-1)*(height-1), e.rows-height)
				bottom = top + height
			}
			region := regions.Region{Stripe: stripe, Unit: true}
			for _, kind := range cue {
				row := e.cols * bins[kind]
				region.Parts = append(region.Parts, []regions.Range{{From: e.starts[kind] + top*row, To: e.starts[kind] + bottom*row}})
			}
			all = append(all, region)
		}
	}
	return all
}
