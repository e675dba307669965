package data

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// OpenCollection is Open for images that are to be searched, not scored, and so
// need no labels. Besides all that Open takes, it takes any folder of pictures and
// any file of feature rows. Their images then share one class, whose name is empty.
func OpenCollection(ctx context.Context, ref string, o Options) (*Dataset, error) {
	d, err := Open(ctx, ref, o)
	if err == nil || ctx.Err() != nil {
		return d, err
	}
	path, pathErr := filepath.Abs(ref)
	d = &Dataset{Name: filepath.Base(path), Source: path, ClassNames: []string{""}}
	if pathErr != nil || d.readUnlabelled(ctx) != nil {
		return nil, err
	}
	d.Labels = make([]int, max(d.X.Rows, len(d.Names)))
	return d, nil
}

func (d *Dataset) readUnlabelled(ctx context.Context) (err error) {
	if folderOf(d.Source) != d.Source {
		d.X, d.Names, err = ReadFeatures(d.Source)
		return err
	}
	var t tree
	if err := t.walk(ctx, d.Source, "", nil); err != nil {
		return err
	}
	if t.sort(); len(t.pictures) == 0 {
		return errors.New("no pictures")
	}
	paths := make([]string, len(t.pictures))
	for i, name := range t.pictures {
		paths[i] = filepath.Join(d.Source, name)
	}
	d.Names, d.Pictures = t.pictures, pictureFiles(paths, openOnDisk, "")
	return nil
}

// RowName returns an image's name, or else "row N", counting from 0.
func (d *Dataset) RowName(row int) string {
	if row < len(d.Names) {
		return d.Names[row]
	}
	return fmt.Sprint("row ", row)
}

// RowLabel returns the name of an image's class, or of all its classes.
func (d *Dataset) RowLabel(row int) string {
	if d.LabelSets == nil || len(d.LabelSets[row]) == 0 {
		return d.ClassNames[d.Labels[row]]
	}
	var names []string
	for _, label := range d.LabelSets[row] {
		names = append(names, d.ClassNames[label])
	}
	return strings.Join(names, ", ")
}
