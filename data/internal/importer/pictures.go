package importer

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/format/array"
	"ranklab/data/internal/layout"
	"ranklab/data/internal/tree"
	"ranklab/internal/linalg"
)

// arrange reads the rows of a tree from its pictures' paths.
func arrange(src *source, t tree.Tree) (layout.Set, error) {
	if src.Pattern != "" {
		return layout.ByPattern(t.Pictures, src.Pattern)
	}
	return layout.Recognise(t.Pictures, src.variant())
}

// readPictures fills the set from what arrange returned, unless lists in the tree say more.
func readPictures(ctx context.Context, src *source, d *dataset.Set, t tree.Tree, set layout.Set, unread error) (err error) {
	if src.Pattern == "" {
		if set, err = layout.ByLists(t, set); err != nil {
			return err
		}
	}
	if unclear, ok := errors.AsType[*layout.Unclear](unread); ok && set.Pictures == nil {
		const most = 400
		question := &Question{Reason: unread.Error(), Guess: src.Mapping, Pictures: spread(t.Pictures, most), cause: unread}
		if unused := set.Unused(t); unused != nil {
			question.Reason += fmt.Sprintf("; %s could not be read as lists of labelled pictures", array.Listed(unused))
		}
		question.Guess.Pattern = unclear.Pattern
		return question
	}
	if set.Pictures == nil {
		return unread
	}
	if skipped := t.Others + len(t.Data) - len(set.Files); skipped > 0 {
		set.Note("files skipped because they are not pictures: %d", skipped)
	}
	if err := setLayout(ctx, src, d, set, t); err != nil || src.Splits != (SplitMapping{}) {
		return err
	}
	warnOfUnused(d, t, set)
	return nil
}

// spread returns at most n of the names, evenly spaced.
func spread(names []string, n int) []string {
	n = min(n, len(names))
	return dataset.Gathered(linalg.Counting(0, n), func(k int) string { return names[k*len(names)/n] })
}

func warnOfUnused(d *dataset.Set, t tree.Tree, set layout.Set) {
	if unused := set.Unused(t); unused != nil && len(d.Splits) <= 1 {
		d.Warn("not used, although the names suggest a split or labels: %s. A list is read if each line has a picture that exists and its label, "+
			"as in \"a/1.jpg 7\"; lists of numbers go under [splits] in a dataset.toml", array.Listed(unused))
	}
}

// readList reads the mapping's file, and reports true, if it is a list of labelled pictures.
func readList(ctx context.Context, src *source, d *dataset.Set) (isList bool, err error) {
	if !layout.IsList(src.File) || src.featuresOnly || src.hasSamples() || src.Labels != "" {
		return false, nil
	}
	t, _ := tree.Beside(filepath.Dir(src.File)) // in a folder that cannot be listed, it is read as a table
	set, err := layout.FromList(t, filepath.Base(src.File))
	if err != nil || set.Pictures == nil {
		return err != nil, err
	}
	t.Data = slices.DeleteFunc(t.Data, func(name string) bool { return layout.Family(name) != layout.Family(set.Files[0]) })
	if len(set.Files) > 1 && src.Name == "" {
		d.Name = filepath.Base(filepath.Dir(src.File))
	}
	warnOfUnused(d, t, set)
	return true, setLayout(ctx, src, d, set, t)
}

const fewPeople = "half of the people are tested, since the set is not whole"

// setLayout gives the set a row for each picture, on every side that names it.
func setLayout(ctx context.Context, src *source, d *dataset.Set, set layout.Set, t tree.Tree) error {
	var (
		paths, cameras []string
		labels         [][]string
		rows           dataset.Division
		rowOf          = map[string]int{}
	)
	for _, p := range set.Pictures {
		if !set.Multilabel {
			p.Classes = []string{p.Class}
		}
		row, seen := rowOf[p.Path]
		if !seen {
			row, rowOf[p.Path] = len(paths), len(paths)
			paths, labels, cameras = append(paths, p.Path), append(labels, p.Classes), append(cameras, p.Camera)
			d.Names = append(d.Names, strings.TrimPrefix(p.Path, set.Root))
		} else if !slices.Equal(labels[row], p.Classes) {
			return fmt.Errorf("%q is listed with the labels %q and again with %q: correct one of its lines", p.Path, labels[row], p.Classes)
		}
		rows[p.Part] = append(rows[p.Part], row)
	}
	for part := range rows {
		rows[part] = slices.Compact(slices.Sorted(slices.Values(rows[part])))
	}
	if d.Pictures == nil { // those of cuhk-03.mat are no files
		d.Pictures, paths = t.PicturesAt(paths)
		d.Used(append(paths, t.OnDisk(set.Files)...)...)
	}
	d.SetLabels(labels)
	d.NoteLookalikes("classes", d.ClassNames)
	if !slices.Contains(cameras, "") {
		d.Cameras, d.CameraNames = dataset.InSortedOrder(cameras)
	}
	d.Layout, d.Notes, d.Warnings = set.Layout, append(d.Notes, set.Notes...), append(d.Warnings, set.Warnings...)
	if d.Layout == "" {
		d.MarkUnlabelled()
	}
	if usual := set.UsualTest; usual > 0 {
		if d.Protocol = "single-shot"; len(d.ClassNames) >= 2*usual-1 {
			d.TestIdentities = usual
		} else {
			d.Note("%s: %d of %d, not the usual %d", fewPeople, len(d.ClassNames)/2, len(d.ClassNames), usual)
		}
	}
	if d.AddSplit(rows); d.Layout == layout.CUHK03 {
		return chooseCUHK03Split(ctx, src, d, t)
	}
	return nil
}
