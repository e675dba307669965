package experiments

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments/internal/metrics"
	"ranklab/experiments/internal/protocol"
	"ranklab/experiments/internal/settings"
	"ranklab/internal/linalg"
	"ranklab/internal/seeded"
	"ranklab/internal/usage"
)

// Evaluate scores a ranking that was made elsewhere. The file holds distances
// (queries × gallery), or query_codes and gallery_codes with a column per bit;
// query_labels and gallery_labels; and optionally query_cameras and
// gallery_cameras, which turn on the market protocol's ignore rule. Settings are
// the protocol's options as name=value, and the seed orders ties.
func Evaluate(ctx context.Context, path string, settings []string, seed uint64) (result *Result, err error) {
	defer guard(&err)
	arrays, err := data.ReadArrays(path)
	if err != nil {
		return nil, err
	}
	file := rankingFile(arrays)
	d, queries, err := file.images()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	d.Name = path
	order := seeded.Rand(seed, 0, "ties").Perm(d.Len() - queries)
	rows := protocol.Split{Queries: firstRows(queries)}
	for _, j := range order {
		rows.Gallery = append(rows.Gallery, queries+j)
	}
	d.Splits = []data.Split{{Query: rows.Queries, Gallery: rows.Gallery}}
	p := protocol.Protocol{Entry: protocol.Named(protocol.Default(d, algos.AnyTask)), Data: d, Seed: seed}
	if p.Options, err = scoringOptions(p.Name, settings); err != nil {
		return nil, usage.Mark(err)
	}
	if err := p.Check(); err != nil {
		return nil, err
	}
	task := p.Task(rows)
	if task.Distances, task.Levels, err = file.scorer(queries, order); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	scores, err := metrics.Score(ctx, task, p.Scoring())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	result = (&plan{Spec: Spec{Data: path, Method: "external", Protocol: p.Name, Splits: 1, Seed: seed, Side: Test,
		Params: algos.Params{}, Options: p.Options}}).newResult()
	result.Status, result.Metrics, result.Curves = Done, namedStats([]metrics.Scores{scores}), curvesOf(scores)
	result.PerSplit = []SplitResult{{Gallery: len(order), Queries: queries, ValidQueries: scores.Valid}}
	result.noteUnmatchedQueries()
	return result, nil
}

func firstRows(n int) []int {
	rows := make([]int, n)
	for i := range rows {
		rows[i] = i
	}
	return rows
}

// scoringOptions reads the settings that bear on a finished ranking.
func scoringOptions(protocolName string, set []string) (algos.Params, error) {
	declared := slices.DeleteFunc(ProtocolOptions(protocolName), func(p algos.Param) bool {
		return !slices.Contains([]string{"ap", "k", "divisor", "camera_rule"}, p.Name)
	})
	given := settings.Owner{Title: "eval", Declared: declared, Values: algos.Params{}}
	for _, setting := range set {
		name, value, _ := strings.Cut(setting, "=")
		if err := given.Set(strings.TrimPrefix(name, optionPrefix+"."), value); err != nil {
			return nil, err
		}
	}
	return algos.Complete(declared, given.Values)
}

type rankingFile map[string]data.Array

// pair returns the query's and the gallery's variable of one kind.
func (f rankingFile) pair(kind string) (query, gallery data.Array, err error) {
	for _, name := range []string{"query_" + kind, "gallery_" + kind} {
		array, found := f[name]
		if !found {
			return query, gallery, fmt.Errorf("no variable %s: eval needs distances, or query_codes and gallery_codes, "+
				"with query_labels and gallery_labels", name)
		}
		if array.Err != nil {
			return query, gallery, fmt.Errorf("%s: %w", name, array.Err)
		}
		query, gallery = gallery, array
	}
	return query, gallery, nil
}

