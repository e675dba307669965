package audit

import (
	"fmt"
	"math"

	"ranklab/experiments/internal/metrics"
	"ranklab/internal/linalg"
)

func allMatch(s Subject) *Finding {
	const nearlyAll = 0.95
	switch share := s.Separation.MatchShare(); {
	case s.Separation.Telling == 0 && s.Separation.Matched > 0:
		return stop(nil, "every gallery item that counts is a match for each of the %d queries, so any ranking would be perfect: "+
			"check the labels, and that the gallery holds other classes too", s.Separation.Matched)
	case share > nearlyAll:
		return warn(nil, "%.0f%% of the gallery matches the average query, so a random ranking would score nearly as well. "+
			"Check the labels: one of them may be on almost every row", 100*share)
	}
	return nil
}

func fewMatches(s Subject) *Finding {
	sep := s.Separation
	if 2*sep.Matched >= sep.Queries {
		return nil
	}
	return warn(nil, "%s have no match in the gallery, and the score leaves them out. Check that both sides name their labels "+
		"and cameras alike", outOf(sep.Queries-sep.Matched, sep.Queries, "queries"))
}

func allTied(s Subject) *Finding {
	sep := s.Separation
	if 10*sep.Tied <= sep.Telling {
		return nil
	}
	return warn(nil, "%s are at the same distance from the whole gallery, so they are ranked at random. "+
		"The codes or vectors have collapsed: check the features and the method's settings", outOf(sep.Tied, sep.Telling, "queries"))
}

// zeroDistances finds queries in their own gallery where there are no features to
// compare. Whole numbers are left alone, as equal codes are usual.
func zeroDistances(s Subject) *Finding {
	const nearZero = 0.005 // of the next distance
	if s.Elsewhere == nil || s.Elsewhere.Distances.Rows == 0 {
		return nil
	}
	distances, verdicts := s.Elsewhere.Distances, make([]metrics.Verdict, s.Elsewhere.Distances.Cols)
	queries := where(linalg.Counting(0, distances.Rows), func(query int) bool {
		s.Split.Judge(query, verdicts)
		first, next, match, whole := float32(math.Inf(1)), float32(math.Inf(1)), false, true
		for j, d := range distances.Row(query) {
			if verdicts[j] == metrics.Ignored {
				continue
			}
			if whole = whole && d == float32(int32(d)); d < first {
				first, next, match = d, first, verdicts[j] == metrics.Relevant
			} else {
				next = min(next, d)
			}
		}
		return match && !whole && next > 0 && abs(first) < nearZero*next
	})
	if float64(len(queries)) < max(2, 5*strayShare*float64(distances.Rows)) {
		return nil
	}
	return warn(queries, "%s are at distance zero from their first match, so they seem to be in their own gallery, and the score is too high. "+
		"Take them out of the gallery, or set those distances to infinity", outOf(len(queries), distances.Rows, "queries"))
}

func betterOtherwise(s Subject) *Finding {
	file := s.Elsewhere
	if file == nil {
		return nil
	}
	for _, way := range []struct {
		score      func() float64
		seen, mend string
	}{
		{file.Transposed, "the distances are square, and their transpose scores far better",
			"They must have a row for each query: transpose them if they have a row for each gallery item"},
		{file.AsIndices, "each row of the distances holds every gallery item's number, as from argsort, and read so they score far better",
			"If they list the items in order, name them indices"},
	} {
		if way.score == nil {
			continue
		}
		if other := way.score(); other >= 1.5*file.MAP && other >= file.MAP+0.1 {
			return warn(nil, "%s: a mAP of %.3f against %.3f. %s", way.seen, other, file.MAP, way.mend)
		}
	}
	return nil
}

// chance compares the ranking with a random one, by how often a match comes before
// a non-match. It speaks only if there are enough queries to be sure.
func chance(s Subject) *Finding {
	const sure, poor, fair = 3, 0.45, 0.6 // standard errors; shares of pairs in order
	sep := s.Separation
	if sep.Telling == 0 || sep.Tied == sep.Telling {
		return nil
	}
	inOrder, noise := sep.InOrder()
	measured := fmt.Sprintf("over %d queries, a match comes before a non-match %.0f%% of the time", sep.Telling, 100*inOrder)
	switch {
	case inOrder < poor && inOrder < 0.5-sure*noise && s.Elsewhere != nil:
		return warn(nil, "the ranking is worse than chance: %s. The values look like similarities, and reversed they give a mAP of %.3f. "+
			"Smaller must rank first: negate them", measured, s.Elsewhere.Reversed())
	case inOrder < poor && inOrder < 0.5-sure*noise:
		return warn(nil, "the ranking is worse than chance: %s. Check that the labels belong to these rows, "+
			"and that the method gives distances, not similarities", measured)
	case inOrder < 0.5+sure*noise && inOrder+2*noise < fair && sep.FirstsBeyondChance() < sure:
		return warn(nil, "the ranking is no better than chance: %s. Check that the labels belong to these rows, in this order, "+
			"and that the method has learned something", measured)
	}
	return nil
}
