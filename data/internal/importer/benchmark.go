package importer

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/disk"
	"ranklab/data/internal/format"
	"ranklab/data/internal/format/array"
	"ranklab/data/internal/picture"
	"ranklab/data/internal/relevance"
	"ranklab/internal/linalg"
)

// A benchmark such as Oxford has no labels. Its rows are read alone, and then joined
// to the lists of a ground truth.

// openWithTruthBeside reads the set with a ground truth that lies beside it and fits
// it, preferring a revisited one. It returns no set if there is none, and then the
// first misfit among those in the data's own folder.
func openWithTruthBeside(ctx context.Context, m Mapping, o dataset.Options) (found *dataset.Set, misfit error) {
	own := relevance.Within(disk.FolderOf(m.File))
	if slices.Contains(own, m.File) {
		return nil, nil
	}
	paths := own
	if disk.IsFolder(m.File) { // as in roxford5k/jpg
		paths = slices.Concat(own, relevance.Within(filepath.Dir(m.File)))
	}
	var fitting []string
	for _, path := range paths {
		if found != nil && format.Stem(path) == format.Stem(fitting[0]) { // the same in another form
			continue
		}
		m.GroundTruth = path
		d, err := openRoles(ctx, m, o)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			if misfit == nil && slices.Contains(own, path) && !errors.Is(err, relevance.ErrOtherFile) {
				misfit = err
			}
			continue
		case found == nil || d.GroundTruth.Revisited && !found.GroundTruth.Revisited:
			found, fitting = d, slices.Insert(fitting, 0, filepath.Base(path))
		case d.Fingerprint == found.Fingerprint:
		case d.GroundTruth.Revisited == found.GroundTruth.Revisited && !disk.IsFolder(path):
			return nil, fmt.Errorf("both %s and %s beside it fit its rows: choose one", fitting[0], filepath.Base(path))
		default:
			fitting = append(fitting, filepath.Base(path))
		}
	}
	if found == nil {
		return nil, misfit
	}
	if found.Note("its ground truth is %s, which lies beside it", fitting[0]); len(fitting) > 1 {
		found.Note("--ground-truth chooses another, such as %s", fitting[1])
	}
	return found, nil
}

func isGroundTruth(ctx context.Context, path string) bool {
	_, err := relevance.Read(ctx, path)
	return err == nil
}

// readBenchmark fills the set from the mapping's File and its ground truth.
func readBenchmark(ctx context.Context, src *source, d *dataset.Set) (err error) {
	path := disk.Within(src.folder, src.GroundTruth)
	about := func(err error) error { return disk.InFile("the ground truth "+filepath.Base(path), err) }
	if src.truth, err = relevance.Read(ctx, path); err != nil {
		return about(err)
	}
	src.Used(src.truth.Files...)
	src.tell(src.truth.Notes, nil)
	queries, database, train, err := readBareRows(ctx, src, d)
	if err != nil {
		return err
	}
	joined, err := joinChecked(src.truth, d, queries, database)
	if err != nil {
		return about(err)
	}
	nameRows(d, src.truth, joined, queries, database)
	joined.Region = regionOf(src, d, slices.Equal(queries.Numbers, database.Numbers))
	if d.X.Rows == 0 {
		cropQueries(src, d, &joined)
	} else if src.Queries == dataset.Cropped && slices.Contains(joined.Database, joined.Queries[0]) {
		return errors.New(`queries is "cropped", but they are rows of the database, whose pictures are whole: save the crops' features apart, as Q`)
	}
	if err := addDistractors(ctx, src, d, &joined); err != nil {
		return disk.InFile("distractors", err)
	}
	for d.Tags.Rows > 0 && d.Tags.Rows < len(d.Names) {
		d.Tags.AppendRow(nil, nil)
	}
	s := dataset.Split{Train: train, Query: slices.Compact(slices.Sorted(slices.Values(joined.Queries))), Gallery: slices.Concat(joined.Database, joined.Distractors)}
	if slices.Sort(s.Gallery); train == nil {
		s.Train = slices.DeleteFunc(joined.Database, func(row int) bool { return slices.Contains(joined.Pictured, row) })
		s.NoTrainingSide = true
	}
	if d.Splits = []dataset.Split{s}; src.Name == "" && (d.Name == "jpg" || d.Name == "images") {
		d.Name = filepath.Base(filepath.Dir(src.File))
	}
	d.SetGroundTruth(joined.GroundTruth, len(d.Names))
	return nil
}

