package data

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ranklab/data/internal/picture"
	"ranklab/internal/suggest"
	"ranklab/internal/usage"
)

// Open reads a data set. Ref is the name of a built-in or added set, or the path of
// a file or folder. It computes no descriptors: see Describe. If the data's names
// do not tell what is what, the error wraps a *MappingError.
func Open(ctx context.Context, ref string, o Options) (*Dataset, error) {
	if slices.Contains(demoNames, ref) {
		return openDemo(ref)
	}
	added, err := findAdded(ref, o)
	if err != nil {
		return nil, err
	}
	path := cmp.Or(added, ref)
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		if added != "" {
			return nil, fmt.Errorf("%s was added from %s, which is gone: add it again from its new place", ref, added)
		}
		return nil, unknownSet(ref, o)
	}
	d, err := openPath(ctx, path, o)
	if err != nil {
		return nil, inFile(path, err)
	}
	if added != "" {
		d.Name = ref
	}
	return d, nil
}

// OpenMapping reads the data set that m describes. Its Source is empty: open the
// file that SaveMapping writes to get one that runs can refer to.
func OpenMapping(ctx context.Context, m Mapping, o Options) (d *Dataset, err error) {
	path := m.File
	if m.File, err = filepath.Abs(path); err == nil {
		d, err = newReading(m, folderOf(m.File), o).dataset(ctx)
	}
	return d, inFile(path, err)
}

func openPath(ctx context.Context, path string, o Options) (d *Dataset, err error) {
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	switch inside := filepath.Join(path, mappingFile); {
	case exists(inside):
		d, err = openStored(ctx, inside, o)
		err = inFile(mappingFile, err)
	case ending(path) == ".toml":
		d, err = openStored(ctx, path, o)
	default:
		d, err = newReading(Mapping{File: path}, folderOf(path), o).dataset(ctx)
		if _, asks := errors.AsType[*MappingError](err); asks && mappingFor(path, o) != "" {
			return openPath(ctx, mappingFor(path, o), o)
		}
	}
	if err != nil {
		return nil, err
	}
	d.Source = path
	return d, nil
}

func openStored(ctx context.Context, path string, o Options) (*Dataset, error) {
	m, folder, err := readMapping(path)
	if err != nil {
		return nil, err
	}
	d, err := newReading(m, folder, o).dataset(ctx)
	if err != nil && m.File != folder {
		err = inFile(filepath.Base(m.File), err)
	}
	return d, err
}

// mappingPlaces lists where the mapping of a file or folder is saved, the first
// choice first.
func mappingPlaces(path string) []string {
	return []string{filepath.Join(folderOf(path), mappingFile), filepath.Join(folderOf(path), filepath.Base(path)+"."+mappingFile)}
}

// mappingFor returns the mapping that was saved for a file, or "".
func mappingFor(path string, o Options) string {
	atHome, _ := mappingAtHome(path, o) // without a home nothing is found there
	for _, place := range append(mappingPlaces(path), atHome) {
		if m, _, err := readMapping(place); err == nil && m.File == path {
			return place
		}
	}
	return ""
}

// unknownSet words the error for what is neither a name nor a path.
func unknownSet(ref string, o Options) error {
	var names []string
	entries, _ := List(o) // the built-in sets are listed in any case
	for _, entry := range entries {
		switch {
		case entry.Kind != Published:
			names = append(names, entry.Name)
		case entry.Name == ref:
			return usage.Errorf("%s has not been added yet: see ranklab data fetch %s", ref, ref)
		}
	}
	folder, name := filepath.Split(filepath.Clean(ref))
	if folder == "" && filepath.Ext(ref) == "" && suggest.Nearest(ref, names) != "" {
		return suggest.Unknown("data set", ref, names)
	}
	var beside []string
	files, _ := os.ReadDir(cmp.Or(folder, ".")) // without the folder there is nothing to suggest
	for _, file := range files {
		if file.IsDir() || CanOpen(file.Name()) {
			beside = append(beside, file.Name())
		}
	}
	if nearest := suggest.Nearest(name, beside); nearest != "" {
		return fmt.Errorf("%s: no such file or folder: did you mean %q?", ref, folder+nearest)
	}
	if folder == "" && filepath.Ext(ref) == "" {
		return usage.Errorf("unknown data set %q: give a path, or choose from %s", ref, strings.Join(names, ", "))
	}
	return fmt.Errorf("%s: no such file or folder", ref)
}

