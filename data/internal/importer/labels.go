package importer

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/format/array"
	"ranklab/data/internal/format/table"
	"ranklab/data/internal/naming"
	"ranklab/internal/linalg"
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
		return nil // its neighbours stand in, once the features are there
	}
	read := make([]sideLabels, len(sides))
	for i, s := range sides {
		if read[i], err = labelsOf(ctx, src.Log, s); err != nil {
			return err
		}
	}
	if err := alignLabels(src.Log, read); err != nil {
		return err
	}
	var lists [][]string
	for _, labels := range read {
		lists = append(lists, labels.lists...)
	}
	d.SetLabels(lists)
	names, err := src.strings(ctx, src.ClassNames)
	if names != nil {
		rename(src, d.ClassNames, names, src.ClassNames)
	}
	if src.own(ownVersion) == nil || src.own(ownDistance) == nil { // most rows of a benchmark are nobody's neighbour
		d.MarkUnlabelled()
	}
	d.NoteLookalikes("classes", d.ClassNames)
	return err
}

// sideLabels is the labels of each row of a side.
type sideLabels struct {
	side
	lists [][]string
	width int // of a matrix with a column for each class; otherwise 0
}

func (l sideLabels) name() string { return l.roles[naming.Labels].Name }

func labelsOf(ctx context.Context, log *dataset.Log, s side) (l sideLabels, err error) {
	l.side = s
	v := s.roles[naming.Labels].Variable
	switch {
	case v.CheckMatrix() == nil && (!v.IsVector() || v.Len() != s.rows):
		l.lists, err = hotLabels(ctx, s, v)
		l.width = v.Len() / max(1, s.rows)
		return l, err
	case v.Kind == array.Cell && v.Len() == s.rows:
		l.lists, err = v.Lists(ctx)
		return l, err
	}
	texts, err := s.entries(ctx, v, false)
	if err != nil {
		return l, err
	}
	if l.lists, l.width = printedLists(texts); l.lists != nil {
		return l, nil
	}
	l.lists = make([][]string, len(texts))
	for i, text := range texts {
		if v.Kind == array.Numeric && strings.ContainsAny(text, ".I") { // a fraction, or Inf
			return l, v.Errorf("%s holds %s, and labels must be whole numbers or text: map another variable to labels", v.Place(i), text)
		}
		if l.lists[i] = texts[i : i+1]; strings.ContainsAny(text, ";|") {
			l.lists[i] = splitAt(text, ";|")
			log.Note("labels with ; or | are read as several labels")
		}
	}
	return l, nil
}

// printedLists reads labels that are all lists as Python prints them: "['a', 'b']",
// "[3, 7]", or rows of a 0/1 matrix, whose width it then gives. Otherwise it returns nil.
func printedLists(texts []string) (lists [][]string, width int) {
	hot := true
	for _, text := range texts {
		if !isBlank(text) && (!strings.HasPrefix(text, "[") || !strings.HasSuffix(text, "]")) {
			return nil, 0
		}
		items, _ := table.ListItems(text)
		if quoted := quotedItem.FindAllStringSubmatch(text, -1); quoted != nil {
			items = dataset.Gathered(linalg.Counting(0, len(quoted)), func(k int) string { return quoted[k][1] + quoted[k][2] })
		}
		if !isBlank(text) {
			width = cmp.Or(width, len(items))
			hot = hot && len(items) == width && !slices.ContainsFunc(items, func(item string) bool { return !hotItem.MatchString(item) })
		}
		lists = append(lists, items)
	}
	if !hot || width < 2 {
		return lists, 0
	}
	for i, items := range lists {
		lists[i] = nil
		for column, item := range items {
			if item[0] == '1' || item == "True" {
				lists[i] = append(lists[i], strconv.Itoa(column))
			}
		}
	}
	return lists, width
}

var (
	quotedItem = regexp.MustCompile(`'([^']*)'|"([^"]*)"`)
	hotItem    = regexp.MustCompile(`^((0|-?1)(\.0*)?|True|False)$`)
)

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
			} else if value != -1 && hot.Cols == 2 {
				return nil, v.Errorf("sample %d holds %v, and a matrix of labels must hold 0 and 1: if its two columns are an identity and a camera, "+
					"save them apart as labels and cameras; or map another variable to labels", i+1, value)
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
