package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/disk"
	"ranklab/data/internal/format"
	"ranklab/data/internal/format/array"
	"ranklab/data/internal/format/hdf5"
	"ranklab/data/internal/layout"
	"ranklab/data/internal/naming"
	"ranklab/data/internal/picture"
	"ranklab/data/internal/tree"
)

// newProtocol is the split of CUHK03 into 767 and 700 people.
const newProtocol = "767/700"

func isCUHK03Name(name string) bool { return strings.EqualFold(path.Base(name), "cuhk-03.mat") }

func isCUHK03(f *format.File) bool {
	has := func(name string) bool {
		return slices.ContainsFunc(f.Variables, func(v *array.Variable) bool { return v.Name == name && v.Kind == array.Cell })
	}
	return has("testsets") && (has("labeled") || has("detected"))
}

// variant is "labeled" or "detected", as CUHK03 spells them.
func (m *Mapping) variant() string {
	return strings.Replace(cmp.Or(m.CUHK03.Images, "labeled"), "ll", "l", 1)
}

// cuhk03Person names a person as the extracted pictures do.
func cuhk03Person(pair, person int) string { return fmt.Sprintf("%d_%03d", pair, person) }

// readCUHK03 reads the cells of cuhk-03.mat: one for each pair of cameras, with a
// row for each person and five columns for each camera.
func readCUHK03(ctx context.Context, src *source, d *dataset.Set) error {
	variant, err := variableOf(ctx, src, src.main, src.variant())
	if err != nil {
		return err
	}
	pairs, err := cellsOf(variant)
	if err != nil {
		return err
	}
	set := layout.Set{Layout: layout.CUHK03, UsualTest: layout.CUHK03Test}
	set.Note("%s", layout.VariantNote(src.variant()))
	var pictures []*array.Variable
	for pair, people := range pairs {
		cells, err := cellsOf(people)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		rows, slots := people.Size(array.ByRows)
		for k := range cells {
			person, slot := k/slots, k%slots
			cell := cells[slot*rows+person]
			if cell.Len() == 0 {
				continue
			}
			if cell.Kind != array.Numeric || len(cell.Shape) != 3 || cell.Shape[2] != 3 || cell.Len() > picture.MaxPixels {
				return cell.Errorf("it is %s %s, where a picture of height×width×3 is needed", array.ShapeText(cell.Shape), cell.Type)
			}
			class, camera := cuhk03Person(pair+1, person+1), min(2, 1+slot/5)
			set.Pictures = append(set.Pictures, layout.Picture{Path: fmt.Sprintf("%s_%d_%02d.png", class, camera, slot+1), Class: class, Camera: fmt.Sprint(camera)})
			pictures = append(pictures, cell)
		}
	}
	d.Pictures, src.closers = cellPictures(src.main.Path, pictures), nil
	return setLayout(ctx, src, d, set, tree.Tree{})
}

func cellsOf(v *array.Variable) ([]*array.Variable, error) {
	if v.Kind != array.Cell {
		return nil, v.Errorf("it is %s %s, where CUHK03 has a cell array", array.ShapeText(v.Shape), v.Type)
	}
	return v.Children()
}

// chooseCUHK03Split finds the file of the split that the mapping asks for: among
// the set's own files, beside it, or a folder up.
func chooseCUHK03Split(ctx context.Context, src *source, d *dataset.Set, t tree.Tree) error {
	if src.Splits != (SplitMapping{}) || d.Len() == 0 {
		return nil
	}
	here := disk.FolderOf(src.File)
	find := func(name string) string {
		places := []string{filepath.Join(src.folder, name), filepath.Join(here, name), filepath.Join(here, "..", name), filepath.Join(here, "..", "cuhk03_release", name)}
		if i := slices.IndexFunc(t.Data, func(p string) bool { return path.Base(p) == name }); i >= 0 {
			places = slices.Insert(places, 0, filepath.Join(here, t.Data[i]))
		}
		if i := slices.IndexFunc(places, disk.Exists); i >= 0 {
			return places[i]
		}
		return ""
	}
	if src.CUHK03.Split == newProtocol {
		name := "cuhk03_new_protocol_config_" + src.variant() + ".mat"
		if src.Splits.File = find(name); src.Splits.File == "" {
			return fmt.Errorf("the %s split is in %s, from the repository zhunzhong07/person-re-ranking: put that file in %s", newProtocol, name, src.folder)
		}
		return nil
	}
	f := src.main
	if !isCUHK03(f) {
		release := find("cuhk-03.mat")
		var err error
		if release != "" {
			f, err = src.open(ctx, release)
		}
		if release == "" || errors.Is(err, hdf5.ErrNoLibrary) {
			src.Note("test people are drawn at random, since the 20 published splits need cuhk-03.mat and libhdf5")
			return nil
		}
		if err != nil {
			return err
		}
	}
	return src.about(f.Path, importTestSets(ctx, src, d, f))
}

// importTestSets reads CUHK03's lists of (pair, person). All other people train.
func importTestSets(ctx context.Context, src *source, d *dataset.Set, f *format.File) error {
	v, err := variableOf(ctx, src, f, "testsets")
	if err != nil {
		return err
	}
	sets, err := cellsOf(v)
	if err != nil {
		return err
	}
	for _, set := range sets {
		people, err := set.Matrix(ctx, array.ByRows)
		if err != nil {
			return err
		}
		if people.Cols != 2 {
			return set.Errorf("it is %s, where rows of a pair and a person are needed", array.ShapeText(set.Shape))
		}
		tested := make([]bool, len(d.ClassNames))
		for i := range people.Rows {
			name := cuhk03Person(int(people.At(i, 0)), int(people.At(i, 1)))
			class := slices.Index(d.ClassNames, name)
			if class < 0 {
				return set.Errorf("it lists person %s, of whom the set has no picture", name)
			}
			tested[class] = true
		}
		var rows dataset.Division
		for i, class := range d.Labels {
			if tested[class] {
				rows[naming.Test] = append(rows[naming.Test], i)
			}
		}
		d.AddSplit(d.Completed(rows))
		d.TestIdentities = people.Rows
		src.Notes = slices.DeleteFunc(src.Notes, func(note string) bool { return strings.HasPrefix(note, fewPeople) })
	}
	return nil
}

// cellPictures returns the pictures in height×width×3 arrays of the file at path.
func cellPictures(path string, cells []*array.Variable) *picture.Set {
	return picture.NewSet(len(cells), func(i int) (*image.NRGBA, error) {
		rows, err := cells[i].Matrix(context.Background(), array.ByRows)
		if err != nil {
			return nil, disk.InFile(path, err)
		}
		return picture.FromPixels(rows.Data, cells[i].Shape[1], cells[i].Shape[0]), nil
	}, func(i int) ([]byte, error) {
		stored, err := array.Values[uint8](context.Background(), cells[i])
		return fmt.Append(stored, cells[i].Shape), disk.InFile(path, err)
	})
}
