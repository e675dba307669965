package importer

import (
	"context"
	"errors"
	"slices"
	"strings"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/disk"
	"ranklab/data/internal/format"
	"ranklab/data/internal/format/array"
	"ranklab/data/internal/format/nested"
	"ranklab/data/internal/naming"
	"ranklab/data/internal/relevance"
	"ranklab/data/internal/tree"
	"ranklab/internal/linalg"
)

// readBareRows reads pictures or features without labels. The queries and the database
// are the same rows, unless the file keeps them apart.
func readBareRows(ctx context.Context, src *source, d *dataset.Set) (queries, database relevance.Rows, train []int, err error) {
	src.featuresOnly = true
	if err = readBare(ctx, src, d); err != nil || src.assembled == nil {
		all := relevance.Rows{Numbers: linalg.Counting(0, len(d.Names)), Names: d.Names}
		return all, all, nil, err
	}
	var parts [naming.Validation]relevance.Rows
	for _, s := range src.assembled {
		rows := &parts[s.part]
		if rows.Numbers = linalg.Counting(s.from, s.rows); d.Names != nil {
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

// benchmarkNames are the names that these benchmarks' own code gives its variables.
var benchmarkNames = map[naming.Meaning][]string{
	{Part: naming.Query}:                     {"q", "qvecs", "qfeats", "qfeat", "qfeatures", "xq", "qx", "queryvecs"},
	{}:                                       {"vecs", "dbvecs", "xb"},
	{Role: naming.Names, Part: naming.Query}: {"qimlist", "qnames"},
	{Role: naming.Names}:                     {"imlist"},
}

// benchmarkRoles gives a file with a matrix of queries its sides: whatever is named for
// the whole set is then the database. Labels play no part.
func benchmarkRoles(src *source, candidates []candidate) []candidate {
	if stackByName(src.main) {
		return meaningsOf(src.main.Variables)
	}
	for _, v := range src.main.Variables {
		for meaning, names := range benchmarkNames {
			stem := strings.ToLower(format.Stem(v.Name)) // which may start with the set's name
			if slices.Contains(names, strings.ReplaceAll(stem, "_", "")) || slices.Contains(names, stem[strings.LastIndex(stem, "_")+1:]) && !strings.Contains(stem, "query_") {
				candidates = append(slices.DeleteFunc(candidates, func(c candidate) bool { return c.Name == v.Name }), candidate{v, meaning})
			}
		}
	}
	has := func(part naming.Part) bool {
		return slices.ContainsFunc(candidates, func(c candidate) bool { return c.Role == naming.Features && c.Part == part })
	}
	if has(naming.Query) && !has(naming.Gallery) {
		for i, c := range candidates {
			if c.Part == naming.Whole && c.Role < naming.Split {
				candidates[i].Part = naming.Gallery
			}
		}
	}
	return slices.DeleteFunc(candidates, func(c candidate) bool {
		return !slices.Contains([]naming.Role{naming.Features, naming.Paths, naming.Names, naming.Tags}, c.Role)
	})
}

// stackByName turns a file with a vector under each picture's name into a matrix and its names.
func stackByName(f *format.File) bool {
	const fewest = 5 // fewer may be the vectors of a set, such as labels and cameras
	rows := nested.OfRows("X", f.Variables)
	if f.Table != nil || len(f.Variables) < fewest || rows.Kind != array.Numeric {
		return false
	}
	rows.RowsAreSamples = true
	f.Variables = []*array.Variable{rows, array.OfStrings("names", dataset.Gathered(linalg.Counting(0, len(f.Variables)), func(i int) string { return f.Variables[i].Name }))}
	return true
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
