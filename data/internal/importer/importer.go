// Package importer makes a data set of files, in a chain of three steps.
//
//  1. Arrays: a source opens the files, and finds their variables by name.
//  2. Roles: guessVariables or guessColumns fills in the [Mapping], which says what each
//     variable is for, unless a dataset.toml has done so. If the names do not tell, the
//     error is a [Question].
//  3. Data set: assemble reads the mapped variables, and finish adds imported splits and
//     the fingerprint.
//
// A folder or zip of pictures has no arrays: package layout reads its rows from the
// files' names.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/disk"
	"ranklab/data/internal/format"
	"ranklab/data/internal/picture"
	"ranklab/data/internal/relevance"
	"ranklab/data/internal/tree"
)

// Open reads the file, folder or dataset.toml at path.
func Open(ctx context.Context, path string, o dataset.Options) (d *dataset.Set, err error) {
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	switch inside := filepath.Join(path, MappingFile); {
	case disk.Exists(inside):
		d, err = openStored(ctx, inside, o)
		err = disk.InFile(MappingFile, err)
	case disk.Ending(path) == ".toml":
		d, err = openStored(ctx, path, o)
	default:
		d, err = OpenMapping(ctx, Mapping{File: path}, o)
		if _, asks := errors.AsType[*Question](err); (asks || err == nil && d.GroundTruth != nil) && mappingFor(path, o) != "" {
			return Open(ctx, mappingFor(path, o), o)
		}
	}
	if err != nil {
		return nil, err
	}
	d.Source = path
	return d, nil
}

func openStored(ctx context.Context, path string, o dataset.Options) (*dataset.Set, error) {
	m, err := readMapping(path)
	if err != nil {
		return nil, err
	}
	d, err := OpenMapping(ctx, m, o)
	if err == nil {
		d.Used(path)
	} else if m.File != m.folder {
		err = disk.InFile(filepath.Base(m.File), err)
	}
	return d, err
}

// OpenMapping reads the set that m describes. Its File must be an absolute path.
func OpenMapping(ctx context.Context, m Mapping, o dataset.Options) (d *dataset.Set, err error) {
	if o.GroundTruth != "" {
		if m.GroundTruth, err = filepath.Abs(o.GroundTruth); err != nil {
			return nil, err
		}
	}
	d, err = openRoles(ctx, m, o)
	// Features that have labels keep them. Folders may be there only to sort the pictures.
	if m.GroundTruth != "" || m.Pattern != "" || ctx.Err() != nil || err == nil && (d.X.Rows > 0 || !disk.IsFolder(m.File)) {
		return d, err
	}
	found, misfit := openWithTruthBeside(ctx, m, o)
	question, asks := errors.AsType[*Question](err)
	switch {
	case found != nil || ctx.Err() != nil:
		return found, ctx.Err()
	case misfit == nil && err != nil && relevance.IsNamed(m.File) && isGroundTruth(ctx, m.File):
		return nil, errors.New("it is a ground truth: give the features or the pictures as --data, and this as --ground-truth")
	case misfit == nil:
	case err == nil:
		d.Warn("it is scored by its classes, since a ground truth beside it cannot be used: %v", misfit)
	case asks && reasonOf(misfit) == question.Reason:
	case asks:
		question.Reason += "; and " + reasonOf(misfit)
	case reasonOf(misfit) != err.Error():
		err = fmt.Errorf("%w; and %s", err, reasonOf(misfit))
	}
	return d, err
}

// openRoles reads the set with no other ground truth than the mapping's.
func openRoles(ctx context.Context, m Mapping, o dataset.Options) (*dataset.Set, error) {
	d := &dataset.Set{Name: cmp.Or(m.Name, displayName(m.File))}
	src := newSource(m, &d.Log, o)
	defer src.close()
	o.Advance("reading "+d.Name, 0, 0)
	if err := m.validate(); err != nil {
		return nil, err
	}
	fill := read
	if m.GroundTruth != "" {
		fill = readBenchmark
	}
	if err := fill(ctx, src, d); err != nil {
		return nil, err
	}
	if err := finish(ctx, src, d); err != nil {
		return nil, err
	}
	return d, nil
}

