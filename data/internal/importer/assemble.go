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
	identity, ofFeatures := src.identity(sides), dataset.Log{}
	steps := []func() error{
		func() error { return readFeatures(ctx, d, sides, identity, src.options, &ofFeatures) },
		func() error { return readAnnotations(ctx, src, d, sides) },
	}
	err = parallel.Try(ctx, len(steps), func(i int) error { return steps[i]() })
	if src.tell(ofFeatures.Notes, nil); err != nil || src.featuresOnly {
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
