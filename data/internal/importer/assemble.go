package importer

import (
	"context"
	"path/filepath"
	"slices"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/disk"
	"ranklab/data/internal/format/array"
	"ranklab/data/internal/naming"
	"ranklab/data/internal/picture"
	"ranklab/internal/parallel"
)

// assemble fills the set from the variables that the mapping names.
func assemble(ctx context.Context, src *source, d *dataset.Set) error {
	if src.main.Table != nil {
		src.tell(src.main.Table.Notes, src.main.Table.Warnings)
	}
	sides, err := findSides(ctx, src)
	if err != nil {
		return err
	}
	if err := orient(src, sides); err != nil {
		return err
	}
	src.assembled = sides
	// The features take longest, so the rest is read beside them.
	steps := []func() error{
		func() error { return readFeatures(ctx, d, sides) },
		func() error { return readAnnotations(ctx, src, d, sides) },
	}
	if err := parallel.Try(ctx, len(steps), func(i int) error { return steps[i]() }); err != nil || src.featuresOnly {
		return err
	}
	if sides[0].roles[naming.Labels].Variable == nil {
		if err := labelByNeighbours(ctx, src, d, sides); err != nil {
			return err
		}
	}
	if err := readPaths(ctx, d, sides); err != nil {
		return err
	}
	if err := splitBySides(ctx, src, d, sides); err != nil {
		return err
	}
	return readOwnVariables(ctx, src, d)
}

func totalRows(sides []side) int { return sides[len(sides)-1].from + sides[len(sides)-1].rows }

func readFeatures(ctx context.Context, d *dataset.Set, sides []side) (err error) {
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
	if d.X, err = array.NewMatrix(totalRows(sides), width(sides[0])); err != nil {
		return first.Errorf("%w", err)
	}
	if shape := first.Shape; first.Element == array.Uint8 && sides[0].axis == array.ByRows && (len(shape) == 3 || len(shape) == 4 && shape[3] == 3) {
		d.Pictures = picture.InRows(d.X, shape[2], shape[1]) // bytes of rows×height×width, grey or in colour
	}
	return parallel.Try(ctx, len(sides), func(i int) error {
		s := sides[i]
		return s.roles[naming.Features].ReadInto(ctx, d.X.Slice(s.from, s.from+s.rows), s.axis)
	})
}

func readAnnotations(ctx context.Context, src *source, d *dataset.Set, sides []side) (err error) {
	if d.Names, err = readColumn(ctx, sides, naming.Names, false); err == nil && d.Names == nil {
		d.Names, err = readColumn(ctx, sides, naming.Paths, true)
	}
	if err != nil || src.featuresOnly {
		return err
	}
	cameras, err := readColumn(ctx, sides, naming.Cameras, true)
	if err != nil {
		return err
	}
	d.Cameras, d.CameraNames = dataset.InSortedOrder(cameras)
	d.NoteLookalikes("cameras", d.CameraNames)
	if i := slices.IndexFunc(d.CameraNames, dataset.MeansNone); i >= 0 && len(d.CameraNames) > 1 {
		d.Warn("the rows whose camera is %q count as seen by one camera: give each its own, or remove them", d.CameraNames[i])
	}
	groups, err := readColumn(ctx, sides, naming.Groups, false)
	if err != nil {
		return err
	}
	d.Groups = numberGroups(groups)
	if err := readLabels(ctx, src, d, sides); err != nil {
		return err
	}
	return readTags(ctx, src, d, sides)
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

// entries reads a variable that has one text or number for each of the side's rows.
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
func readPaths(ctx context.Context, d *dataset.Set, sides []side) error {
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
		folder := disk.FolderOf(list.file.Path)
		for i, name := range names {
			if paths = append(paths, disk.Within(folder, name)); disk.Exists(paths[len(paths)-1]) {
				continue
			}
			if d.X.Rows > 0 {
				d.Note("the pictures are not used, since %q is missing", name)
				return nil
			}
			return list.Errorf("%s: there is no picture %q; paths are relative to %s", list.Place(i), name, folder+string(filepath.Separator))
		}
	}
	d.Pictures = picture.OnDisk(paths...)
	d.Used(paths...)
	return nil
}
