package data

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"ranklab/data/internal/format/array"
	"ranklab/data/internal/naming"
)

// noClass names the class of the rows that multi-label data leaves without a label.
const noClass = "(none)"

func byFirstAppearance(texts []string) (numbers []int, names []string) {
	known := map[string]int{}
	for _, text := range texts {
		n, ok := known[text]
		if !ok {
			n = len(names)
			known[text], names = n, append(names, text)
		}
		numbers = append(numbers, n)
	}
	return numbers, names
}

// inSortedOrder numbers texts by their order, which is numeric if all are numbers.
func inSortedOrder(texts []string) (numbers []int, names []string) {
	numbers, seen := byFirstAppearance(texts)
	order, rank := sortedOrder(seen), make([]int, len(seen))
	for position, k := range order {
		rank[k], names = position, append(names, seen[k])
	}
	for i, k := range numbers {
		numbers[i] = rank[k]
	}
	return numbers, names
}

// sortedOrder returns the indices of names in their sorted order.
func sortedOrder(names []string) []int {
	order, values := counting(0, len(names)), make([]float64, len(names))
	for i, name := range names {
		var err error
		if values[i], err = strconv.ParseFloat(name, 64); err != nil {
			clear(values)
			break
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(values[a], values[b]), cmp.Compare(names[a], names[b])) })
	return order
}

// counting returns n numbers, going up from first.
func counting(first, n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = first + i
	}
	return numbers
}

// numberGroups puts each row without a group in one of its own.
func numberGroups(groups []string) []int {
	for i, group := range groups {
		if isBlank(group) {
			groups[i] = fmt.Sprint("\x00", i)
		}
	}
	numbers, _ := byFirstAppearance(groups)
	return numbers
}

func (r *reading) readLabels(ctx context.Context, sides []side) (err error) {
	if sides[0].roles[naming.Labels].Variable == nil {
		return r.labelByNeighbours(ctx, sides)
	}
	var lists [][]string
	for _, s := range sides {
		more, err := r.labelsOf(ctx, s)
		if err != nil {
			return err
		}
		lists = append(lists, more...)
	}
	r.setLabels(lists)
	r.noteLookalikes("classes", r.ClassNames)
	names, err := r.strings(ctx, r.mapping.ClassNames)
	if names != nil {
		r.rename(r.ClassNames, names, r.mapping.ClassNames)
	}
	return err
}

// noteLookalikes points out two names that may be one, typed in two ways.
func (r *reading) noteLookalikes(kind string, names []string) {
	seen := map[string]string{}
	for _, name := range names {
		key := strings.Join(strings.FieldsFunc(strings.ToLower(norm.NFKC.String(name)), func(c rune) bool {
			return unicode.IsSpace(c) || unicode.In(c, unicode.Cc, unicode.Cf) || c == '_'
		}), " ")
		key = strings.TrimRight(key, ".")
		if other, ok := seen[key]; ok {
			r.note("%+q and %+q are different %s, though they look alike: if they are one, spell them the same", other, name, kind)
			return
		}
		seen[key] = name
	}
}

// labelsOf returns the labels of each row of a side.
func (r *reading) labelsOf(ctx context.Context, s side) ([][]string, error) {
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
		if v.Kind == array.Numeric && strings.ContainsAny(text, ".I") {
			return nil, v.Errorf("%s holds %s, and labels must be whole numbers or text: map another variable to labels", v.Place(i), text)
		}
		if lists[i] = texts[i : i+1]; strings.ContainsAny(text, ";|") {
			lists[i] = splitAt(text, ";|")
			r.note("labels with ; or | are read as several labels")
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

// setLabels numbers the classes. Only if some row has no label, or several, does it
// make LabelSets.
func (r *reading) setLabels(lists [][]string) {
	var all []string
	unlabelled := 0
	for _, list := range lists {
		if all = append(all, list...); len(list) == 0 {
			all, unlabelled = append(all, noClass), unlabelled+1
		}
	}
	r.Labels, r.ClassNames = byFirstAppearance(all)
	if len(all) == len(lists) && unlabelled == 0 {
		return
	}
	numbers := r.Labels
	r.Labels, r.LabelSets = make([]int, len(lists)), make([][]int, len(lists))
	for i, list := range lists {
		own := numbers[:max(1, len(list))]
		numbers = numbers[len(own):]
		slices.Sort(own)
		r.Labels[i], r.LabelSets[i] = own[0], slices.Clip(slices.Compact(own[:len(list)]))
	}
	if unlabelled > 0 {
		r.note("rows without a label, which match no query: %d", unlabelled)
	}
}

// rename replaces numbers, counted from 0 or from 1, by their names. Numbers with
// gaps take the names in order, if there are as many. Junk keeps its name.
func (r *reading) rename(numbers, names []string, variable string) {
	var kept, values []int
	for _, k := range sortedOrder(numbers) {
		if n, err := strconv.Atoi(numbers[k]); err == nil && numbers[k] != junkClass {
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
	case low == 0 && high < len(names), low > 0 && high < len(names) && r.own(ownVersion) != nil:
	case low > 0 && high == len(names):
		first = 1
	default:
		r.note("%q is not used, since it is not clear which of its %d names go with the numbers %d to %d", variable, len(names), low, high)
		return
	}
	for i, k := range kept {
		numbers[k] = names[values[i]-first]
	}
}

// labelByNeighbours makes each query a class, which its true neighbours share.
func (r *reading) labelByNeighbours(ctx context.Context, sides []side) error {
	find := func(parts ...naming.Part) int {
		for _, part := range parts {
			if i := slices.IndexFunc(sides, func(s side) bool { return s.part == part }); i >= 0 {
				return i
			}
		}
		return -1
	}
	q, g := find(naming.Query, naming.Test), find(naming.Gallery, naming.Train)
	v, err := r.find(ctx, r.mapping.Neighbours)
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
	r.setLabels(lists)
	r.note("there are no labels, so a query's matches are its %d neighbours in %q", k, v.Name)
	return nil
}