// nameRows gives rows that were joined by order the ground truth's names.
func nameRows(d *dataset.Set, l *relevance.Lists, j relevance.Joined, queries, database relevance.Rows) {
	if d.Names != nil {
		return
	}
	d.Names = dataset.Gathered(linalg.Counting(0, d.X.Rows), func(row int) string { return fmt.Sprint("row ", row) })
	for i, row := range j.Queries {
		d.Names[row] = l.Queries[i].Name
	}
	if database.Names == nil {
		database.Names = l.Names
	}
	for _, rows := range []relevance.Rows{queries, database} {
		for k, name := range rows.Names {
			d.Names[rows.Numbers[k]] = name
		}
	}
}

// regionOf says what ready-made features of the queries show, as far as that is known.
// One table with a row for each picture is taken to hold whole pictures.
func regionOf(src *source, d *dataset.Set, oneTable bool) string {
	switch {
	case src.Queries != "":
		return src.Queries
	case d.GroundTruth != nil: // it was saved with one
		return d.GroundTruth.Region
	case oneTable:
		return dataset.Whole
	}
	return ""
}

// cropQueries cuts each query's picture to its box. The crop gets a row of its own if
// the whole picture is needed too.
func cropQueries(src *source, d *dataset.Set, j *relevance.Joined) {
	pictures := picture.Select(d.Pictures.(*picture.Set))
	j.Region = dataset.Whole
	for i, q := range src.truth.Queries {
		if q.Box.Empty() || src.Queries == dataset.Whole {
			continue
		}
		row := j.Queries[i]
		crop := picture.Selected{From: pictures[row].From, Row: row, Box: q.Box, Name: d.Names[row]}
		if _, searched := slices.BinarySearch(j.Database, row); searched || slices.Contains(j.Queries[i+1:], row) {
			j.Queries[i], pictures, d.Names = len(pictures), append(pictures, crop), append(d.Names, d.Names[row])
		} else {
			pictures[row] = crop
		}
		j.Region = dataset.Cropped
	}
	d.Pictures = pictures
}

// addDistractors appends the rows of the mapping's file or folder of distractors.
func addDistractors(ctx context.Context, src *source, d *dataset.Set, j *relevance.Joined) error {
	if src.Distractors == "" {
		return nil
	}
	more, err := Unlabelled(ctx, disk.Within(src.folder, src.Distractors), dataset.Options{})
	if err != nil {
		return err
	}
	if more.X.Cols != d.X.Cols && more.X.Rows == d.X.Cols && more.Names == nil {
		more.X = linalg.Transpose(more.X)
	}
	rows := linalg.Counting(len(d.Names), max(more.X.Rows, len(more.Names)))
	switch {
	case more.X.Cols != d.X.Cols:
		return fmt.Errorf("they have %d features, and the set's rows have %d: give features for both, or pictures for both", more.X.Cols, d.X.Cols)
	case d.X.Rows == 0:
		d.Pictures = append(d.Pictures.(picture.Selection), picture.Select(more.Pictures.(*picture.Set))...)
	default:
		all, err := array.NewMatrix(d.X.Rows+more.X.Rows, d.X.Cols)
		if err != nil {
			return err
		}
		copy(all.Data[copy(all.Data, d.X.Data):], more.X.Data)
		d.X, d.Pictures = all, nil
	}
	if more.Names == nil {
		more.Names = dataset.Gathered(rows, func(row int) string { return fmt.Sprint("distractor ", row-rows[0]+1) })
	}
	if shared := src.truth.Among(more.Names); shared != nil {
		src.Warn("%d distractors, such as %q, are named like the benchmark's own pictures, and count as wrong even if they are copies of matches: remove them", len(shared), shared[0])
	}
	d.Names, j.Distractors = append(d.Names, more.Names...), append(j.Distractors, rows...)
	src.Used(more.Files...)
	return nil
}
