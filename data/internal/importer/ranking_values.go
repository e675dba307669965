package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"ranklab/data/internal/format/array"
	"ranklab/internal/linalg"
)

// read takes the ranking of so many queries and gallery items from whichever form
// the file has it in.
func (k *Ranking) read(ctx context.Context, r results, queries, gallery int) (err error) {
	switch {
	case r.indices != nil && (r.matrix == nil && r.queries == nil || r.matrix != nil && slices.Equal(r.matrix.Shape, r.indices.Shape)):
		return k.readSearchResults(ctx, r, queries, gallery)
	case r.matrix != nil:
		return k.readDistances(ctx, r, queries, gallery)
	case r.queries == nil || r.gallery == nil:
		return errors.New("it has no variable distances, nor query_codes and gallery_codes, nor query_features and gallery_features")
	}
	if k.Queries, err = k.readSide(ctx, r.queries, queries, r.codes); err != nil {
		return err
	}
	if k.Gallery, err = k.readSide(ctx, r.gallery, gallery, r.codes); err != nil {
		return err
	}
	if k.Codes = r.codes; k.Queries.Cols != k.Gallery.Cols {
		return r.gallery.Errorf("its samples have %d values, and those of %q have %d", k.Gallery.Cols, r.queries.Name, k.Queries.Cols)
	}
	if !k.Codes {
		k.Note("%q and %q are ranked as they are, by Euclidean distance", r.queries.Name, r.gallery.Name)
	}
	return nil
}

func (k *Ranking) readSide(ctx context.Context, v *array.Variable, rows int, codes bool) (m linalg.Matrix, err error) {
	if err := v.CheckMatrix(); err != nil {
		return m, err
	}
	axis, err := side{rows: rows}.axisOf(v)
	if err != nil {
		return m, err
	}
	if m, err = v.Matrix(ctx, axis); err != nil {
		return m, err
	}
	if row := linalg.FirstNonFinite(m); row >= 0 {
		return m, v.Errorf("row %d holds NaN or an infinite value", row+1)
	}
	if !codes {
		return m, nil
	}
	var held [3]int // how often −1, 0 and 1 occur
	for _, value := range m.Data {
		if value != -1 && value != 0 && value != 1 {
			return m, v.Errorf("it holds %v, and codes must have a column per bit, holding 0 and 1 or −1 and 1: "+
				"unpack bytes with numpy.unpackbits, and take the sign of real values", value)
		}
		held[int(value)+1]++
	}
	if held[0] > 0 && held[1] > 0 {
		k.Warn("%s holds %d zeros among its ±1, as sign(0) leaves them. They are read as −1; other tools count them as half a bit, "+
			"and score otherwise. Make the codes with x > 0", v.Name, held[1])
	}
	return m, nil
}

// matrixAxis returns the axis of a matrix along which it has the queries. Cols is
// its other size, or 0 if any will do.
func (k *Ranking) matrixAxis(v *array.Variable, queries, cols int) (array.Axis, error) {
	if err := v.CheckMatrix(); err != nil {
		return array.ByRows, err
	}
	for _, axis := range []array.Axis{array.ByRows, array.ByColumns} {
		if rows, others := v.Size(axis); rows == queries && (cols == 0 || others == cols) && len(v.Shape) <= 2 {
			if axis == array.ByColumns {
				k.Note("%s is %s, with a column for each of the %d queries, so it was transposed", v.Name, array.ShapeText(v.Shape), queries)
			}
			return axis, nil
		}
	}
	if cols == 0 {
		return array.ByRows, fmt.Errorf("%s is %s, and there are %d queries: give it a row for each", v.Name, array.ShapeText(v.Shape), queries)
	}
	return array.ByRows, fmt.Errorf("%s is %s, and there are %d queries × %d gallery items: give it a row for each query and a column for each item",
		v.Name, array.ShapeText(v.Shape), queries, cols)
}

func (k *Ranking) readDistances(ctx context.Context, r results, queries, gallery int) (err error) {
	v := r.matrix
	if len(v.Shape) == 1 && queries == 1 {
		v.Shape = []int{1, v.Len()}
	}
	axis, err := k.matrixAxis(v, queries, gallery)
	if err != nil {
		return err
	}
	if v, err = resolvable(ctx, v); err != nil {
		return err
	}
	if k.Distances, err = v.Matrix(ctx, axis); err != nil {
		return err
	}
	if r.similarities {
		linalg.Scale(-1, k.Distances.Data)
		k.Note("%s ranks larger values first", v.Name)
	}
	sorted := gallery >= 8 && queries > 1 // so many are not sorted by chance
	for i := range queries {
		row := k.Distances.Row(i)
		for _, d := range row {
			if math.IsNaN(float64(d)) || math.IsInf(float64(d), -1) {
				return v.Errorf("query %d has a distance that is NaN or −∞: mend it, or mark a pair that does not count with +∞", i+1)
			}
		}
		sorted = sorted && row[0] != row[gallery-1] && (slices.IsSorted(row) || slices.IsSortedFunc(row, descending))
	}
	if sorted {
		return v.Errorf("each of its %d rows is sorted, as the results of a search are, so its columns are not the gallery's items. "+
			"Add indices, of the same shape, which says what each row lists", queries)
	}
	return nil
}