// read fills the set from the mapping's File, whatever its form.
func read(ctx context.Context, src *source, d *dataset.Set) (err error) {
	folder, name := filepath.Dir(src.File), filepath.Base(src.File)
	switch {
	case disk.IsFolder(src.File):
		return readFolder(ctx, src, d)
	case disk.Ending(name) == ".zip":
		return readZip(ctx, src, d)
	case src.Pattern != "":
		return errors.New("a pattern is for a folder or a zip of pictures: leave it out, or give one as the file")
	case picture.HasEnding(name):
		return errors.New("it is one picture: open the folder that holds the classes' folders, or a list of pictures")
	case format.Holds(name) == format.OneArray:
		return readArrayFiles(ctx, src, d, folder, name)
	}
	if isList, err := readList(ctx, src, d); isList {
		return err
	}
	if src.main, err = src.open(ctx, src.File); err != nil {
		return err
	}
	switch {
	case src.hasSamples(): // the mapping gives the roles
	case isCUHK03(src.main):
		return readCUHK03(ctx, src, d)
	case holdsFeaturesAlone(src):
		return readArrayFiles(ctx, src, d, folder, name)
	case src.main.Table != nil:
		err = guessColumns(ctx, src)
	default:
		err = guessVariables(ctx, src, meaningsOf(src.main.Variables))
	}
	if err != nil {
		return err
	}
	return assemble(ctx, src, d)
}

// finish adds what the mapping says about the whole set, and the fingerprint.
func finish(ctx context.Context, src *source, d *dataset.Set) error {
	if d.Len() == 0 {
		return errors.New("it holds no images")
	}
	if d.GroundTruth != nil {
		return d.SetFingerprint(ctx, src.options)
	}
	if src.Distractors+src.Queries != "" {
		return errors.New("distractors and queries go with a ground truth: give ground_truth too")
	}
	if err := importSplits(ctx, src, d); err != nil {
		return err
	}
	if err := d.CheckSides(); err != nil {
		return err
	}
	d.Protocol = cmp.Or(src.Protocol, d.Protocol)
	d.TestIdentities = cmp.Or(src.TestIdentities, d.TestIdentities)
	return d.SetFingerprint(ctx, src.options)
}

// displayName is a file's stem, or its folder's name where the stem says nothing.
func displayName(path string) string {
	if disk.IsFolder(path) {
		return filepath.Base(path)
	}
	if name := strings.ToLower(format.Stem(path)); slices.Contains([]string{"x", "index", "data", "dataset", "features", "labels", "list", "metadata"}, name) ||
		strings.HasPrefix(name, "train-") || strings.HasPrefix(name, "t10k-") {
		return filepath.Base(filepath.Dir(path))
	}
	return format.Stem(path)
}

// Features reads rows of features that need no labels, with their names if the file
// has any. Saved blocks are read only on request, since the columns may have been edited.
func Features(ctx context.Context, path string, withBlocks bool, o dataset.Options) (*dataset.Set, error) {
	absolute, err := filepath.Abs(path)
	d, m := new(dataset.Set), Mapping{File: absolute}
	if err == nil && disk.Ending(path) == ".toml" {
		m, err = readMapping(absolute)
	}
	src := newSource(m, &d.Log, o)
	defer src.close()
	if src.featuresOnly = true; err == nil {
		err = read(ctx, src, d)
	}
	if err == nil && d.X.Rows == 0 {
		err = errors.New("it holds no features")
	}
	if err == nil && withBlocks {
		err = readBlocks(ctx, src, d)
	}
	d.Used(absolute)
	return d, disk.InFile(path, err)
}

// Unlabelled reads any folder of pictures or file of features as a set of one class,
// whose name is empty.
func Unlabelled(ctx context.Context, path string, o dataset.Options) (*dataset.Set, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	d := &dataset.Set{Name: filepath.Base(path), Source: path, ClassNames: []string{""}}
	if !disk.IsFolder(path) {
		rows, err := Features(ctx, path, false, o)
		d.X, d.Names, d.Files, d.Labels = rows.X, rows.Names, rows.Files, make([]int, rows.X.Rows)
		return d, err
	}
	t, err := tree.Folder(ctx, path)
	if err == nil && t.Pictures == nil {
		err = errNothingToRead
	}
	d.Pictures, d.Files = t.PicturesAt(t.Pictures)
	d.Names, d.Labels = t.Pictures, make([]int, len(t.Pictures))
	return d, err
}
