package protocol

import (
	"math/rand/v2"
	"slices"

	"ranklab/data"
)

// tagged returns the rows that have a tag. Data with no tags at all loses none.
func (p Protocol) tagged(rows []int) []int {
	tags := p.Data.Tags
	if len(tags.Index) == 0 {
		return rows
	}
	return filter(rows, func(row int) bool { return tags.Start[row+1] > tags.Start[row] })
}

func (p Protocol) landmarkTest(own *data.Split, rng *rand.Rand) Split {
	drop := p.Options.Choice("untagged") == "drop"
	if own == nil {
		rows := allRows(p.Data)
		if drop {
			rows = p.tagged(rows)
		}
		return p.drawQueries(rows, rng)
	}
	// The file chose its queries, and a query needs no tags, so all are kept.
	queries, train, gallery := slices.Concat(own.Query, own.Test), own.Train, own.Gallery
	if len(gallery) == 0 {
		gallery = train
	}
	if len(train) == 0 {
		train = gallery
	}
	if tagged := p.tagged(gallery); drop && len(tagged) > 0 {
		gallery = tagged
	}
	s := Split{Queries: queries, Gallery: shuffled(gallery, rng)}
	if s.Train = s.Gallery; !slices.Equal(p.tagged(train), gallery) {
		s.Train = shuffled(p.tagged(train), rng)
	}
	return s
}

// drawQueries takes some queries from each class, at most a fifth of it. The
// rest are the database, and those of them that have tags the training set.
func (p Protocol) drawQueries(rows []int, rng *rand.Rand) Split {
	var queries, rest []int
	for _, class := range byClass(p.Data, rows) {
		class = shuffled(class, rng)
		n := min(p.Options.Int("queries"), len(class)/5)
		queries, rest = append(queries, class[:n]...), append(rest, class[n:]...)
	}
	rest = shuffled(rest, rng)
	return Split{Train: p.tagged(rest), Queries: queries, Gallery: rest}
}

// landmarkFolds makes each fifth of every class the queries once.
func (p Protocol) landmarkFolds(rows []int, rng *rand.Rand) []Split {
	var dealt []int
	for _, class := range byClass(p.Data, rows) {
		dealt = append(dealt, shuffled(class, rng)...)
	}
	folds := make([]Split, Folds)
	for f := range folds {
		var queries, rest []int
		for i, row := range dealt {
			if i%Folds == f {
				queries = append(queries, row)
			} else {
				rest = append(rest, row)
			}
		}
		rest = shuffled(rest, rng)
		folds[f] = Split{Train: rest, Queries: queries, Gallery: rest}
	}
	return folds
}
