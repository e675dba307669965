package gog

import "ranklab/internal/regions"

// Regions returns the whole picture and its stripes. A stripe is two neighbouring
// strips of every colour space; the last two stripes share one.
func (e *Extractor) Regions() []regions.Region {
	all := []regions.Region{regions.Whole(0, e.Len())}
	for stripe := range regions.Stripes {
		var columns []regions.Range
		first, start := min(2*stripe, strips-2), 0
		for _, width := range e.NormalizedParts() {
			columns = append(columns, regions.Range{From: start + first*width/strips, To: start + (first+2)*width/strips})
			start += width
		}
		all = append(all, regions.Region{Stripe: 1 + stripe, Parts: [][]regions.Range{columns}})
	}
	return all
}
