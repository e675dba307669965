package data

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"

	"ranklab/data/internal/format/array"
	"ranklab/data/internal/naming"
	"ranklab/internal/parallel"
)

// side is the variables of the whole set, or of one side of its split.
type side struct {
	part       naming.Part
	roles      [naming.Split]located
	axis       array.Axis // of the features
	from, rows int
}

// assemble reads the variables that the mapping names.
func (r *reading) assemble(ctx context.Context) error {
	if r.main.table != nil {
		r.Notes = append(r.Notes, r.main.table.Notes...)
	}
	sides, err := r.findSides(ctx)
	if err != nil {
		return err
	}
	if err := r.orient(sides); err != nil {
		return err
	}
	// The features take longest, so the rest is read beside them.
	steps := []func(context.Context, []side) error{r.readFeatures, r.readAnnotations}
	if err := parallel.Try(ctx, len(steps), func(i int) error { return steps[i](ctx, sides) }); err != nil || r.unlabelled {
		return err
	}
	if err := r.readPaths(ctx, sides); err != nil {
		return err
	}
	if err := r.splitBySides(ctx, sides); err != nil {
		return err
	}
	return r.readOwnVariables(ctx)
}

func (r *reading) findSides(ctx context.Context) (sides []side, err error) {
	if lacking := r.lacking(); lacking != "" {
		return nil, r.ask("%s", lacking)
	}
	for part, roles := range r.mapping.sides() {
		if *roles == (Roles{}) {
			continue
		}
		s := side{part: naming.Part(part)}
		for role, entry := range roles.entries() {
			if s.roles[role], err = r.find(ctx, *entry); err != nil {
				return nil, err
			}
		}
		if features := &s.roles[naming.Features]; features.Variable != nil {
			if features.Variable, err = features.Stacked(ctx); errors.Is(err, array.ErrRagged) {
				roles.Features += "/1"
				return nil, r.ask("%v", err)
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
	r.dropPartialRoles(sides)
	if sides[0].roles[naming.Features].Variable == nil && sides[0].roles[naming.Paths].Variable == nil {
		return nil, errors.New("the mapping must give every side features, or every side paths")
	}
	return sides, nil
}

func (r *reading) dropPartialRoles(sides []side) {
	for role, name := range tomlKeys(reflect.TypeFor[Roles](), "") {
		lacks := func(s side) bool { return s.roles[role].Variable == nil }
		// Queries need no tags: only training reads them.
		if role == int(naming.Tags) && !lacks(sides[0]) || !slices.ContainsFunc(sides, lacks) {
			continue
		}
		for i := range sides {
			if !lacks(sides[i]) {
				r.note("%s are not used, since not every side of the split has them", name)
				sides[i].roles[role] = located{}
			}
		}
	}
}

// orient decides along which axis each side's samples lie, and counts them.
func (r *reading) orient(sides []side) error {
	possible := make([][]array.Axis, len(sides))
	var decided []array.Axis
	for i, s := range sides {
		if possible[i] = r.possibleAxes(s); len(possible[i]) == 0 {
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
		case s.witness() == nil || r.unlabelled || len(features.Shape) != 2:
		case features.Shape[0] == features.Shape[1]:
			r.mapping.Samples = "rows"
			return r.ask("%q is square, so its samples could be its rows or its columns", features.Name)
		default: // as with one-hot labels for as many classes as there are features
			s.axis = features.Shape[1] > features.Shape[0]
			r.note("the samples of %q are taken to lie along its longer side; samples in a dataset.toml says otherwise", features.Name)
		}
		s.from, s.rows = total, s.count(s.axis)
		if total += s.rows; total > array.MaxRows {
			return fmt.Errorf("it has more than %d rows, which is the limit", array.MaxRows)
		}
		if s.axis == array.ByColumns && r.mapping.Samples == "" {
			r.note("the samples of %q are its %d columns, to match the labels", features.Name, s.rows)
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

func (r *reading) possibleAxes(s side) []array.Axis {
	features := s.roles[naming.Features]
	axes := []array.Axis{array.ByRows, array.ByColumns}
	switch {
	case features.Variable == nil || features.RowsAreSamples || len(features.Shape) < 2 || r.mapping.Samples == "rows" || r.own(ownVersion) != nil:
		axes = axes[:1]
	case r.mapping.Samples == "columns":
		axes = axes[1:]
	}
	return slices.DeleteFunc(axes, func(axis array.Axis) bool { return s.witness() != nil && !fits(s.witness(), s.count(axis)) })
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
	samples := cmp.Or(s.roles[naming.Features].Variable, s.roles[naming.Paths].Variable)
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

func totalRows(sides []side) int { return sides[len(sides)-1].from + sides[len(sides)-1].rows }

func (r *reading) readFeatures(ctx context.Context, sides []side) (err error) {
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
	if r.X, err = array.NewMatrix(totalRows(sides), width(sides[0])); err != nil {
		return first.Errorf("%w", err)
	}
	if shape := first.Shape; first.Element == array.Uint8 && sides[0].axis == array.ByRows && (len(shape) == 3 || len(shape) == 4 && shape[3] == 3) {
		r.Pictures = pixelPictures{shape[2], shape[1], r.X}
	}
	return parallel.Try(ctx, len(sides), func(i int) error {
		s := sides[i]
		return s.roles[naming.Features].ReadInto(ctx, r.X.Slice(s.from, s.from+s.rows), s.axis)
	})
}

func (r *reading) readAnnotations(ctx context.Context, sides []side) (err error) {
	if r.Names, err = readColumn(ctx, sides, naming.Names, false); err == nil && r.Names == nil {
		r.Names, err = readColumn(ctx, sides, naming.Paths, true)
	}
	if err != nil || r.unlabelled {
		return err
	}
	cameras, err := readColumn(ctx, sides, naming.Cameras, true)
	if err != nil {
		return err
	}
	r.Cameras, r.CameraNames = inSortedOrder(cameras)
	r.noteLookalikes("cameras", r.CameraNames)
	groups, err := readColumn(ctx, sides, naming.Groups, false)
	if err != nil {
		return err
	}
	r.Groups = numberGroups(groups)
	if err := r.readLabels(ctx, sides); err != nil {
		return err
	}
	return r.readTags(ctx, sides)
}

// readColumn reads a role's entry for every row, or returns nil if it is not mapped.
func readColumn(ctx context.Context, sides []side, role naming.Role, required bool) (all []string, err error) {
	for _, s := range sides {
		v := s.roles[role].Variable
		if v == nil {
			return nil, nil
		}
		texts, err := s.entries(ctx, v, required)
		if err != nil {
			return nil, err
		}
		all = append(all, texts...)
	}
	return all, nil
}

func (s side) entries(ctx context.Context, v *array.Variable, required bool) ([]string, error) {
	if v.Kind != array.Unreadable && (v.Len() != s.rows || !v.IsVector()) {
		return nil, s.wrongLength(v)
	}
	texts, err := v.Strings(ctx)
	if blank := slices.IndexFunc(texts, isBlank); required && blank >= 0 {
		return nil, v.Errorf("%s has no value: fill it in, or remove the row", v.Place(blank))
	}
	return texts, err
}

func isBlank(text string) bool { return text == "" || text == "NaN" || text == "nan" }

// readPaths attaches the pictures of an image list.
func (r *reading) readPaths(ctx context.Context, sides []side) error {
	var paths []string
	for _, s := range sides {
		list := s.roles[naming.Paths]
		if list.Variable == nil {
			return nil
		}
		names, err := s.entries(ctx, list.Variable, true)
		if err != nil {
			return err
		}
		folder := folderOf(list.file.path)
		for i, name := range names {
			if paths = append(paths, within(folder, name)); exists(paths[len(paths)-1]) {
				continue
			}
			if r.X.Rows > 0 {
				r.note("the pictures are not used, since %q is missing", name)
				return nil
			}
			return list.Errorf("%s: there is no picture %q; paths are relative to %s", list.Place(i), name, folder+string(filepath.Separator))
		}
	}
	r.Pictures = pictureFiles(paths, openOnDisk, "")
	return nil
}
