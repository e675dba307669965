package describe

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/disk"
	"ranklab/data/internal/importer"
	"ranklab/internal/linalg"
	"ranklab/internal/mapped"
)

// featureFile resolves a term that takes its rows from a file.
func featureFile(t term) (desc descriptor, err error) {
	desc.Revision = 1
	desc.Path, desc.SHA256, err = hashFile(t.path)
	return desc, err
}

// readyMade takes a descriptor's rows from a feature file.
func (j *describing) readyMade(ctx context.Context, desc descriptor) (columns, error) {
	// Without their blocks, saved GOG features would lose their normalisation.
	saved, err := importer.Features(ctx, desc.Path, disk.Ending(desc.Path) == ".npz", j.options)
	if err != nil {
		return columns{}, err
	}
	x, blocks := saved.X, saved.Blocks
	if blocks == nil {
		blocks = []dataset.Block{{Name: desc.Name, To: x.Cols}}
	}
	if bad := linalg.FirstNonFinite(x); bad >= 0 {
		return columns{}, fmt.Errorf("%s: row %d holds NaN or infinity", desc.Path, bad+1)
	}
	rows, err := j.matchRows(x, saved.Names)
	if err != nil {
		return columns{}, disk.InFile(desc.Path, err)
	}
	if g := j.set.GroundTruth; g != nil && g.Region == dataset.Cropped { // the file's rows were not made from our crops
		j.set.GroundTruth = new(*g)
		j.set.GroundTruth.Region = ""
	}
	if j.set.Used(saved.Files...); len(j.set.Splits) != 1 {
		j.set.Note("if the rows of %s were learnt from one split's training side, they hold for that split only: the others test on what was learnt", filepath.Base(desc.Path))
	}
	j.matches, j.states = append(j.matches, rows), j.states+disk.States(saved.Files)
	return columns{blocks: blocks, fill: func(row func(int) []float32) error {
		for i, from := range rows {
			copy(row(i), x.Row(from))
		}
		return mapped.Check(x.Data)
	}}, nil
}

// matchRows returns the file's row for each of the set's.
func (j *describing) matchRows(x linalg.Matrix, names []string) ([]int, error) {
	named := len(names) > 0 && j.set.Names != nil
	switch {
	case x.Cols == 0:
		return nil, errors.New("it holds no features")
	case named && len(names) != x.Rows:
		return nil, fmt.Errorf("it has %d rows and %d names", x.Rows, len(names))
	case named && !slices.Equal(names, j.set.Names):
		return dataset.MatchNames(j.set.Names, names)
	case x.Rows != j.set.Len():
		return nil, fmt.Errorf("it has %d rows of %d values, and %s has %d images: give a row for each, or add `names` to match by",
			x.Rows, x.Cols, j.set.Name, j.set.Len())
	case !named:
		j.set.Note("ready-made features were matched by order, for want of names on both sides")
	}
	return linalg.Counting(0, x.Rows), nil
}

// locateFile returns a file's absolute path and its size. A leading "~" is the
// user's home, which a shell does not expand in the middle of a spec.
func locateFile(path string) (absolute string, size int64, err error) {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path), "~/"); ok {
		if folder, err := os.UserHomeDir(); err == nil {
			path = filepath.Join(folder, rest)
		}
	}
	if absolute, err = filepath.Abs(path); err != nil {
		return "", 0, err
	}
	info, err := os.Stat(absolute)
	if err != nil {
		return "", 0, disk.InFile(absolute, err)
	}
	if !info.Mode().IsRegular() {
		return "", 0, fmt.Errorf("%s is not a file", absolute)
	}
	return absolute, info.Size(), nil
}

// hashFile returns a file's absolute path and the hash of its content.
func hashFile(path string) (absolute, sum string, err error) {
	if absolute, _, err = locateFile(path); err != nil {
		return "", "", err
	}
	file, err := os.Open(absolute)
	if err != nil {
		return "", "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return absolute, hex.EncodeToString(hash.Sum(nil)), err
}
