package audit

import (
	"slices"

	"github.com/zeebo/xxh3"

	"ranklab/data"
	"ranklab/experiments/internal/metrics"
	"ranklab/internal/linalg"
)

// strayShare is the share of copies that real collections have by accident, such
// as a photo that was uploaded twice. Fewer than that are not a finding.
const strayShare = 0.02

func noTrainingSide(s Subject) *Finding {
	if s.Source != nil && s.Source.Data.Fingerprint == s.Data.Fingerprint {
		s.Source = nil
	}
	if s.Source != nil || !s.lacksTrainingSide() || !s.Method.Supervised() {
		return nil
	}
	return stop(nil, "there is no training side, only queries and a gallery, so %s would learn from the labels of the %d gallery rows "+
		"that it is scored on. Add training rows (train_features and train_labels, or a training folder), give --train-data, "+
		"or use a method that needs no labels, such as euclidean", s.Method.Name, len(s.Data.Splits[0].Gallery))
}

func (s Subject) lacksTrainingSide() bool {
	return len(s.Split.Train) > 0 && len(s.Data.Splits) > 0 && s.Data.Splits[0].NoTrainingSide
}

// trainsOnItsOwnSide reports whether the training rows are meant to be apart from the test's.
func (s Subject) trainsOnItsOwnSide() bool {
	return s.Source == nil && len(s.Split.Train) > 0 && !s.lacksTrainingSide()
}

// beyondAccident reports whether so many of the tested rows have a copy among the
// others that it is a fault of the data.
func (s Subject) beyondAccident(copied, tested int, others []int) bool {
	share := float64(copied) / float64(max(1, tested))
	switch {
	case share < strayShare:
		return false
	case s.Survey.coarse: // equal rows are usual, so they must be far commoner across the sides than within one
		return s.Split.Fixed && share > s.Survey.repeated(others)+0.3
	}
	return s.Split.Fixed || s.Survey.repeated(linalg.Counting(0, s.Data.Len())) >= strayShare // or else it is one unlucky draw
}

// trainedOn returns the tested rows that are training rows or, beyond accident, copies of them.
func (s Subject) trainedOn(tested []int) []int {
	trained, copied := make([]bool, s.Data.Len()), make([]bool, s.Data.Len())
	for _, row := range s.Split.Train {
		trained[row], copied[s.Survey.original[row]] = true, true
	}
	copies := where(tested, func(row int) bool { return copied[s.Survey.original[row]] })
	if s.beyondAccident(len(copies), len(tested), s.Split.Train) {
		return copies
	}
	return where(copies, func(row int) bool { return trained[row] })
}

func trainedQueries(s Subject) *Finding {
	if !s.trainsOnItsOwnSide() {
		return nil
	}
	rows := s.trainedOn(s.Split.Queries)
	if len(rows) == 0 {
		return nil
	}
	return warn(rows, "%s (%s) are also trained on, themselves or as copies, so a method that learns scores too high. "+
		"Take them out of the training side", outOf(len(rows), len(s.Split.Queries), "queries"), places("row", rows))
}

func copiesInSource(s Subject) *Finding {
	if s.Source == nil || s.Survey.coarse {
		return nil
	}
	digest := func(d *data.Dataset, row int) uint64 { return xxh3.Hash(linalg.Bytes(d.X.Row(row))) }
	trained := map[uint64]bool{}
	for _, row := range s.Split.Train {
		trained[digest(s.Source.Data, row)] = true
	}
	rows := where(s.Split.Queries, func(row int) bool { return trained[digest(s.Data, row)] })
	if float64(len(rows)) < strayShare*float64(len(s.Split.Queries)) {
		return nil
	}
	return warn(rows, "%s (%s) are also among the training rows of %s, so a method that learns scores too high. Take them out of it",
		outOf(len(rows), len(s.Split.Queries), "queries"), places("row", rows), s.Source.Data.Name)
}

func trainedGallery(s Subject) *Finding {
	if !s.trainsOnItsOwnSide() || !s.UnseenClasses {
		return nil
	}
	rows := s.trainedOn(s.Split.Gallery)
	if len(rows) == 0 {
		return nil
	}
	return warn(rows, "%s (%s) are also trained on, themselves or as copies, so a method that learns scores too high. "+
		"Train on other rows", outOf(len(rows), len(s.Split.Gallery), "gallery rows"), places("row", rows))
}

