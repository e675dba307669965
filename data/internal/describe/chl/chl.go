// Package chl computes the colour + HOG + LBP descriptor of Lisanti, Masi and
// Del Bimbo (ICDSC 2014).
package chl

import (
	"fmt"
	"math"

	"ranklab/data/internal/describe/raster"
	"ranklab/internal/linalg"
)

// Revision is raised whenever the values change.
const Revision = 1

const (
	band      = 8 // rows; a stripe is two neighbouring bands
	spaceBins = 64
	spaces    = 3 // RGB, hue–saturation, Lab
	margin    = 8 // pixels on every side that the texture parts leave out
)

// Extractor describes pictures of one size. It is safe for concurrent use.
type Extractor struct {
	size, crop raster.Size
	weights    []float32 // a Gaussian that plays down the background's colours
	hog, lbp   grid
}

// New returns the extractor for a size, whose sides must be multiples of 16.
func New(size raster.Size) (*Extractor, error) {
	if err := size.AtLeast(raster.Size{H: 32, W: 32}); err != nil {
		return nil, err
	}
	if size.H%lbpCell != 0 || size.W%lbpCell != 0 {
		return nil, fmt.Errorf("size %v has a side that is not a multiple of %d", size, lbpCell)
	}
	crop := raster.Size{H: size.H - 2*margin, W: size.W - 2*margin}
	e := &Extractor{size, crop, make([]float32, size.Area()), newGrid(crop, hogCell), newGrid(crop, lbpCell)}
	for i := range e.weights {
		u := 4*float64(i%size.W+1)/float64(size.W) - 2
		v := 4*float64(i/size.W+1)/float64(size.H) - 2
		e.weights[i] = float32(math.Exp(-u*u - v*v))
	}
	return e, nil
}

func (e *Extractor) colourLen() int { return (e.size.H/band - 1) * spaces * spaceBins }
func (e *Extractor) hogLen() int    { return (e.hog.rows - 1) * (e.hog.cols - 1) * hogBlock }

// Len returns the number of values.
func (e *Extractor) Len() int { return e.colourLen() + e.hogLen() + e.lbp.rows*e.lbp.cols*lbpBins }

// Extract fills out with the square roots of the colour, HOG and LBP parts.
func (e *Extractor) Extract(pixels []uint8, out []float32) {
	e.colour(pixels, out[:e.colourLen()])
	e.gradients(pixels, out[e.colourLen():][:e.hogLen()])
	e.patterns(pixels, out[e.colourLen()+e.hogLen():])
	takeRoots(out)
}

func takeRoots(values []float32) {
	for i, v := range values {
		values[i] = float32(math.Sqrt(float64(v)))
	}
}

// colour writes three unit-length histograms for each stripe.
func (e *Extractor) colour(pixels []uint8, out []float32) {
	lab := raster.LabTables()
	var previous [spaces * spaceBins]float32
	for k := range e.size.H / band {
		var counts [spaces * spaceBins]float32
		for i := k * band * e.size.W; i < (k+1)*band*e.size.W; i++ {
			r, g, b, weight := pixels[4*i], pixels[4*i+1], pixels[4*i+2], e.weights[i]
			counts[r/64+4*(g/64)+16*(b/64)] += weight
			turn, chroma, top := raster.Hexcone(r, g, b)
			counts[spaceBins+800*turn/max(1, 606*chroma)+8*(800*chroma/max(1, 101*top))] += weight
			lightness, greenRed, blueYellow := lab.Convert(r, g, b)
			counts[2*spaceBins+int(lightness*(4.0/101))+4*opponentBin(greenRed)+16*opponentBin(blueYellow)] += weight
		}
		if k > 0 {
			stripe := out[(k-1)*len(counts):][:len(counts)]
			for bin := range stripe {
				stripe[bin] = previous[bin] + counts[bin]
			}
			for space := range spaces {
				linalg.Normalize(stripe[space*spaceBins:][:spaceBins])
			}
		}
		previous = counts
	}
}

// opponentBin counts the cuts −55, 0 and 55 that lie below v, by sign bits.
func opponentBin(v float32) int {
	return int(math.Float32bits(-55-v)>>31 + math.Float32bits(0-v)>>31 + math.Float32bits(55-v)>>31)
}