func descending(a, b float32) int { return cmp.Compare(b, a) }

// resolvable returns a matrix whose order survives single precision. Wider values
// that lie too close together, or out of its range, are replaced by their ranks.
func resolvable(ctx context.Context, v *array.Variable) (*array.Variable, error) {
	if v.Kind != array.Numeric || v.Element.Size <= 2 || v.Element == array.Float32 {
		return v, nil
	}
	values, err := array.Values[float64](ctx, v)
	if err != nil {
		return nil, err
	}
	finite := func(value float64) bool { return math.Abs(value) <= math.MaxFloat64 }
	low, high, outside := math.Inf(1), math.Inf(-1), false
	for _, value := range values {
		if size := math.Abs(value); finite(value) {
			low, high = min(low, value), max(high, value)
			outside = outside || size > 1e38 || size != 0 && size < 1e-37
		}
	}
	var levels []float64
	if outside || high-low < 1e-2*math.Abs(high) {
		levels = slices.DeleteFunc(slices.Clone(values), func(value float64) bool { return !finite(value) })
		slices.Sort(levels)
		levels = slices.Compact(levels)
	}
	narrow := make([]float32, len(values))
	for i, value := range values {
		if levels != nil && finite(value) {
			rank, _ := slices.BinarySearch(levels, value)
			value = float64(rank)
		}
		narrow[i] = float32(value)
	}
	held := array.OfBytes(v.Name, array.Float32, v.Shape, linalg.Bytes(narrow))
	held.ColumnMajor = v.ColumnMajor
	return held, nil
}

// readSearchResults reads, for each query, the gallery items that a search returned,
// the nearest first. An item's place in that list becomes its distance.
func (k *Ranking) readSearchResults(ctx context.Context, r results, queries, gallery int) error {
	v := r.indices
	axis, err := k.matrixAxis(v, queries, 0)
	if err != nil {
		return err
	}
	listed, err := v.Matrix(ctx, axis)
	if err != nil {
		return err
	}
	if k.Distances, err = array.NewMatrix(queries, gallery); err != nil {
		return v.Errorf("%w", err)
	}
	first := 0
	if slices.Contains(listed.Data, float32(gallery)) && !slices.Contains(listed.Data, 0) {
		first = 1
		k.Note("%s counts the gallery from 1", v.Name)
	}
	unlisted, short := float32(listed.Cols), 0
	for i := range queries {
		row, found := k.Distances.Row(i), 0
		for j := range row {
			row[j] = unlisted
		}
		for place, number := range listed.Row(i) {
			switch item := int(number) - first; {
			case number == -1: // padding
			case number != float32(int(number)) || item < 0 || item >= gallery || row[item] != unlisted:
				return v.Errorf("row %d holds %v, and each row must list gallery items from %d to %d, each once", i+1, number, first, gallery-1+first)
			default:
				row[item], found = float32(place), found+1
			}
		}
		if found < gallery {
			short++
		}
	}
	k.Note("%s gives each query's results in order", v.Name)
	if short > 0 {
		k.Warn("%s lists at most %d of the %d gallery items, for %d queries, and the rest follow in a random order. "+
			"Scores that look further, such as mAP, are too low: search the whole gallery for those", v.Name, listed.Cols, gallery, short)
	}
	return nil
}

// comparesRowsWithThemselves reports whether the queries are the gallery: the two
// sides are equal, or the distances are symmetric and least on their diagonal.
func (k *Ranking) comparesRowsWithThemselves() bool {
	m := k.Distances
	if m.Rows == 0 {
		return slices.Equal(k.Queries.Data, k.Gallery.Data)
	}
	if m.Rows != m.Cols || m.Rows < 3 {
		return false
	}
	for i := range m.Rows {
		for j, d := range m.Row(i) {
			const rounding = 1e-3
			mirrored, slack := float64(m.At(j, i)), rounding*math.Abs(float64(d-m.At(i, i)))+1e-6
			if float64(d)+slack < float64(m.At(i, i)) || math.Abs(float64(d)-mirrored) > slack {
				return false
			}
		}
	}
	return true
}
