package data

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"ranklab/data/internal/format/array"
	"ranklab/data/internal/naming"
)

// division lists the rows of each part.
type division [naming.Validation + 1][]int

// splitBySides makes the split that the sides, or a column of their names, give.
func (r *reading) splitBySides(ctx context.Context, sides []side) error {
	var rows division
	column, err := r.find(ctx, r.mapping.Split)
	if err != nil {
		return err
	}
	if column.Variable == nil {
		for _, s := range sides {
			rows[s.part] = counting(s.from, s.rows)
		}
		r.addSplit(rows)
		return nil
	}
	words, err := side{rows: r.Len()}.entries(ctx, column.Variable, true)
	if err != nil {
		return err
	}
	for i, word := range words {
		part, ok := naming.ParsePart(word)
		if !ok {
			return column.Errorf("%s holds %q: use train, test, query, gallery or validation", column.Place(i), word)
		}
		rows[part] = append(rows[part], i)
	}
	r.addSplit(rows)
	return nil
}

// addSplit works out what the parts are for. Test rows of the training classes are
// queries against the training rows; those of other classes are left for the
// protocol to divide.
func (r *reading) addSplit(rows division) {
	s := Split{Train: rows[naming.Train], Test: rows[naming.Test], Query: rows[naming.Query], Gallery: rows[naming.Gallery]}
	if n := len(rows[naming.Validation]); n > 0 {
		r.note("its %d validation rows are on no side of the split, since tuning cuts its own from the training rows", n)
	}
	switch {
	case s.Test == nil:
	case s.Query != nil && s.Gallery != nil:
		r.note("its test rows are on no side of the split, since it has queries and a gallery")
		s.Test = nil
	case s.Query != nil:
		s.Gallery, s.Test = s.Test, nil
	case s.Gallery != nil || r.shareClasses(s.Train, s.Test):
		s.Query, s.Test = s.Test, nil
	}
	if s.Train == nil {
		s.Train = s.Gallery
	}
	if s.Train == nil || s.Query == nil && s.Test == nil {
		return
	}
	switch {
	case s.Query != nil && s.Gallery == nil:
		s.Gallery = s.Train
	case s.Query != nil && r.Cameras != nil:
		r.Protocol = "market"
	}
	r.Splits = append(r.Splits, s)
}

// shareClasses reports whether most of the test rows have a class that is trained on.
func (r *reading) shareClasses(train, test []int) bool {
	trained := make([]bool, len(r.ClassNames))
	for _, i := range train {
		for _, class := range r.classesOf(i) {
			trained[class] = true
		}
	}
	shared := 0
	for _, i := range test {
		if slices.ContainsFunc(r.classesOf(i), func(class int) bool { return trained[class] }) {
			shared++
		}
	}
	return 2*shared > len(test)
}

func (d *Dataset) classesOf(row int) []int {
	if d.LabelSets != nil {
		return d.LabelSets[row]
	}
	return d.Labels[row : row+1]
}

// knownSplits returns the mapping for a file of splits whose names tell enough.
func knownSplits(f *file) (m Mapping) {
	if v, _ := array.Find(f.variables, "parti/1/trnSet"); v != nil {
		m.Splits = SplitMapping{Train: "parti/*/trnSet", Test: "parti/*/tstSet", Over: "identities"}
	}
	for _, c := range meaningsOf(f.variables) {
		if entry := m.entry(c.Role, c.Part); c.Role == naming.RowNumbers && entry != nil {
			*entry = c.Name
		}
	}
	return m
}

func isSplitFile(f *file) bool { return knownSplits(f).Splits != SplitMapping{} }

// importSplits replaces the set's splits by those that the mapping lists.
func (r *reading) importSplits(ctx context.Context) (err error) {
	m, f := r.mapping.Splits, r.main
	if m == (SplitMapping{}) {
		return nil
	}
	if m.File != "" {
		if f, err = r.open(ctx, within(r.folder, m.File)); err != nil {
			return err
		}
	}
	r.Splits = nil
	if m.Train+m.Test+m.Query+m.Gallery == "" {
		if isCUHK03(f) {
			return r.about(f.path, r.importTestSets(ctx, f))
		}
		known := knownSplits(f).Splits
		if known == (SplitMapping{}) {
			return r.about(f.path, errors.New("its names do not tell the splits: give train and test, or query and gallery, under [splits]"))
		}
		if known.First = m.First; m.Over != "" {
			known.Over = m.Over
		}
		m = known
	}
	return r.about(f.path, r.importLists(ctx, f, m))
}

func (r *reading) importLists(ctx context.Context, f *file, m SplitMapping) error {
	members, err := r.numbered(ctx, f, m.Over)
	if err != nil {
		return err
	}
	references := []string{naming.Train: m.Train, naming.Test: m.Test, naming.Query: m.Query, naming.Gallery: m.Gallery}
	lists, count := make([][][]int, len(references)), 0
	for part, reference := range references {
		v, err := r.findFrom(ctx, f, reference)
		if err == nil && v.Variable != nil {
			lists[part], err = numberLists(ctx, v.Variable, len(members))
		}
		if err != nil {
			return err
		}
		count = max(count, len(lists[part]))
	}
	first := r.firstNumber(m, slices.Concat(slices.Concat(lists...)...), len(members), ending(f.path) == ".mat")
	for k := range count {
		var rows division
		for part, list := range lists {
			if list == nil {
				continue
			}
			if len(list) != count {
				return fmt.Errorf("%q lists %d splits, and another side lists %d", references[part], len(list), count)
			}
			if rows[part], err = rowsOf(list[k], first, members); err != nil {
				return fmt.Errorf("%q, split %d: %w", references[part], k+1, err)
			}
		}
		r.addSplit(r.completed(rows))
	}
	if len(r.Splits) == 0 {
		return errors.New("its splits leave nothing to train or to test on")
	}
	return nil
}

// completed gives the rows that a split does not list to the one side that it lacks.
func (r *reading) completed(rows division) division {
	listed := make([]bool, r.Len())
	for _, i := range slices.Concat(rows[:]...) {
		listed[i] = true
	}
	rest := slices.DeleteFunc(counting(0, r.Len()), func(i int) bool { return listed[i] })
	switch {
	case len(rest) == 0:
	case rows[naming.Test] == nil && rows[naming.Query] == nil:
		rows[naming.Test] = rest
	case rows[naming.Train] == nil && rows[naming.Gallery] == nil:
		rows[naming.Train] = rest
	}
	return rows
}

// numbered returns the rows that each number of a split stands for. Where the file
// lists pictures by name, the numbers count those.
func (r *reading) numbered(ctx context.Context, f *file, over string) (members [][]int, err error) {
	if over == "identities" {
		byClass := make([][]int, len(r.ClassNames))
		for i, class := range r.Labels {
			byClass[class] = append(byClass[class], i)
		}
		for _, class := range sortedOrder(r.ClassNames) {
			members = append(members, byClass[class])
		}
		return members, nil
	}
	rows := counting(0, r.Len())
	if list, _ := array.Find(f.variables, "filelist"); list != nil && f != r.main && r.Names != nil {
		names, err := list.Strings(ctx)
		if err == nil {
			rows, err = matchNames(names, r.Names)
		}
		if err != nil {
			return nil, fmt.Errorf("its filelist is not that of this set: %w", err)
		}
	}
	return slices.Collect(slices.Chunk(rows, 1)), nil
}

// numberLists reads a vector as one list, and cells or a matrix as several. A mask
// over all n members becomes the negated numbers, from 1, of those it marks.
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
