package protocol

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/internal/linalg"
)

var landmark = Entry{
	Name: "landmark", Summary: "20 random queries per class, at most a fifth of it; the rest are both training set and database",
	Tasks: []algos.Task{algos.Hashing}, Splits: 3,
	Params:  slices.Concat([]algos.Param{untagged, scale, database, direction, ignoreGroup, queriesPerClass, vocabulary, TrainSize}, metricOptions),
	Metrics: []string{"map@50", "precision@50", "map"}, Curve: "precision-scope",
	NoQueries: "it takes at most a fifth of a class, so some class needs five or more images",
	splitter:  withinClasses{}, notes: noteUntagged,
	claim: func(d *data.Dataset, task algos.Task) claim {
		return claimIf(task == algos.Hashing || task == algos.AnyTask && d.Cameras == nil, byTask)
	},
}

// withinClasses draws its queries from the classes that it trains on.
type withinClasses struct{}

func noteUntagged(p Protocol) []string {
	switch count := p.Data.Len() - len(p.tagged(linalg.Counting(0, p.Data.Len()))); {
	case count == 0:
		return nil
	case p.Options.Choice("untagged") == "drop":
		return []string{fmt.Sprintf("%d images without tags are dropped (protocol.untagged=keep searches them too)", count)}
	default:
		return []string{fmt.Sprintf("%d images without tags are searched but not trained on", count)}
	}
}

// tagged returns the rows that have a tag. Data with no tags at all loses none.
func (p Protocol) tagged(rows []int) []int {
	tags := p.Data.Tags
	if len(tags.Index) == 0 {
		return rows
	}
	return filter(rows, func(row int) bool { return tags.Start[row+1] > tags.Start[row] })
}

// searchesTrainingRows reports whether the database of one of the data's own splits
// holds a training row.
func searchesTrainingRows(s data.Split) bool {
	trained := slices.Sorted(slices.Values(s.Train))
	return len(s.Train) == 0 || len(s.Gallery) == 0 || slices.ContainsFunc(s.Gallery, func(row int) bool {
		_, found := slices.BinarySearch(trained, row)
		return found
	})
}

func (w withinClasses) test(p Protocol, own *data.Split, rng *rand.Rand) Split {
	drop := p.Options.Choice("untagged") == "drop"
	if own == nil {
		rows := linalg.Counting(0, p.Data.Len())
		if drop {
			rows = p.tagged(rows)
		}
		return w.validation(p, rows, rng)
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

// validation takes some queries from each class, at most a fifth of it. The
// rest are the database, and those of them that have tags the training set.
func (withinClasses) validation(p Protocol, rows []int, rng *rand.Rand) Split {
	var queries, rest []int
	for _, class := range byClass(p.Data, Classed(p.Data, rows)) {
		class = shuffled(class, rng)
		n := min(p.Options.Int("queries"), len(class)/5)
		queries, rest = append(queries, class[:n]...), append(rest, class[n:]...)
	}
	rest = shuffled(append(rest, p.distractors(rows)...), rng)
	return Split{Train: p.tagged(rest), Queries: queries, Gallery: rest}
}

// folds makes each fifth of every class the queries once.
func (withinClasses) folds(p Protocol, rows []int, rng *rand.Rand) []Split {
	var dealt []int
	for _, class := range byClass(p.Data, Classed(p.Data, rows)) {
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
		rest = shuffled(append(rest, p.distractors(rows)...), rng)
		folds[f] = Split{Train: rest, Queries: queries, Gallery: rest}
	}
	return folds
}
