package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/format/array"
	"ranklab/data/internal/naming"
)

// FromMemory checks a set that a program has filled in. It takes the set's fields for
// the variables of a file, so the result is what that file would give.
func FromMemory(ctx context.Context, given dataset.Set) (*dataset.Set, error) {
	if given.X.Rows < 1 || given.X.Cols < 1 || len(given.X.Data) != given.X.Rows*given.X.Cols {
		return nil, fmt.Errorf("its X is %d×%d and holds %d values: give it a row of features for each image", given.X.Rows, given.X.Cols, len(given.X.Data))
	}
	if g := given.GroundTruth; g != nil && (len(given.Splits) != 1 || len(g.Queries) == 0 || max(len(g.Easy), len(g.Hard), len(g.Junk)) > len(g.Queries)) {
		return nil, errors.New("a GroundTruth needs one split, and a query for each of its lists")
	}
	splits := given.Splits
	given.Splits = nil
	for _, set := range given.LabelSets {
		if slices.ContainsFunc(set, func(class int) bool { return class < 0 || class >= len(given.ClassNames) }) {
			return nil, fmt.Errorf("LabelSets holds %v, and its classes must count the %d ClassNames from 0", set, len(given.ClassNames))
		}
	}
	d := &dataset.Set{Name: cmp.Or(given.Name, "matrices"), Pictures: given.Pictures}
	src := newSource(Mapping{Protocol: given.Protocol, TestIdentities: given.TestIdentities}, &d.Log, dataset.Options{})
	arrays := ArraysOf(&given)
	for _, name := range slices.Sorted(maps.Keys(arrays)) {
		src.main.Variables = append(src.main.Variables, array.Of(name, arrays[name]))
	}
	if err := cmp.Or(src.validate(), guessVariables(ctx, src, meaningsOf(src.main.Variables))); err != nil {
		return nil, err
	}
	if err := assemble(ctx, src, d); err != nil {
		return nil, err
	}
	for k, s := range splits {
		rows := dataset.Division{naming.Train: s.Train, naming.Test: s.Test, naming.Query: s.Query, naming.Gallery: s.Gallery}
		for part, listed := range rows {
			if rows[part] = slices.Compact(slices.Sorted(slices.Values(listed))); len(listed) > 0 && (rows[part][0] < 0 || slices.Max(listed) >= d.Len()) {
				return nil, fmt.Errorf("split %d lists rows from %d to %d, and the set's are 0 to %d", k+1, rows[part][0], slices.Max(listed), d.Len()-1)
			}
		}
		if s.NoTrainingSide {
			rows[naming.Train] = nil
		}
		if d.AddSplit(rows); len(d.Splits) <= k {
			return nil, fmt.Errorf("split %d leaves nothing to train or to test on", k+1)
		}
	}
	return d, finish(ctx, src, d)
}
