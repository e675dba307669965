// Package pixels describes a picture by its grey values alone.
package pixels

import "ranklab/data/internal/describe/raster"

// Revision is raised whenever the values change.
const Revision = 1

// Extractor describes pictures of one size.
type Extractor struct{ size raster.Size }

// New returns the extractor for a size. Every size will do.
func New(size raster.Size) (Extractor, error) { return Extractor{size}, nil }

// Len returns the number of values.
func (e Extractor) Len() int { return e.size.Area() }

// Extract fills out with grey values from 0 to 1, row by row.
func (Extractor) Extract(pixels []uint8, out []float32) {
	for i := range out {
		out[i] = float32(raster.Grey(pixels[4*i], pixels[4*i+1], pixels[4*i+2])) / 255
	}
}
