package importer

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/format/array"
)

// distanceVariables are the names under which a benchmark says what its distance is.
var distanceVariables = []string{ownDistance, "metric"}

// distanceNames gives our names for the benchmarks'. On bits, Hamming's distance ranks as Euclid's.
var distanceNames = map[string]string{
	"euclidean": "euclidean", "l2": "euclidean", "hamming": "euclidean",
	"angular": "cosine", "cosine": "cosine", "normalized": "cosine",
	"dot": "dot", "ip": "dot", "inner_product": "dot",
}

// labelByNeighbours reads a nearest-neighbour benchmark. Each query becomes a class,
// which its true neighbours share.
func labelByNeighbours(ctx context.Context, src *source, d *dataset.Set, sides []side) error {
	q, g := matchedSides(sides)
	v, err := src.find(ctx, src.Neighbours)
	if err != nil {
		return err
	}
	if q < 0 || g < 0 || v.Variable == nil {
		return errors.New("without labels, a set needs neighbours, a query side, and a gallery or train side")
	}
	queries, gallery := sides[q], sides[g]
	t := nearestLists{}
	if t.lists, err = neighbourLists(ctx, v.Variable, queries); err != nil {
		return err
	}
	if d.X.Rows > 0 {
		t.queries, t.gallery = d.X.Slice(queries.from, queries.from+queries.rows), d.X.Slice(gallery.from, gallery.from+gallery.rows)
		if err := settleDistance(ctx, src, d, &t); err != nil {
			return v.Errorf("%w", err)
		}
	}
	lists := make([][]string, totalRows(sides))
	for i, neighbours := range t.lists {
		class := fmt.Sprint("query ", i+1)
		lists[queries.from+i] = []string{class}
		for _, n := range neighbours {
			if n -= t.first; n < 0 || n >= gallery.rows {
				return v.Errorf("%s holds %d, and the gallery's rows are numbered from 0 to %d: it is the ground truth of another set, or of more rows",
					v.Place(i), n+t.first, gallery.rows-1)
			}
			lists[gallery.from+n] = append(lists[gallery.from+n], class)
		}
	}
	d.SetLabels(lists)
	src.Note("there are no labels, so a query's matches are its neighbours in %q", v.Name)
	return nil
}

// neighbourLists reads a row or a cell for each query, without the -1 that pads a short one.
func neighbourLists(ctx context.Context, v *array.Variable, queries side) (lists [][]int, err error) {
	parts := []*array.Variable{v}
	rows, k := v.Size(array.ByRows)
	if v.Kind == array.Cell {
		parts, err = v.Children()
		rows = len(parts)
	}
	if err != nil {
		return nil, err
	}
	if rows != queries.rows && v.Kind != array.Unreadable {
		return nil, queries.wrongLength(v)
	}
	lists = make([][]int, rows)
	for cell, part := range parts {
		numbers, err := array.Values[int64](ctx, part)
		if err != nil {
			return nil, err
		}
		for at, n := range numbers {
			query := at / k
			if v.Kind == array.Cell {
				query = cell
			} else if v.ColumnMajor {
				query = at % rows
			}
			if n != -1 && n != math.MaxUint32 {
				lists[query] = append(lists[query], int(n))
			}
		}
	}
	return lists, nil
}

// settleDistance holds the ground truth to the vectors, and sets the distance that it is
// for: the one that the file names, or else the first under which it is true.
func settleDistance(ctx context.Context, src *source, d *dataset.Set, t *nearestLists) error {
	stated, tried := "", []string{"euclidean", "cosine", "dot"}
	for _, name := range distanceVariables {
		if v := src.own(name); v != nil && v.Kind == array.Text && stated == "" {
			texts, err := v.Strings(ctx)
			if err != nil {
				return err
			}
			stated = strings.ToLower(strings.Join(texts, " "))
		}
	}
	if d.Distance = distanceNames[stated]; d.Distance != "" {
		tried = slices.Insert(slices.DeleteFunc(tried, func(name string) bool { return name == d.Distance }), 0, d.Distance)
	}
	best := agreement{rank: math.Inf(1)}
	for _, t.first = range []int{0, 1} {
		if !t.fits() {
			continue
		}
		for _, distance := range tried {
			found := t.agreement(distance)
			if err := ctx.Err(); err != nil {
				return err
			}
			if found.isExact() {
				tellOfDistance(src, d, t.first, stated, distance)
				return nil
			}
			if t.first == 0 && found.rank < best.rank {
				best = found
			}
		}
	}
	switch t.first = 0; {
	case !t.fits(): // the caller names the row
	case best.isChance():
		return errors.New("the rows that it lists are no nearer to their queries than any others: it is the ground truth of another set, or the rows were reordered")
	default:
		src.Warn("for %d of %d queries tried, %q does not list the nearest rows by Euclidean distance, cosine or dot product, so exact search scores below 1: "+
			"check that it was made from these vectors", best.wrong, best.queries, src.Neighbours)
	}
	return nil
}

func tellOfDistance(src *source, d *dataset.Set, first int, stated, distance string) {
	if d.Distance != "" && d.Distance != distance {
		src.Warn("the file names the distance %q, but %q lists the nearest rows by %s distance, which is used: correct the name", stated, src.Neighbours, distance)
	}
	if d.Distance = distance; first == 1 {
		src.Note("%q counts the gallery's rows from 1", src.Neighbours)
	}
	if distance == "dot" {
		src.Warn("%q lists the rows of largest dot product, so a method that ranks by Euclidean distance or cosine scores below 1 even if it is exact: rank by dot product", src.Neighbours)
	}
	src.Note("its ground truth is for the vectors as they are, by %s distance", distance)
}
