package lomo

import (
	"slices"

	"ranklab/internal/regions"
)

// Regions returns the whole picture and its stripes, each with a colour and a
// texture part. A row of windows belongs to the stripe that holds its middle.
func (e *Extractor) Regions() []regions.Region {
	all := make([]regions.Region, 1+regions.Stripes)
	for stripe := range all {
		all[stripe] = regions.Region{Stripe: stripe, Parts: make([][]regions.Range, 2), Unit: true}
	}
	add := func(stripe, from, to int) {
		parts := all[stripe].Parts
		parts[0] = append(parts[0], regions.Range{From: from * colourBins, To: to * colourBins})
		for k := range textureRadii {
			start := e.rows * (colourBins + k*textureBins)
			parts[1] = append(parts[1], regions.Range{From: start + from*textureBins, To: start + to*textureBins})
		}
	}
	add(0, 0, e.rows)
	row := 0
	for _, size := range e.levels {
		for j := range windows(size.H) {
			add(1+regions.Stripes*(j*step+window/2)/size.H, row, row+1)
			row++
		}
	}
	return slices.DeleteFunc(all, func(r regions.Region) bool { return r.Width() == 0 })
}
