package data

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"ranklab/data/internal/format/array"
	"ranklab/data/internal/format/hdf5"
	"ranklab/data/internal/layout"
	"ranklab/data/internal/naming"
	"ranklab/data/internal/picture"
)

// newProtocol is the split of CUHK03 into 767 and 700 people.
const newProtocol = "767/700"

func isCUHK03Name(name string) bool { return strings.EqualFold(path.Base(name), "cuhk-03.mat") }

func isCUHK03(f *file) bool {
	has := func(name string) bool {
		return slices.ContainsFunc(f.variables, func(v *array.Variable) bool { return v.Name == name && v.Kind == array.Cell })
	}
	return has("testsets") && (has("labeled") || has("detected"))
}

// variant is "labeled" or "detected", as CUHK03 spells them.
func (r *reading) variant() string {
	return strings.Replace(cmp.Or(r.mapping.CUHK03.Images, "labeled"), "ll", "l", 1)
}

// cuhk03Person names a person as the extracted pictures do.
func cuhk03Person(pair, person int) string { return fmt.Sprintf("%d_%03d", pair, person) }

// readCUHK03 reads the cells of cuhk-03.mat: one for each pair of cameras, with a
// row for each person and five columns for each camera.
func (r *reading) readCUHK03(ctx context.Context) error {
	variant, err := r.variableOf(r.main, r.variant())
	if err != nil {
		return err
	}
	pairs, err := cellsOf(variant)
	if err != nil {
		return err
	}
	set := layout.Set{Layout: layout.CUHK03, Notes: []string{layout.VariantNote(r.variant())}}
	pictures := &cellPictures{path: r.main.path}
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
			pictures.cells = append(pictures.cells, cell)
		}
	}
	pictures.digests = make([]atomic.Pointer[[32]byte], len(pictures.cells))
	r.Pictures, r.stayOpen = pictures, true
	return r.setLayout(ctx, set, tree{})
}

func cellsOf(v *array.Variable) ([]*array.Variable, error) {
	if v.Kind != array.Cell {
		return nil, v.Errorf("it is %s %s, where CUHK03 has a cell array", array.ShapeText(v.Shape), v.Type)
	}
	return v.Children()
}

// chooseCUHK03Split finds the file of the split that the mapping asks for: among
// the set's own files, beside it, or a folder up.
func (r *reading) chooseCUHK03Split(ctx context.Context, t tree) error {
	if r.mapping.Splits != (SplitMapping{}) || r.Len() == 0 {
		return nil
	}
	here := folderOf(r.mapping.File)
	find := func(name string) string {
		places := []string{filepath.Join(r.folder, name), filepath.Join(here, name), filepath.Join(here, "..", name), filepath.Join(here, "..", "cuhk03_release", name)}
		if i := slices.IndexFunc(t.data, func(p string) bool { return path.Base(p) == name }); i >= 0 {
			places = slices.Insert(places, 0, filepath.Join(here, t.data[i]))
		}
		if i := slices.IndexFunc(places, exists); i >= 0 {
			return places[i]
		}
		return ""
	}
	if r.mapping.CUHK03.Split == newProtocol {
		name := "cuhk03_new_protocol_config_" + r.variant() + ".mat"
		if r.mapping.Splits.File = find(name); r.mapping.Splits.File == "" {
			return fmt.Errorf("the %s split is in %s, from the repository zhunzhong07/person-re-ranking: put that file in %s", newProtocol, name, r.folder)
		}
		return nil
	}
	f := r.main
	if !isCUHK03(f) {
		release := find("cuhk-03.mat")
		var err error
		if release != "" {
			f, err = r.open(ctx, release)
		}
		if release == "" || errors.Is(err, hdf5.ErrNoLibrary) {
			r.note("test people are drawn at random, since the 20 published splits need cuhk-03.mat and libhdf5")
			return nil
		}
		if err != nil {
			return err
		}
	}
	return r.about(f.path, r.importTestSets(ctx, f))
}

// importTestSets reads CUHK03's lists of (pair, person). All other people train.
func (r *reading) importTestSets(ctx context.Context, f *file) error {
	v, err := r.variableOf(f, "testsets")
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
		tested := make([]bool, len(r.ClassNames))
		for i := range people.Rows {
			name := cuhk03Person(int(people.At(i, 0)), int(people.At(i, 1)))
			class := slices.Index(r.ClassNames, name)
			if class < 0 {
				return set.Errorf("it lists person %s, of whom the set has no picture", name)
			}
			tested[class] = true
		}
		var rows division
		for i, class := range r.Labels {
			if tested[class] {
				rows[naming.Test] = append(rows[naming.Test], i)
			}
		}
		r.addSplit(r.completed(rows))
		r.TestIdentities = people.Rows
		r.Notes = slices.DeleteFunc(r.Notes, func(note string) bool { return strings.HasPrefix(note, fewPeople) })
	}
	return nil
}

// cellPictures are height×width×3 arrays, which are read when they are asked for.
type cellPictures struct {
	path    string
	cells   []*array.Variable
	digests []atomic.Pointer[[32]byte]
}

func (p *cellPictures) Image(i int) (*image.NRGBA, error) {
	cell := p.cells[i]
	rows, err := cell.Matrix(context.Background(), array.ByRows)
	if err != nil {
		return nil, inFile(p.path, err)
	}
	return fromPixels(rows.Data, cell.Shape[1], cell.Shape[0]), nil
}

func (p *cellPictures) Digest(i int) ([32]byte, error) {
	if known := p.digests[i].Load(); known != nil {
		return *known, nil
	}
	stored, err := array.Values[uint8](context.Background(), p.cells[i])
	if err != nil {
		return [32]byte{}, inFile(p.path, err)
	}
	sum := sha256.Sum256(fmt.Append(stored, p.cells[i].Shape))
	p.digests[i].Store(&sum)
	return sum, nil
}
