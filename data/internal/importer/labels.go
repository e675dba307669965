package importer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/format/array"
	"ranklab/data/internal/naming"
)

// numberGroups puts each row without a group in one of its own.
func numberGroups(groups []string) []int {
	for i, group := range groups {
		if isBlank(group) {
			groups[i] = fmt.Sprint("\x00", i)
		}
	}
	numbers, _ := dataset.ByFirstAppearance(groups)
	return numbers
}

func readLabels(ctx context.Context, src *source, d *dataset.Set, sides []side) (err error) {
	if sides[0].roles[naming.Labels].Variable == nil {
		return labelByNeighbours(ctx, src, d, sides)
	}
	var lists [][]string
	for _, s := range sides {
		more, err := labelsOf(ctx, src.Log, s)
		if err != nil {
			return err
		}
		lists = append(lists, more...)
	}
	d.SetLabels(lists)
	d.NoteLookalikes("classes", d.ClassNames)
	names, err := src.strings(ctx, src.ClassNames)
	if names != nil {
		rename(src, d.ClassNames, names, src.ClassNames)
	}
	return err
}

// labelsOf returns the labels of each row of a side.
func labelsOf(ctx context.Context, log *dataset.Log, s side) ([][]string, error) {
	v := s.roles[naming.Labels].Variable
	switch {
	case v.CheckMatrix() == nil && (!v.IsVector() || v.Len() != s.rows):
		return hotLabels(ctx, s, v)
	case v.Kind == array.Cell && v.Len() == s.rows:
		return v.Lists(ctx)
	}
	texts, err := s.entries(ctx, v, true)
	if err != nil {
		return nil, err
	}
	lists := make([][]string, len(texts))
	for i, text := range texts {
		if v.Kind == array.Numeric && strings.ContainsAny(text, ".I") { // a fraction, or Inf
			return nil, v.Errorf("%s holds %s, and labels must be whole numbers or text: map another variable to labels", v.Place(i), text)
		}
		if lists[i] = texts[i : i+1]; strings.ContainsAny(text, ";|") {
			lists[i] = splitAt(text, ";|")
			log.Note("labels with ; or | are read as several labels")
		}
	}
	return lists, nil
}

// hotLabels reads a matrix with a column for each class, in which 1 marks the
// members and 0 or -1 the others. Classes are named by their column, from 0.
func hotLabels(ctx context.Context, s side, v *array.Variable) ([][]string, error) {
	axis, err := s.axisOf(v)
	if err != nil {
		return nil, err
	}
	hot, err := v.SparseRows(ctx, axis)
	if err != nil {
		return nil, err
	}
	lists := make([][]string, hot.Rows)
	for i := range lists {
		columns, values := hot.Row(i)
		for k, value := range values {
			if value == 1 {
				lists[i] = append(lists[i], strconv.Itoa(int(columns[k])))
			} else if value != -1 {
				return nil, v.Errorf("sample %d holds %v, and a matrix of labels must hold 0 and 1: map another variable to labels", i+1, value)
			}
		}
	}
	return lists, nil
}

// rename replaces numbers, such as those of classes, by the names that a variable
// lists. If there are as many names as numbers, they go together in order. Otherwise
// the numbers must show whether they count the names from 0 or from 1. The junk class
// keeps its number.
func rename(src *source, numbers, names []string, variable string) {
	var kept, values []int
	for _, k := range dataset.SortedOrder(numbers) {
		if n, err := strconv.Atoi(numbers[k]); err == nil && numbers[k] != dataset.JunkClass {
			kept, values = append(kept, k), append(values, n)
		}
	}
	if kept == nil {
		return
	}
	first, low, high := 0, slices.Min(values), slices.Max(values)
	switch {
	case len(values) == len(names):
		sorted := slices.Sorted(slices.Values(values))
		for i, n := range values {
			values[i], _ = slices.BinarySearch(sorted, n)
		}
	case low == 0 && high < len(names), low > 0 && high < len(names) && src.own(ownVersion) != nil:
	case low > 0 && high == len(names):
		first = 1
	default:
		src.Note("%q is not used, since it is not clear which of its %d names go with the numbers %d to %d", variable, len(names), low, high)
		return
	}
	for i, k := range kept {
		numbers[k] = names[values[i]-first]
	}
}

// labelByNeighbours makes each query a class, which its true neighbours share.
func labelByNeighbours(ctx context.Context, src *source, d *dataset.Set, sides []side) error {
	find := func(parts ...naming.Part) int {
		for _, part := range parts {
			if i := slices.IndexFunc(sides, func(s side) bool { return s.part == part }); i >= 0 {
				return i
			}
		}
		return -1
	}
	q, g := find(naming.Query, naming.Test), find(naming.Gallery, naming.Train)
	v, err := src.find(ctx, src.Neighbours)
	if err != nil {
		return err
	}
	if q < 0 || g < 0 || v.Variable == nil {
		return errors.New("without labels, a set needs neighbours, a query side, and a gallery or train side")
	}
	queries, gallery := sides[q], sides[g]
	rows, k := v.Size(array.ByRows)
	if rows != queries.rows {
		return queries.wrongLength(v.Variable)
	}
	neighbours, err := array.Values[int64](ctx, v.Variable)
	if err != nil {
		return err
	}
	lists := make([][]string, totalRows(sides))
	for i := range rows {
		lists[queries.from+i] = []string{fmt.Sprint("query ", i+1)}
	}
	for at, n := range neighbours {
		query := at / k
		if v.ColumnMajor {
			query = at % rows
		}
		if n < 0 || n >= int64(gallery.rows) {
			return v.Errorf("%s holds %d, and the gallery's rows are numbered from 0 to %d", v.Place(query), n, gallery.rows-1)
		}
		lists[gallery.from+int(n)] = append(lists[gallery.from+int(n)], lists[queries.from+query][0])
	}
	d.SetLabels(lists)
	src.Note("there are no labels, so a query's matches are its %d neighbours in %q", k, v.Name)
	return nil
}