// dataset carries out the reading.
func (r *reading) dataset(ctx context.Context) (d *Dataset, err error) {
	defer r.close()
	r.Name = cmp.Or(r.mapping.Name, displayName(r.mapping.File))
	r.options.advance("reading "+r.Name, 0, 0)
	if err := r.mapping.validate(); err != nil {
		return nil, err
	}
	if err := r.read(ctx); err != nil {
		return nil, err
	}
	if r.Len() == 0 {
		return nil, errors.New("it holds no images")
	}
	if err := r.importSplits(ctx); err != nil {
		return nil, err
	}
	r.Protocol = cmp.Or(r.mapping.Protocol, r.Protocol)
	r.TestIdentities = cmp.Or(r.mapping.TestIdentities, r.TestIdentities)
	if r.Fingerprint, err = fingerprint(ctx, r.Dataset, r.options); err != nil {
		return nil, err
	}
	return r.Dataset, nil
}

// displayName is a file's stem, or its folder's name where the stem says nothing.
func displayName(path string) string {
	if folderOf(path) == path {
		return filepath.Base(path)
	}
	if name := strings.ToLower(stem(path)); slices.Contains([]string{"x", "index", "data", "dataset", "features", "labels", "list", "metadata"}, name) ||
		strings.HasPrefix(name, "train-") || strings.HasPrefix(name, "t10k-") {
		return filepath.Base(filepath.Dir(path))
	}
	return stem(path)
}

// read fills the set from the mapping's File, whatever its form.
func (r *reading) read(ctx context.Context) (err error) {
	switch path := r.mapping.File; {
	case folderOf(path) == path:
		return r.readFolder(ctx)
	case ending(path) == ".zip":
		return r.readZip(ctx)
	case picture.HasEnding(path):
		return errors.New("it is one picture: open the folder that holds the classes' folders, or a list of pictures")
	case holdsOneArray(path):
		return r.readArrayFiles(ctx, filepath.Dir(path), filepath.Base(path))
	}
	if r.main, err = r.open(ctx, r.mapping.File); err != nil {
		return err
	}
	switch name := filepath.Base(r.mapping.File); {
	case r.mapping.hasSamples():
	case isCUHK03(r.main):
		return r.readCUHK03(ctx)
	case len(r.main.variables) == 1 && r.main.variables[0].Name == name: // a sparse matrix by itself
		return r.readArrayFiles(ctx, filepath.Dir(r.mapping.File), name)
	case r.main.table != nil:
		err = r.guessColumns(ctx)
	default:
		err = r.guessVariables(ctx, meaningsOf(r.main.variables))
	}
	if err != nil {
		return err
	}
	return r.assemble(ctx)
}

// ReadFeatures reads rows of features that need no labels, from a file in any form,
// and their names if it has any. Samples are rows unless labels or names say otherwise.
func ReadFeatures(path string) (Matrix, []string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return Matrix{}, nil, err
	}
	m, folder := Mapping{File: absolute}, folderOf(absolute)
	if ending(path) == ".toml" {
		m, folder, err = readMapping(absolute)
	}
	r := newReading(m, folder, Options{})
	defer r.close()
	if r.unlabelled = true; err == nil {
		err = r.read(context.Background())
	}
	if err == nil && r.X.Rows == 0 {
		err = errors.New("it holds no features")
	}
	if err != nil {
		return Matrix{}, nil, inFile(path, err)
	}
	return r.X, r.Names, nil
}