func sharedIdentities(s Subject) *Finding {
	if !s.trainsOnItsOwnSide() || !s.UnseenClasses {
		return nil
	}
	train, tested := s.Split.Train, s.Split.Queries
	effect := "so a method that learns from labels scores too high"
	if own := s.Data.Splits; !s.Split.Fixed && len(own) > 0 && s.Data.Cameras != nil {
		train, tested = own[0].Train, slices.Concat(own[0].Query, own[0].Test)
		effect = "so the data's own split was set aside, and identities were split at random"
	}
	trained, people, shared := map[int]bool{}, map[int]bool{}, map[int]bool{}
	for _, row := range train {
		trained[s.Survey.class[row]] = true
	}
	var rows []int
	for _, row := range tested {
		if class := s.Survey.class[row]; class >= 0 {
			if people[class] = true; trained[class] {
				shared[class], rows = true, append(rows, row)
			}
		}
	}
	if len(shared) == 0 {
		return nil
	}
	return warn(rows, "%s (such as %q) are also trained on, %s. Train on other people; or, if each side numbers its own people, "+
		"give them different numbers", outOf(len(shared), len(people), "test identities"), s.Data.ClassNames[s.Data.Labels[rows[0]]], effect)
}

func queriesInGallery(s Subject) *Finding {
	const tried = 32
	if g := s.Data.GroundTruth; g != nil && !g.Revisited { // that is the classic rule
		return nil
	}
	split, original := s.Split, s.Survey.original
	hasCopy := make([]bool, len(original))
	for _, row := range split.Queries {
		hasCopy[original[row]] = true
	}
	placesOf := map[int][]int{} // in the gallery, of each query's copies
	for j, row := range split.Gallery {
		if hasCopy[original[row]] {
			placesOf[original[row]] = append(placesOf[original[row]], j)
		}
	}
	// A query's own row is no copy: each protocol has its rule for that.
	copiesOf := func(query int) []int {
		row := split.Queries[query]
		return where(placesOf[original[row]], func(j int) bool { return split.Gallery[j] != row })
	}
	suspects := where(linalg.Counting(0, len(split.Queries)), func(query int) bool { return len(copiesOf(query)) > 0 })
	if !s.beyondAccident(len(suspects), len(split.Queries), split.Gallery) {
		return nil
	}
	verdicts := make([]metrics.Verdict, len(split.Gallery))
	counts := func(query int) bool {
		split.Judge(query, verdicts)
		return slices.ContainsFunc(copiesOf(query), func(j int) bool { return verdicts[j] == metrics.Relevant })
	}
	// Judging every query costs as much as ranking, and in many sets the camera
	// rule ignores all the copies. A sample shows that.
	step := max(1, len(suspects)/tried)
	if !slices.ContainsFunc(linalg.Counting(0, len(suspects)/step), func(i int) bool { return counts(suspects[i*step]) }) {
		return nil
	}
	rows := where(suspects, counts)
	if !s.beyondAccident(len(rows), len(split.Queries), split.Gallery) {
		return nil
	}
	for i, query := range rows {
		rows[i] = split.Queries[query]
	}
	return warn(rows, "%s (%s) are also in the gallery, where each finds its own copy first, so the score is too high. "+
		"Take the copies out, or give each the camera of its query, which the market protocol then ignores",
		outOf(len(rows), len(split.Queries), "queries"), places("row", rows))
}

// sidesDiffer finds features that were normalised on one side only.
func sidesDiffer(s Subject) *Finding {
	const times, fewest = 2, 5
	if !s.Split.Fixed || len(s.Survey.length) == 0 || s.Survey.coarse {
		return nil
	}
	lengths := func(rows []int) (shortest, longest float64) {
		shortest = s.Survey.length[rows[0]]
		for _, row := range rows {
			shortest, longest = min(shortest, s.Survey.length[row]), max(longest, s.Survey.length[row])
		}
		return shortest, longest
	}
	if len(s.Split.Gallery) < fewest {
		return nil
	}
	least, most := lengths(s.Split.Gallery)
	for i, rows := range [][]int{s.Split.Queries, s.Split.Train} {
		if len(rows) < fewest || i > 0 && s.Source != nil {
			continue
		}
		if shortest, longest := lengths(rows); shortest > times*most || least > times*longest {
			return warn(nil, "the %d %s have lengths of %.3g to %.3g, and the gallery's rows of %.3g to %.3g, as if only one side was normalised. "+
				"Prepare all sides alike", len(rows), []string{"queries", "training rows"}[i], shortest, longest, least, most)
		}
	}
	return nil
}
