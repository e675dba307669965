// Package gog computes the Gaussian of Gaussians descriptor of Matsukawa, Okabe,
// Suzuki and Sato (CVPR 2016). Each small patch is summed up by a Gaussian of its
// pixels' features, and each strip by a Gaussian of its patches' Gaussians.
package gog

import (
	"fmt"
	"math"
	"sync"

	"ranklab/data/internal/describe/raster"
	"ranklab/internal/linalg"
)

// Revision is raised whenever the values change.
const Revision = 1

const (
	patchReach  = 2 // patches are 5×5
	patchStride = 2
	strips      = 7 // each a quarter of the height, overlapping by half
	ridge       = 0.001
	leastTrace  = 0.01 // of a patch's covariance, as far as its ridge goes
)

// triangle returns the number of entries on and above an n×n matrix's diagonal.
func triangle(n int) int { return n * (n + 1) / 2 }

// Extractor describes pictures of one size. It is safe for concurrent use.
type Extractor struct {
	size    raster.Size
	weights []float64 // of a strip's patches, by column; they sum to 1 over the strip
	scratch sync.Pool
}

type scratch struct {
	features []pixelFeatures
	moments  []float64 // per column of pixels: the triangle of Σ[f, 1][f, 1]ᵀ
	patches  []float64
	centred  []float64
	strip    []float64
	gaussian *gaussian
}

// New returns the extractor for a size, whose height must be a multiple of 16 and
// whose width must be even.
func New(size raster.Size) (*Extractor, error) {
	if size.H%16 != 0 || size.W%2 != 0 {
		return nil, fmt.Errorf("size %v needs a height that is a multiple of 16 and an even width", size)
	}
	e := &Extractor{size: size, weights: make([]float64, size.W/patchStride)}
	total := 0.0
	for x := range e.weights {
		u := 4*float64(x+1)/float64(len(e.weights)) - 2
		e.weights[x] = math.Exp(-u * u / 2)
		total += e.weights[x]
	}
	linalg.Scale(1/(total*float64(size.H/patchStride/4)), e.weights)
	e.scratch.New = func() any {
		widest, patches := triangle(mostFeatures+1), size.Area()/(patchStride*patchStride)
		return &scratch{
			features: make([]pixelFeatures, size.Area()),
			moments:  make([]float64, size.W*widest),
			patches:  make([]float64, patches*widest),
			centred:  make([]float64, patches/4*widest),
			strip:    make([]float64, triangle(widest+1)),
			gaussian: newGaussian(widest),
		}
	}
	return e, nil
}

// NormalizedParts returns the number of values per colour space. Each part is
// meant to be centred by a training set and scaled to unit length.
func (e *Extractor) NormalizedParts() (widths []int) {
	for _, space := range colourSpaces {
		widths = append(widths, strips*triangle(triangle(space.features+1)+1))
	}
	return widths
}

// Len returns the number of values.
func (e *Extractor) Len() (n int) {
	for _, width := range e.NormalizedParts() {
		n += width
	}
	return n
}

// Extract fills out with each colour space's strips, from the top.
func (e *Extractor) Extract(pixels []uint8, out []float32) {
	s := e.scratch.Get().(*scratch)
	defer e.scratch.Put(s)
	shapeFeatures(pixels, e.size, s.features)
	for _, space := range colourSpaces {
		for i := range s.features {
			*(*[3]float64)(s.features[i][colourAt:]) = space.convert(pixels[4*i], pixels[4*i+1], pixels[4*i+2])
			s.features[i][space.features] = 1
		}
		patches := e.embedPatches(s, space.features)
		for k := range strips {
			for i, v := range e.embedStrip(s, patches.Slice(k*patches.Rows/8, (k+2)*patches.Rows/8)) {
				out[i] = float32(v)
			}
			out = out[triangle(patches.Cols+1):]
		}
	}
}

// embedPatches returns a row per patch of the first p pixel features.
func (e *Extractor) embedPatches(s *scratch, p int) linalg.Matrix64 {
	width, across := triangle(p+1), len(e.weights)
	patches := linalg.Matrix64{Rows: e.size.H / patchStride * across, Cols: width, Data: s.patches}
	for y := 0; y < e.size.H; y += patchStride {
		clear(s.moments)
		for row := max(y-patchReach, 0); row <= min(y+patchReach, e.size.H-1); row++ {
			for x := range e.size.W {
				addMoments(s.features[row*e.size.W+x][:p+1], s.moments[x*width:])
			}
		}
		for x := 0; x < e.size.W; x += patchStride {
			patch := patches.Row(y/patchStride*across + x/patchStride)
			clear(patch)
			for col := max(x-patchReach, 0); col <= min(x+patchReach, e.size.W-1); col++ {
				linalg.Axpy(1, s.moments[col*width:][:width], patch)
			}
			s.gaussian.fromMoments(p, patch)
			s.gaussian.embed(leastTrace, patch)
		}
	}
	return patches
}

// addMoments adds the lower triangle of f·fᵀ, row by row.
func addMoments(f, moments []float64) {
	for i, a := range f {
		row := moments[:i+1]
		for j, b := range f[:i+1] {
			row[j] += a * b
		}
		moments = moments[i+1:]
	}
}

// embedStrip weights the patches towards the middle, where the person is.
func (e *Extractor) embedStrip(s *scratch, patches linalg.Matrix64) []float64 {
	mean, covariance := s.gaussian.reset(patches.Cols)
	for i := range patches.Rows {
		linalg.Axpy(e.weights[i%len(e.weights)], patches.Row(i), mean)
	}
	centred := linalg.Matrix64{Rows: patches.Rows, Cols: patches.Cols, Data: s.centred[:len(patches.Data)]}
	copy(centred.Data, patches.Data)
	for i := range centred.Rows {
		root := math.Sqrt(e.weights[i%len(e.weights)])
		linalg.Axpby(-root, mean, root, centred.Row(i))
	}
	linalg.Gemm(linalg.Transposed, linalg.Plain, 1, centred, centred, 0, covariance)
	strip := s.strip[:triangle(patches.Cols+1)]
	s.gaussian.embed(0, strip)
	return strip
}
