package importer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/disk"
	"ranklab/data/internal/format/array"
	"ranklab/data/internal/naming"
	"ranklab/data/internal/relevance"
	"ranklab/data/internal/tree"
)

// readBareRows reads pictures or features without labels. The queries and the database
// are the same rows, unless the file keeps them apart.
func readBareRows(ctx context.Context, src *source, d *dataset.Set) (queries, database relevance.Rows, train []int, err error) {
	src.featuresOnly = true
	if err = readBare(ctx, src, d); err != nil || src.assembled == nil {
		all := relevance.Rows{Numbers: dataset.Counting(0, len(d.Names)), Names: d.Names}
		return all, all, nil, err
	}
	var parts [naming.Validation]relevance.Rows
	for _, s := range src.assembled {
		rows := &parts[s.part]
		if rows.Numbers = dataset.Counting(s.from, s.rows); d.Names != nil {
			rows.Names = d.Names[s.from:][:s.rows]
		} else if rows.Names, err = readColumn(ctx, []side{s}, naming.Names, false); err != nil {
			return queries, database, nil, err
		}
	}
	for _, step := range []func() error{
		func() error { return readTags(ctx, src, d, src.assembled) },
		func() error { return readPaths(ctx, d, src.assembled) },
		func() error { return readOwnVariables(ctx, src, d) },
	} {
		if err = step(); err != nil {
			return queries, database, nil, err
		}
	}
	if g := d.GroundTruth; g != nil && d.Names != nil && d.Splits != nil && g.Region != dataset.Whole {
		named := func(rows []int) relevance.Rows {
			return relevance.Rows{Numbers: rows, Names: dataset.Gathered(rows, func(row int) string { return d.Names[row] })}
		}
		return named(g.Queries), named(d.Splits[0].Gallery), nil, nil
	}
	first := func(choices ...naming.Part) relevance.Rows {
		return parts[choices[max(0, slices.IndexFunc(choices, func(part naming.Part) bool { return parts[part].Numbers != nil }))]]
	}
	queries, database = first(naming.Whole, naming.Query, naming.Test), first(naming.Whole, naming.Gallery, naming.Train)
	if parts[naming.Gallery].Numbers != nil {
		train = parts[naming.Train].Numbers
	} else if parts[naming.Query].Numbers != nil && parts[naming.Test].Numbers != nil {
		database, train = parts[naming.Test], parts[naming.Train].Numbers
	}
	if queries.Numbers == nil {
		queries = database
	}
	if database.Numbers == nil {
		err = errors.New("it has queries and no database: save that beside them, as X")
	}
	return queries, database, train, err
}

// readBare takes all the pictures of a folder or zip, whatever folders they are in, or
// else the features that it holds.
func readBare(ctx context.Context, src *source, d *dataset.Set) (err error) {
	var t tree.Tree
	switch {
	case src.hasSamples():
		return read(ctx, src, d)
	case disk.IsFolder(src.File):
		t, err = tree.Folder(ctx, src.File)
	case disk.Ending(src.File) == ".zip":
		t, err = openZip(src)
	default:
		return read(ctx, src, d)
	}
	switch {
	case err != nil:
		return err
	case t.Pictures != nil:
		var files []string
		d.Pictures, files = t.PicturesAt(t.Pictures)
		d.Names, src.closers = t.Pictures, nil
		src.Used(files...)
		return nil
	case !disk.IsFolder(src.File):
		return read(ctx, src, d)
	}
	t.Data = slices.DeleteFunc(t.Data, func(name string) bool {
		file := t.OnDisk([]string{name})[0]
		return relevance.IsNamed(name) || slices.Contains(src.truth.Files, file) || file == disk.Within(src.folder, src.Distractors)
	})
	return readDataFiles(ctx, src, d, t)
}

// benchmarkAxes keeps the axes along which a side without names has as many samples
// as the ground truth expects, if there are any.
func benchmarkAxes(l *relevance.Lists, s side, axes []array.Axis) []array.Axis {
	want := len(l.Names)
	if s.part == naming.Query {
		want = len(l.Queries)
	}
	if fitting := slices.DeleteFunc(slices.Clone(axes), func(axis array.Axis) bool { return s.count(axis) != want }); len(fitting) > 0 && (l.Ordered || s.part == naming.Query) {
		return fitting
	}
	return axes
}

// The variables in which ArraysOf keeps a ground truth.
const (
	ownJudged      = "judged_rows"  // the row of each query
	ownVerdicts    = "verdicts"     // in threes: a query's number, a row, and 0 for easy, 1 for hard or 2 for junk
	ownDistractors = "further_rows" // the distractors
	ownRegion      = "query_region"
)

func addGroundTruth(arrays map[string]any, d *dataset.Set) {
	g, verdicts := d.GroundTruth, []int{}
	for grade, lists := range g.Lists() {
		for query, rows := range *lists {
			for _, row := range rows {
				verdicts = append(verdicts, query, row, grade)
			}
		}
	}
	delete(arrays, "class_names") // the classes follow from the lists
	arrays["labels"], arrays[ownJudged], arrays[ownVerdicts] = dataset.Gathered(dataset.Counting(0, d.X.Rows), func(int) int { return 0 }), g.Queries, verdicts
	if arrays[ownProtocol] = "classic"; g.Revisited {
		arrays[ownProtocol] = "revisited"
	}
	if len(g.Distractors) > 0 {
		arrays[ownDistractors] = g.Distractors
	}
	if g.Region != "" {
		arrays[ownRegion] = g.Region
	}
}

func readOwnGroundTruth(ctx context.Context, src *source, d *dataset.Set, region string) error {
	numbers := map[string][]int{}
	for _, name := range []string{ownJudged, ownVerdicts, ownDistractors} {
		v := src.own(name)
		if v == nil {
			continue
		}
		values, err := array.Values[int64](ctx, v)
		if err != nil {
			return err
		}
		for k, n := range values {
			limit := d.X.Rows
			if name == ownVerdicts {
				limit = []int{len(numbers[ownJudged]), d.X.Rows, 3}[k%3]
			}
			if n < 0 || n >= int64(limit) {
				return fmt.Errorf("its ground truth holds %d in %s, where the numbers end at %d: it is that of other rows", n, name, limit-1)
			}
			numbers[name] = append(numbers[name], int(n))
		}
	}
	g := dataset.GroundTruth{Revisited: d.Protocol == "revisited", Queries: numbers[ownJudged], Distractors: numbers[ownDistractors], Region: region}
	if g.Queries == nil {
		return nil
	}
	for _, lists := range g.Lists() {
		*lists = make([][]int, len(g.Queries))
	}
	for verdicts := numbers[ownVerdicts]; len(verdicts) >= 3; verdicts = verdicts[3:] {
		list := &(*g.Lists()[verdicts[2]])[verdicts[0]]
		*list = append(*list, verdicts[1])
	}
	d.SetGroundTruth(g, d.X.Rows)
	return nil
}
