package audit

import (
	"cmp"
	"math"
	"slices"

	"ranklab/data"
	"ranklab/internal/linalg"
)

func labelColumns(s Subject) *Finding {
	columns := s.Survey.labelColumns
	if len(columns) == 0 {
		return nil
	}
	return warn(columns, "the features give the label away: %s (%s) follow the label or count the rows, so the score is too high. "+
		"Remove them, or list them under ignore in a dataset.toml", outOf(len(columns), s.Data.X.Cols, "columns"), places("column", columns))
}

// findLabelColumns looks for the ways in which a label gets among the features:
// copied or one-hot, with a little noise, or as the number of a row.
func (s *Survey) findLabelColumns(x data.Matrix) []int {
	const fewestRepeats = 10 // rows beyond the first of each class
	labelled := where(linalg.Counting(0, x.Rows), func(row int) bool { return s.class[row] >= 0 })
	if s.classes < 2 || len(labelled)-s.classes < fewestRepeats {
		return nil
	}
	columns := slices.Concat(s.fixedByLabel(x, labelled), s.nearlyFixedByLabel(x, labelled), counters(x))
	slices.Sort(columns)
	return slices.Compact(columns)
}

// fixedByLabel returns the columns that have one value in each class, where that
// cannot be chance. A column of a sparse set is often constant in a small class.
func (s *Survey) fixedByLabel(x data.Matrix, rows []int) []int {
	columns, first := linalg.Counting(0, x.Cols), slices.Repeat([]int{-1}, s.classes)
	for _, row := range rows {
		if class := s.class[row]; first[class] < 0 {
			first[class] = row
		} else if len(columns) > 0 {
			a, b := x.Row(row), x.Row(first[class])
			columns = slices.DeleteFunc(columns, func(j int) bool { return a[j] != b[j] })
		}
	}
	first = where(first, func(row int) bool { return row >= 0 })
	sizes := make([]float64, s.classes)
	for _, row := range rows {
		sizes[s.class[row]]++
	}
	return where(columns, func(j int) bool {
		if !slices.ContainsFunc(first, func(row int) bool { return x.At(row, j) != x.At(first[0], j) }) {
			return false
		}
		// A row that drew its value at random would repeat its class's with a
		// chance equal to that value's share of the column.
		share, logChance := map[float32]float64{}, 0.0
		for _, row := range first {
			share[x.At(row, j)] += sizes[s.class[row]] / float64(len(rows))
		}
		for _, row := range first {
			logChance += (sizes[s.class[row]] - 1) * math.Log(share[x.At(row, j)])
		}
		return logChance < math.Log(1e-7/float64(x.Cols))
	})
}

// nearlyFixedByLabel returns the columns of which the label explains over 99% of
// the variance, when it explains little of an ordinary column's.
func (s *Survey) nearlyFixedByLabel(x data.Matrix, rows []int) []int {
	const suspect, ordinary, mostTried = 0.15, 0.4, 8
	ratio := func(j int) float32 { return s.within[j] / s.between[j] }
	varying := where(linalg.Counting(0, x.Cols), func(j int) bool { return s.between[j] > 0 })
	if 2*len(where(varying, func(j int) bool { return ratio(j) > ordinary })) < len(varying) {
		return nil
	}
	suspects := where(varying, func(j int) bool { return ratio(j) > 0 && ratio(j) < suspect })
	slices.SortStableFunc(suspects, func(a, b int) int { return cmp.Compare(ratio(a), ratio(b)) })
	return where(suspects[:min(mostTried, len(suspects))], func(j int) bool {
		sums, sizes := make([]float64, s.classes), make([]float64, s.classes)
		var total, squares, explained float64
		zeros := 0
		for _, row := range rows {
			v := float64(x.At(row, j)) - float64(x.At(rows[0], j))
			sums[s.class[row]] += v
			sizes[s.class[row]]++
			total, squares = total+v, squares+v*v
			if x.At(row, j) == 0 {
				zeros++
			}
		}
		for class, sum := range sums {
			explained += sum * sum / sizes[class]
		}
		mean := total * total / float64(len(rows))
		return 2*zeros < len(rows) && explained-mean > 0.99*(squares-mean)
	})
}

// counters returns the columns that go up by one from row to row, but for a few
// jumps. In a file that is sorted by class, such a column tells the class.
func counters(x data.Matrix) []int {
	const mostJumps = 4 // the count may start again on each side
	return where(linalg.Counting(0, x.Cols), func(j int) bool {
		jumps := 0
		for row := 1; row < x.Rows && jumps <= mostJumps; row++ {
			if x.At(row, j) != x.At(row-1, j)+1 || x.At(row, j) == x.At(row-1, j) {
				jumps++
			}
		}
		return jumps <= mostJumps && x.Cols > 1
	})
}
