// Package regions says which feature columns belong to which descriptor, and
// which of those describe a horizontal stripe of the picture. Descriptors declare
// it, and the methods that compare pictures part by part read it.
package regions

import "ranklab/internal/linalg"

// Stripes is how many horizontal stripes a descriptor divides a picture into.
const Stripes = 4

// Descriptor is one descriptor's share of the feature columns.
type Descriptor struct {
	Name     string
	From, To int
	// Regions lists the whole picture and its stripes, once for each cue that the
	// descriptor has. It is empty if nothing is known of the columns' order.
	Regions []Region
}

// Range is the columns [From, To).
type Range struct{ From, To int }

// Region is the columns that describe the whole picture, or one stripe of it.
// Regions may overlap. Models store them, so the fields keep their names.
type Region struct {
	Stripe int // from 1 at the top; 0 is the whole picture
	// Parts lists the columns of each kind of feature, such as colour and texture.
	Parts [][]Range
	// Unit asks for each part to be scaled to unit length.
	Unit bool
}

// Whole returns the region that is all of columns [from, to).
func Whole(from, to int) Region { return Region{Parts: [][]Range{{{from, to}}}} }

// OrWhole returns the descriptors, or one that covers every column if there are none.
func OrWhole(descriptors []Descriptor, columns int) []Descriptor {
	if len(descriptors) == 0 {
		return []Descriptor{{To: columns}}
	}
	return descriptors
}

// All lists the regions of every descriptor. One that declares none is a single region.
func All(descriptors []Descriptor, columns int) (all []Region) {
	for _, d := range OrWhole(descriptors, columns) {
		if len(d.Regions) == 0 {
			all = append(all, Whole(d.From, d.To))
		}
		all = append(all, d.Regions...)
	}
	return all
}

// Shifted returns the region with its columns counted from offset.
func (r Region) Shifted(offset int) Region {
	parts := make([][]Range, len(r.Parts))
	for i, part := range r.Parts {
		for _, columns := range part {
			parts[i] = append(parts[i], Range{columns.From + offset, columns.To + offset})
		}
	}
	r.Parts = parts
	return r
}

// Width returns the number of columns.
func (r Region) Width() (width int) {
	for _, part := range r.Parts {
		for _, columns := range part {
			width += columns.To - columns.From
		}
	}
	return width
}

// Of returns a copy of the region's columns of x, part after part.
func (r Region) Of(x linalg.Matrix) linalg.Matrix {
	out := linalg.New[float32](x.Rows, r.Width())
	linalg.EachRow(out, func(i int, row []float32) { r.Copy(row, x.Row(i)) })
	return out
}

// Copy is Of for one row.
func (r Region) Copy(dst, row []float32) {
	for _, part := range r.Parts {
		width := 0
		for _, columns := range part {
			width += copy(dst[width:], row[columns.From:columns.To])
		}
		if r.Unit {
			linalg.Normalize(dst[:width])
		}
		dst = dst[width:]
	}
}
