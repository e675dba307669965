package importer

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/format/array"
)

// numberLists reads a vector as one list of numbers, and cells or a matrix as several.
func numberLists(ctx context.Context, v *array.Variable, n int) (lists [][]int, err error) {
	if v.Kind == array.Cell {
		texts, err := v.Lists(ctx)
		for i := 0; i < len(texts) && err == nil; i++ {
			lists = append(lists, nil)
			lists[i], err = wholeNumbers(v, texts[i], n)
		}
		return lists, err
	}
	texts, err := v.Strings(ctx)
	if err != nil {
		return nil, err
	}
	rows, cols := v.Size(array.ByRows)
	if v.IsVector() {
		rows, cols = 1, v.Len()
	}
	for i := 0; i < rows && cols > 0 && err == nil; i++ {
		row := make([]string, cols)
		for j := range row {
			if row[j] = texts[i*cols+j]; v.ColumnMajor && v.Kind == array.Numeric {
				row[j] = texts[j*rows+i]
			}
		}
		lists = append(lists, nil)
		lists[i], err = wholeNumbers(v, row, n)
	}
	return lists, err
}

// wholeNumbers parses one list. A list of n zeros and ones is a mask over all n
// members. The member k that it marks is returned as -1-k, which tells it from a
// number that may still count from 0 or from 1.
func wholeNumbers(v *array.Variable, texts []string, n int) ([]int, error) {
	numbers := make([]int, len(texts))
	for i, text := range texts {
		var err error
		if numbers[i], err = strconv.Atoi(text); err != nil || numbers[i] < 0 {
			return nil, v.Errorf("it holds %q, which is not the number of a row or an identity", text)
		}
	}
	if len(numbers) != n || n <= 2 || slices.Max(numbers) > 1 {
		return numbers, nil
	}
	var marked []int
	for i, mark := range numbers {
		if mark == 1 {
			marked = append(marked, -1-i)
		}
	}
	return marked, nil
}

// firstNumber tells whether lists count their n members from 0 or from 1.
func firstNumber(log *dataset.Log, m SplitMapping, numbers []int, n int, matlab bool) int {
	first := 0
	switch {
	case m.First != nil:
		return *m.First
	case slices.Contains(numbers, 0) || !slices.ContainsFunc(numbers, func(k int) bool { return k > 0 }):
		return 0
	case slices.Contains(numbers, n):
		return 1
	case matlab:
		first = 1
	}
	log.Note("the splits are taken to count from %d, as is usual for such a file; first under [splits] says otherwise", first)
	return first
}

// rowsOf returns the rows of the listed members, ascending.
func rowsOf(numbers []int, first int, members [][]int) (rows []int, err error) {
	for _, number := range slices.Compact(slices.Sorted(slices.Values(numbers))) {
		k := number - first
		if number < 0 { // from a mask
			k = -1 - number
		}
		if k < 0 || k >= len(members) {
			return nil, fmt.Errorf("it holds %d, and this set counts from %d to %d: the splits are those of another set", number, first, first+len(members)-1)
		}
		rows = append(rows, members[k]...)
	}
	slices.Sort(rows)
	return rows, nil
}