// images returns the queries followed by the gallery, and the number of queries.
func (f rankingFile) images() (d *data.Dataset, queries int, err error) {
	query, gallery, err := f.pair("labels")
	if err != nil {
		return nil, 0, err
	}
	d = &data.Dataset{}
	switch {
	case len(query.Strings) > 0 && len(gallery.Strings) > 0:
		queries = len(query.Strings)
		d.Labels, d.ClassNames = numbered(slices.Concat(query.Strings, gallery.Strings))
	case query.Matrix.Cols > 0 && query.Matrix.Cols == gallery.Matrix.Cols: // one-hot or multi-hot
		queries = query.Matrix.Rows
		hot := linalg.Sparsify(linalg.Stack(query.Matrix, gallery.Matrix))
		d.Labels, d.LabelSets = make([]int, hot.Rows), make([][]int, hot.Rows)
		for i := range hot.Rows {
			columns, _ := hot.Row(i)
			for _, label := range columns {
				d.LabelSets[i] = append(d.LabelSets[i], int(label))
			}
		}
	default:
		return nil, 0, fmt.Errorf("query_labels and gallery_labels must both be vectors, or both have a column per class")
	}
	_, queryCameras := f["query_cameras"]
	if _, galleryCameras := f["gallery_cameras"]; !queryCameras && !galleryCameras {
		return d, queries, nil
	}
	if query, gallery, err = f.pair("cameras"); err != nil {
		return nil, 0, err
	}
	if len(query.Strings) != queries || queries+len(gallery.Strings) != d.Len() {
		return nil, 0, fmt.Errorf("there are %d query and %d gallery cameras, for %d and %d labels",
			len(query.Strings), len(gallery.Strings), queries, d.Len()-queries)
	}
	d.Cameras, d.CameraNames = numbered(slices.Concat(query.Strings, gallery.Strings))
	return d, queries, nil
}

// numbered numbers values by first appearance.
func numbered(values []string) (numbers []int, names []string) {
	seen := map[string]int{}
	for _, value := range values {
		if _, known := seen[value]; !known {
			seen[value], names = len(names), append(names, value)
		}
		numbers = append(numbers, seen[value])
	}
	return numbers, names
}

// scorer returns the distances to the gallery taken in the given order.
func (f rankingFile) scorer(queries int, order []int) (scorer algos.Scorer, levels int, err error) {
	if array, given := f["distances"]; given {
		m := array.Matrix
		if array.Err != nil {
			return nil, 0, fmt.Errorf("distances: %w", array.Err)
		}
		if m.Rows != queries || m.Cols != len(order) {
			return nil, 0, fmt.Errorf("distances is %d×%d, and the labels call for %d queries × %d gallery items", m.Rows, m.Cols, queries, len(order))
		}
		return func(from int, dst algos.Matrix) {
			for i := range dst.Rows {
				for j, column := range order {
					dst.Set(i, j, m.At(from+i, column))
				}
			}
		}, 0, nil
	}
	query, gallery, err := f.pair("codes")
	if err != nil {
		return nil, 0, err
	}
	q, g := query.Matrix, gallery.Matrix
	if q.Rows != queries || g.Rows != len(order) || q.Cols != g.Cols {
		return nil, 0, fmt.Errorf("the codes are %d×%d and %d×%d, for %d query and %d gallery labels", q.Rows, q.Cols, g.Rows, g.Cols, queries, len(order))
	}
	notBit := func(v float32) bool { return v != 0 && v != 1 && v != -1 }
	if slices.ContainsFunc(q.Data, notBit) || slices.ContainsFunc(g.Data, notBit) {
		return nil, 0, fmt.Errorf("codes must have a column per bit, holding 0 and 1 or −1 and 1: unpack bytes with numpy.unpackbits, and take the sign of real values")
	}
	encode := func(m algos.Matrix) algos.Encoding { return algos.Encoding{Codes: algos.Pack(m)} }
	return algos.Distance{Kind: algos.Hamming}.Scorer(encode(q), encode(linalg.Gather(g, order))), q.Cols + 1, nil
}
