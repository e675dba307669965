package importer

import (
	"context"
	"fmt"
	"strings"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/disk"
	"ranklab/data/internal/featurecache"
	"ranklab/data/internal/format/array"
	"ranklab/data/internal/naming"
	"ranklab/data/internal/picture"
	"ranklab/internal/linalg"
	"ranklab/internal/mapped"
	"ranklab/internal/parallel"
	"ranklab/internal/version"
)

// readFeatures gives the set its X, which is mapped if it is large and the options allow it.
func readFeatures(ctx context.Context, d *dataset.Set, sides []side, identity string, o dataset.Options, log *dataset.Log) (err error) {
	first := sides[0].roles[naming.Features]
	if first.Variable == nil {
		return nil
	}
	width := func(s side) int { return s.roles[naming.Features].Len() / max(1, s.rows) }
	for _, s := range sides {
		if features := s.roles[naming.Features]; width(s) == 0 {
			return features.Errorf("it is empty")
		} else if width(s) != width(sides[0]) {
			return features.Errorf("its samples have %d values, and those of %q have %d", width(s), first.Name, width(sides[0]))
		}
	}
	if err := array.CheckShape([]int{totalRows(sides), width(sides[0])}); err != nil {
		return first.Errorf("%w", err)
	}
	if o.Mapped && len(sides) == 1 && 4*int64(first.Len()) >= mapped.Least {
		if d.X, err = first.InPlace(sides[0].axis); err != nil || d.X.Rows > 0 {
			return err
		}
	}
	d.X, err = featurecache.Matrix{
		Kind: featurecache.Converted, Identity: identity, Rows: totalRows(sides), Cols: width(sides[0]),
		Fill: func(x linalg.Matrix) error {
			return parallel.Try(ctx, len(sides), func(i int) error {
				s := sides[i]
				return s.roles[naming.Features].ReadInto(ctx, x.Slice(s.from, s.from+s.rows), s.axis)
			})
		},
		Room: func(bytes int64) error {
			if err := array.CheckMemory(bytes); err != nil {
				return first.Errorf("%w", err)
			}
			return nil
		},
	}.Make(ctx, o, log)
	if shape := first.Shape; first.Element == array.Uint8 && sides[0].axis == array.ByRows && (len(shape) == 3 || len(shape) == 4 && shape[3] == 3) {
		d.Pictures = picture.InRows(d.X, shape[2], shape[1]) // bytes of rows×height×width, grey or in colour
	}
	return err
}

// identity spells all that the features depend on: the program, the mapping, the
// variables, and the state of every file that has been opened.
func (src *source) identity(sides []side) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s %q %q", version.Number, src.Ignore, src.Decimal)
	for _, s := range sides {
		if v := s.roles[naming.Features]; v.Variable != nil {
			fmt.Fprintf(&text, " %q %q %v %v", v.file.Path, v.Name, v.Shape, s.axis)
		}
	}
	for _, reference := range src.references() {
		fmt.Fprintf(&text, " %q", *reference)
	}
	return text.String() + disk.States(src.Files)
}
