package data

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"ranklab/internal/linalg"
)

// readyMade takes a descriptor's rows from a feature file.
func (j *describing) readyMade(ctx context.Context, desc descriptor) (columns, error) {
	saved, err := readFeatureFile(ctx, desc.Path)
	if err != nil {
		return columns{}, err
	}
	x, blocks := saved.X, saved.Blocks
	if blocks == nil {
		blocks = []Block{{Name: desc.Name, To: x.Cols}}
	}
	if bad := linalg.FirstNonFinite(x); bad >= 0 {
		return columns{}, fmt.Errorf("%s: row %d holds NaN or infinity", desc.Path, bad+1)
	}
	rows, err := j.matchRows(x, saved.Names)
	if err != nil {
		return columns{}, inFile(desc.Path, err)
	}
	j.matches = append(j.matches, rows)
	return columns{blocks, func(row func(int) []float32) error {
		for i, from := range rows {
			copy(row(i), x.Row(from))
		}
		return nil
	}}, nil
}

// readFeatureFile is ReadFeatures, but keeps the blocks of a .npz that has them:
// without those, saved GOG features would lose their normalisation.
func readFeatureFile(ctx context.Context, path string) (*Dataset, error) {
	if ending(path) != ".npz" {
		x, names, err := ReadFeatures(path)
		return &Dataset{X: x, Names: names}, err
	}
	r := newReading(Mapping{File: path}, folderOf(path), Options{})
	defer r.close()
	r.unlabelled = true
	err := r.read(ctx)
	var texts [3][]string
	for i, name := range []string{ownBlockNames, ownBlockBounds, ownBlockNorms} {
		if err == nil && r.own(name) != nil {
			texts[i], err = r.own(name).Strings(ctx)
		}
	}
	if err == nil {
		err = r.readBlocks(texts[0], texts[1], texts[2])
	}
	return r.Dataset, inFile(path, err)
}

// matchRows returns the file's row for each of the set's.
func (j *describing) matchRows(x Matrix, names []string) ([]int, error) {
	named := len(names) > 0 && j.set.Names != nil
	switch {
	case x.Cols == 0:
		return nil, errors.New("it holds no features")
	case named && len(names) != x.Rows:
		return nil, fmt.Errorf("it has %d rows and %d names", x.Rows, len(names))
	case named && !slices.Equal(names, j.set.Names):
		return matchNames(j.set.Names, names)
	case x.Rows != j.set.Len():
		return nil, fmt.Errorf("it has %d rows of %d values, and %s has %d images: give a row for each, or add `names` to match by",
			x.Rows, x.Cols, j.set.Name, j.set.Len())
	case !named:
		j.notes = append(j.notes, "ready-made features were matched by order, for want of names on both sides")
	}
	rows := make([]int, x.Rows)
	for i := range rows {
		rows[i] = i
	}
	return rows, nil
}

// matchNames finds each wanted name among the offered ones. Without an exact match,
// either may have more leading folders than the other.
func matchNames(wanted, offered []string) ([]int, error) {
	tidy := func(name string) string { return path.Clean("/" + strings.ReplaceAll(name, `\`, "/")) }
	whole, endings := map[string][]int{}, map[string][]int{}
	for row, name := range offered {
		name = tidy(name)
		whole[name] = append(whole[name], row)
		for _, ending := range pathEndings(name) {
			endings[ending] = append(endings[ending], row)
		}
	}
	rows, taken := make([]int, len(wanted)), map[int]string{}
	for i, name := range wanted {
		tidied := tidy(name)
		found := whole[tidied]
		if found == nil {
			found = endings[tidied]
		}
		for _, ending := range pathEndings(tidied) {
			if found == nil {
				found = whole[ending]
			}
		}
		switch {
		case len(found) == 0:
			return nil, fmt.Errorf("it has no row named %q; its names look like %q", name, offered[0])
		case len(found) > 1:
			return nil, fmt.Errorf("rows %d and %d could both be %q: give each its own name", found[0]+1, found[1]+1, name)
		}
		if other, used := taken[found[0]]; used && other != name {
			return nil, fmt.Errorf("its row %q could be %q or %q: include the folder in its names", offered[found[0]], other, name)
		}
		rows[i], taken[found[0]] = found[0], name
	}
	return rows, nil
}

// pathEndings lists what is left of "/a/b/c" without leading folders: "/b/c", "/c".
func pathEndings(name string) (endings []string) {
	for i := 1; i < len(name); i++ {
		if name[i] == '/' {
			endings = append(endings, name[i:])
		}
	}
	return endings
}
