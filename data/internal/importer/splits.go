package importer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/disk"
	"ranklab/data/internal/format"
	"ranklab/data/internal/format/array"
	"ranklab/data/internal/naming"
	"ranklab/internal/linalg"
)

// splitBySides makes a split from the mapping's sides, or from a variable that says
// train, test, query or gallery for each row.
func splitBySides(ctx context.Context, src *source, d *dataset.Set, sides []side) error {
	var rows dataset.Division
	column, err := src.find(ctx, src.Split)
	if err != nil {
		return err
	}
	if column.Variable == nil {
		for _, s := range sides {
			rows[s.part] = linalg.Counting(s.from, s.rows)
		}
		d.AddSplit(rows)
		return nil
	}
	words, err := side{rows: d.Len()}.entries(ctx, column.Variable, true)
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
	d.AddSplit(rows)
	return nil
}

// knownSplits returns the mapping for a file of splits whose names tell enough.
func knownSplits(f *format.File) (m Mapping) {
	if v, _ := array.Find(f.Variables, "parti/1/trnSet"); v != nil {
		m.Splits = SplitMapping{Train: "parti/*/trnSet", Test: "parti/*/tstSet", Over: "identities"}
	}
	for _, c := range meaningsOf(f.Variables) {
		if entry := m.entry(c.Role, c.Part); c.Role == naming.RowNumbers && entry != nil {
			*entry = c.Name
		}
	}
	return m
}

func isSplitFile(f *format.File) bool { return knownSplits(f).Splits != SplitMapping{} }

// importSplits replaces the set's splits by those that the mapping lists.
func importSplits(ctx context.Context, src *source, d *dataset.Set) (err error) {
	m, f := src.Splits, src.main
	if m == (SplitMapping{}) {
		return nil
	}
	if m.File != "" {
		if f, err = src.open(ctx, disk.Within(src.folder, m.File)); err != nil {
			return err
		}
	}
	d.Splits = nil
	if m.Train+m.Test+m.Query+m.Gallery == "" {
		if isCUHK03(f) {
			return src.about(f.Path, importTestSets(ctx, src, d, f))
		}
		known := knownSplits(f).Splits
		if known == (SplitMapping{}) {
			return src.about(f.Path, errors.New("its names do not tell the splits: give train and test, or query and gallery, under [splits]"))
		}
		if known.First = m.First; m.Over != "" {
			known.Over = m.Over
		}
		m = known
	}
	return src.about(f.Path, importLists(ctx, src, d, f, m))
}

// importLists adds a split for each list of numbers that m names in f.
func importLists(ctx context.Context, src *source, d *dataset.Set, f *format.File, m SplitMapping) error {
	members, err := numbered(ctx, src, d, f, m.Over)
	if err != nil {
		return err
	}
	references := []string{naming.Train: m.Train, naming.Test: m.Test, naming.Query: m.Query, naming.Gallery: m.Gallery}
	lists, count := make([][][]int, len(references)), 0
	for part, reference := range references {
		v, err := src.findFrom(ctx, f, reference)
		if err == nil && v.Variable != nil {
			lists[part], err = numberLists(ctx, v.Variable, len(members))
		}
		if err != nil {
			return err
		}
		count = max(count, len(lists[part]))
	}
	first := firstNumber(src.Log, m, slices.Concat(slices.Concat(lists...)...), len(members), disk.Ending(f.Path) == ".mat")
	for k := range count {
		var rows dataset.Division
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
		d.AddSplit(d.Completed(rows))
	}
	if len(d.Splits) == 0 {
		return errors.New("its splits leave nothing to train or to test on")
	}
	return nil
}

// numbered returns the rows that each number in a list stands for: an identity's, or
// a single row. If the file of splits has a filelist, rows are counted in its order.
func numbered(ctx context.Context, src *source, d *dataset.Set, f *format.File, over string) (members [][]int, err error) {
	if over == "identities" {
		byClass := make([][]int, len(d.ClassNames))
		for i, class := range d.Labels {
			byClass[class] = append(byClass[class], i)
		}
		for _, class := range dataset.SortedOrder(d.ClassNames) {
			members = append(members, byClass[class])
		}
		return members, nil
	}
	rows := linalg.Counting(0, d.Len())
	if list, _ := array.Find(f.Variables, "filelist"); list != nil && f != src.main && d.Names != nil {
		names, err := list.Strings(ctx)
		if err == nil {
			rows, err = dataset.MatchNames(names, d.Names)
		}
		if err != nil {
			return nil, fmt.Errorf("its filelist is not that of this set: %w", err)
		}
	}
	return slices.Collect(slices.Chunk(rows, 1)), nil
}
