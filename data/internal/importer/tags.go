package importer

import (
	"context"
	"math"
	"slices"
	"strings"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/format/array"
	"ranklab/data/internal/naming"
	"ranklab/internal/linalg"
)

func readTags(ctx context.Context, src *source, d *dataset.Set, sides []side) error {
	switch first := sides[0].roles[naming.Tags].Variable; {
	case first == nil:
		return nil
	case first.CheckMatrix() == nil:
		return readTagMatrix(ctx, src, d, sides)
	}
	var lists [][]string
	for _, s := range sides {
		more, err := tagLists(ctx, s)
		if err != nil {
			return err
		}
		lists = append(lists, more...)
	}
	if !slices.ContainsFunc(lists, func(list []string) bool { return len(list) > 1 }) {
		splitTags(lists)
	}
	setTags(d, lists)
	return nil
}

// tagLists returns each row's texts, of which there are several in cells or in a
// matrix of text.
func tagLists(ctx context.Context, s side) ([][]string, error) {
	v := s.roles[naming.Tags].Variable
	lists := make([][]string, s.rows)
	switch {
	case v == nil:
		return lists, nil
	case v.Kind == array.Cell && v.Len() == s.rows:
		return v.Lists(ctx)
	}
	texts, err := v.Strings(ctx)
	if err != nil {
		return nil, err
	}
	rows, cols := v.Size(array.ByRows)
	if v.IsVector() {
		rows, cols = v.Len(), 1
	}
	if rows != s.rows {
		return nil, s.wrongLength(v)
	}
	for k, text := range texts {
		i := k / cols
		if v.Kind == array.Cell {
			i = k % rows
		}
		lists[i] = append(lists[i], text)
	}
	return lists, nil
}

// splitTags cuts each row's one text at semicolons, commas and bars if any row
// has one, and else at spaces.
func splitTags(lists [][]string) {
	const marks = ";,|"
	marked := slices.ContainsFunc(lists, func(list []string) bool { return len(list) == 1 && strings.ContainsAny(list[0], marks) })
	for i, list := range lists {
		switch text := strings.Join(list, ""); {
		case strings.HasPrefix(text, "['") && strings.HasSuffix(text, "]"), text == "[]": // a list, as pandas writes one
			lists[i] = splitAt(text[1:len(text)-1], ",")
			for k, tag := range lists[i] {
				lists[i][k] = strings.Trim(tag, `'"`)
			}
		case marked:
			lists[i] = splitAt(text, marks)
		default:
			lists[i] = strings.Fields(text)
		}
	}
}

func splitAt(text, marks string) (pieces []string) {
	for piece := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune(marks, c) }) {
		if piece = strings.TrimSpace(piece); piece != "" {
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

// setTags makes a 0/1 column for each tag, in sorted order.
func setTags(d *dataset.Set, lists [][]string) {
	for i := range lists {
		lists[i] = slices.DeleteFunc(lists[i], func(tag string) bool { return tag == "" })
	}
	numbers, vocabulary := dataset.InSortedOrder(slices.Concat(lists...))
	if len(vocabulary) == 0 {
		d.Note("no row has a tag")
		return
	}
	d.Tags, d.Vocabulary = linalg.Sparse{Cols: len(vocabulary)}, vocabulary
	var columns []int32
	for _, list := range lists {
		columns = columns[:0]
		for _, n := range numbers[:len(list)] {
			columns = append(columns, int32(n))
		}
		slices.Sort(columns)
		columns, numbers = slices.Compact(columns), numbers[len(list):]
		d.Tags.AppendRow(columns, slices.Repeat([]float32{1}, len(columns)))
	}
}

func readTagMatrix(ctx context.Context, src *source, d *dataset.Set, sides []side) (err error) {
	for i, s := range sides {
		tags, err := tagMatrix(ctx, s, d.Tags.Cols)
		switch {
		case err != nil:
			return err
		case i == 0:
			d.Tags = tags
		case tags.Cols != d.Tags.Cols:
			return s.roles[naming.Tags].Errorf("it has %d tags, and %q has %d", tags.Cols, sides[0].roles[naming.Tags].Name, d.Tags.Cols)
		default:
			for row := range tags.Rows {
				d.Tags.AppendRow(tags.Row(row))
			}
		}
	}
	if len(d.Tags.Value) == 0 {
		d.Tags = linalg.Sparse{}
		src.Note("no row has a tag")
		return nil
	}
	d.DenseText = slices.ContainsFunc(d.Tags.Value, func(v float32) bool { return v < 0 || float64(v) != math.Trunc(float64(v)) })
	if d.Vocabulary, err = src.strings(ctx, src.Vocabulary); d.Vocabulary != nil && len(d.Vocabulary) != d.Tags.Cols {
		src.Note("%q is not used, since it has %d names for %d tags", src.Vocabulary, len(d.Vocabulary), d.Tags.Cols)
		d.Vocabulary = nil
	}
	return err
}

// tagMatrix reads a side's tags. A side without any gets empty rows of that width.
func tagMatrix(ctx context.Context, s side, width int) (linalg.Sparse, error) {
	v := s.roles[naming.Tags].Variable
	if v == nil {
		return linalg.Sparse{Rows: s.rows, Cols: width, Start: make([]int, s.rows+1)}, nil
	}
	axis, err := s.axisOf(v)
	if err != nil {
		return linalg.Sparse{}, err
	}
	return v.SparseRows(ctx, axis)
}
