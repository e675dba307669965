package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"ranklab/data/internal/format/array"
	"ranklab/data/internal/naming"
)

// side is the variables of the whole set, or of one side of its split.
type side struct {
	part       naming.Part
	roles      [naming.Split]located
	axis       array.Axis // of the features
	from, rows int        // its first row in the set, and how many it has
}

// findSides looks up the variables of each side that the mapping gives.
func findSides(ctx context.Context, src *source) (sides []side, err error) {
	if reason := lacking(src); reason != "" {
		return nil, src.ask("%s", reason)
	}
	for part, roles := range src.sides() {
		if *roles == (Roles{}) {
			continue
		}
		s := side{part: naming.Part(part)}
		for role, entry := range roles.entries() {
			if s.roles[role], err = src.find(ctx, *entry); err != nil {
				return nil, err
			}
		}
		if features := &s.roles[naming.Features]; features.Variable != nil {
			if features.file.Table != nil {
				features.Variable = features.file.Table.Vectors(ctx, features.Variable)
			}
			if features.Assumed != "" {
				src.Warn("%v", features.Errorf("%s", features.Assumed))
			}
			if features.Variable, err = features.Stacked(ctx); errors.Is(err, array.ErrRagged) {
				roles.Features += "/1"
				return nil, src.ask("%v", err)
			} else if err != nil {
				return nil, err
			}
			if err := features.CheckMatrix(); err != nil {
				return nil, err
			}
		}
		sides = append(sides, s)
	}
	if sides[0].part == naming.Whole && len(sides) > 1 {
		return nil, errors.New("the mapping has roles both for the whole set and for its sides: keep one or the other")
	}
	dropPartialRoles(src, sides)
	if sides[0].roles[naming.Features].Variable == nil && sides[0].roles[naming.Paths].Variable == nil {
		return nil, errors.New("the mapping must give every side features, or every side paths")
	}
	return sides, nil
}

// samples returns the variable that gives the side its rows, or else a nameless one.
func (s side) samples() *array.Variable {
	return cmp.Or(s.roles[naming.Features].Variable, s.roles[naming.Paths].Variable, &array.Variable{Name: "one side"})
}

// dropPartialRoles forgets a role that only some of the sides have.
func dropPartialRoles(src *source, sides []side) {
	for role, name := range tomlKeys(reflect.TypeFor[Roles](), "") {
		lacks := func(s side) bool { return s.roles[role].Variable == nil }
		// Queries need no tags: only training reads them.
		// A ground truth is joined to each side on its own.
		if role == int(naming.Tags) && !lacks(sides[0]) || role == int(naming.Names) && src.truth != nil || !slices.ContainsFunc(sides, lacks) {
			continue
		}
		tell, without := src.Note, sides[slices.IndexFunc(sides, lacks)]
		if role != int(naming.Names) && role != int(naming.Paths) {
			tell = src.Warn
		}
		for i := range sides {
			if !lacks(sides[i]) {
				tell("%s are not used, since %q has none: give every side its %[1]s", name, without.samples().Name)
				sides[i].roles[role] = located{}
			}
		}
	}
}

// orient decides along which axis each side's samples lie, and counts them. The
// number of labels usually tells. A side where both axes fit follows one where only
// one does.
func orient(src *source, sides []side) error {
	possible := make([][]array.Axis, len(sides))
	var decided []array.Axis
	for i, s := range sides {
		if possible[i] = possibleAxes(src, s); len(possible[i]) == 0 {
			return s.mismatch()
		}
		if len(possible[i]) == 1 {
			decided = possible[i]
		}
	}
	total := 0
	for i := range sides {
		s, features := &sides[i], sides[i].roles[naming.Features]
		switch s.axis = possible[i][0]; {
		case len(possible[i]) == 1:
		case decided != nil:
			s.axis = decided[0]
		case s.witness() == nil || src.featuresOnly || len(features.Shape) != 2:
		case features.Shape[0] == features.Shape[1]:
			src.Samples = "rows"
			return src.ask("%q is square, so its samples could be its rows or its columns", features.Name)
		default: // as with one-hot labels for as many classes as there are features
			s.axis = features.Shape[1] > features.Shape[0]
			src.Note("the samples of %q are taken to lie along its longer side; samples in a dataset.toml says otherwise", features.Name)
		}
		s.from, s.rows = total, s.count(s.axis)
		if total += s.rows; total > array.MaxRows {
			return fmt.Errorf("it has more than %d rows, which is the limit", array.MaxRows)
		}
		if s.axis == array.ByColumns && src.Samples == "" && src.truth == nil {
			src.Note("the samples of %q are its %d columns, to match the labels", features.Name, s.rows)
		}
	}
	const bytesPerRow = 128 // for labels, names and the like
	return array.CheckMemory(int64(total) * bytesPerRow)
}

// witness returns the variable that tells how many samples there are, or nil.
func (s side) witness() *array.Variable {
	return cmp.Or(s.roles[naming.Labels].Variable, s.roles[naming.Names].Variable)
}

func (s side) count(axis array.Axis) int {
	features := s.roles[naming.Features]
	switch {
	case features.Variable == nil:
		return s.roles[naming.Paths].Len()
	case len(features.Shape) == 1 && s.witness() == nil:
		return 1 // a single query
	}
	rows, _ := features.Size(axis)
	return rows
}

// possibleAxes returns the axes along which a side has as many samples as labels.
func possibleAxes(src *source, s side) []array.Axis {
	features := s.roles[naming.Features]
	axes := []array.Axis{array.ByRows, array.ByColumns}
	switch {
	case features.Variable == nil || features.RowsAreSamples || len(features.Shape) < 2 || src.Samples == "rows" || src.own(ownVersion) != nil:
		axes = axes[:1]
	case src.Samples == "columns":
		axes = axes[1:]
	}
	if src.truth != nil && s.witness() == nil {
		return benchmarkAxes(src.truth, s, axes)
	}
	fitting := slices.DeleteFunc(slices.Clone(axes), func(axis array.Axis) bool { return s.witness() != nil && !fits(s.witness(), s.count(axis)) })
	if len(fitting) == 0 && s.part == naming.Query && s.count(axes[0]) == 1 && len(s.witness().Shape) == 2 && s.witness().Shape[0] == 1 {
		return axes[:1] // a single query, with a column for each class
	}
	return fitting
}

// fits reports whether a variable has an entry, row or column for each of n samples.
func fits(v *array.Variable, n int) bool {
	if v.Kind == array.Unreadable {
		return true // and reading it gives the cause
	}
	if v.IsVector() && v.Len() == n {
		return true
	}
	return len(v.Shape) == 2 && (n > 1 || !v.IsVector()) && slices.Contains(v.Shape, n)
}

func (s side) mismatch() error {
	samples := s.samples()
	return fmt.Errorf("%q is %s and %q is %s, so they do not hold the same number of samples: give each sample one entry in both",
		samples.Name, array.ShapeText(samples.Shape), s.witness().Name, array.ShapeText(s.witness().Shape))
}

// axisOf returns the axis along which another matrix of the side has its samples.
func (s side) axisOf(v *array.Variable) (array.Axis, error) {
	for _, axis := range []array.Axis{s.axis, !s.axis} {
		if rows, _ := v.Size(axis); rows == s.rows && len(v.Shape) <= 2 {
			return axis, nil
		}
	}
	return s.axis, s.wrongLength(v)
}

func (s side) wrongLength(v *array.Variable) error {
	return v.Errorf("it is %s, and there are %d samples: give it an entry for each", array.ShapeText(v.Shape), s.rows)
}
