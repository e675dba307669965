package audit

import (
	"math"
	"slices"

	"ranklab/data"
	"ranklab/internal/linalg"
)

func tooFewClasses(s Subject) *Finding {
	if s.Survey.classes >= 2 || s.Data.GroundTruth != nil {
		return nil
	}
	return stop(nil, "there are fewer than two classes among its %d rows, so every ranking would score the same: check the labels", s.Data.Len())
}

func sameRows(s Subject) *Finding {
	const fewest, leastShare = 4, 0.02
	survey, rows := s.Survey, s.Data.Len()
	count := make([]int, rows)
	for _, original := range survey.original {
		count[original]++
	}
	commonest := slices.Index(count, slices.Max(count))
	copies := where(linalg.Counting(0, rows), func(row int) bool { return survey.original[row] == commonest })
	mixed := slices.ContainsFunc(copies, func(row int) bool { return survey.class[row] != survey.class[commonest] })
	switch {
	case len(copies) == rows:
		return stop(copies, "all %d rows have the same features, so there is nothing to rank by: check how they were made", rows)
	case survey.coarse || !mixed || len(copies) < fewest || float64(len(copies)) < leastShare*float64(rows):
		return nil
	}
	return warn(copies, "%s (%s) have the same features, though their labels differ, as when an extraction fails or is cut short. "+
		"Make them again, or remove them", outOf(len(copies), rows, "rows"), places("row", copies))
}

// outOfRange finds values whose squares single precision cannot hold. Standardising
// works on the values themselves, so it has a far wider range.
func outOfRange(s Subject) *Finding {
	x, length := s.Data.X, s.Survey.length
	if len(length) == 0 {
		return nil
	}
	const longest, widestStandardised = 1e18, 1e37
	least := 1e-17
	if s.Standardised {
		least = 1e-27
	}
	large := where(linalg.Counting(0, x.Rows), func(row int) bool {
		return length[row] > longest && (!s.Standardised || largestIn(x, row) > widestStandardised)
	})
	if len(large) > 0 {
		return stop(large, "values up to %.2g in %s (%s) overflow single precision once they are squared: "+
			"scale the features down, or mend those rows", largestIn(x, large...), outOf(len(large), x.Rows, "rows"), places("row", large))
	}
	if slices.Max(length) > 1e-12 {
		return nil
	}
	if largest := largestIn(x, linalg.Counting(0, x.Rows)...); largest > 0 && largest < least {
		return stop(nil, "no value in its %d rows is above %.2g, which vanishes in single precision once it is squared: scale the features up", x.Rows, largest)
	}
	return nil
}

func largestIn(x data.Matrix, rows ...int) (largest float64) {
	for _, row := range rows {
		for _, v := range x.Row(row) {
			largest = max(largest, math.Abs(float64(v)))
		}
	}
	return largest
}

// Offset returns the length of the rows' mean over their root-mean-square distance
// from it, as a sample of them gives it. It is 0 if they do not vary.
func Offset(x data.Matrix, rows []int) float64 {
	const sampled = 16
	if len(rows) < 2 || x.Rows == 0 {
		return 0
	}
	sample := make([]int, min(sampled, len(rows)))
	for i := range sample {
		sample[i] = rows[i*len(rows)/len(sample)]
	}
	picked := linalg.Gather(x, sample)
	mean := linalg.ColumnMeans(picked)
	spread := linalg.SumSquares(linalg.Centred(picked, mean).Data) / float64(len(sample))
	if spread == 0 {
		return 0
	}
	return math.Sqrt(linalg.SumSquares(mean) / spread)
}

// FarOffset is the Offset past which rows must be centred. A distance is worked out
// as |a|² + |b|² − 2a·b, so an offset of 100 costs four of its seven digits.
const FarOffset = 100

func farFromOrigin(s Subject) *Finding {
	const unresolved = 3e5 // the rows then differ only in their last five bits
	switch offset := Offset(s.Data.X, linalg.Counting(0, s.Data.X.Rows)); {
	case offset > unresolved:
		return warn(nil, "the features lie %.2g times further from the origin than from each other, and single precision keeps "+
			"little of their differences. Subtract their mean before you save them", offset)
	case s.Centred:
		return warn(nil, "the features lie %.0f times further from the origin than from each other, which single precision cannot resolve, "+
			"so the training rows' mean was subtracted first. That keeps Euclidean distances, but changes cosines. Centre them yourself to choose how", offset)
	}
	return nil
}
