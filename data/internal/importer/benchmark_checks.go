package importer

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/relevance"
	"ranklab/internal/linalg"
)

// A ground truth that is joined to the wrong rows gives a score all the same. So it is
// held to the rows: matches lie nearer to their query than other rows do.

// Bounds on the mean rank of matches, which is 0 at best and 1/2 for rows drawn at random.
const (
	nearlyRandom = 0.42
	clearGain    = 0.05 // by which one reading of a file beats another
)

// joinChecked joins a ground truth to the rows, and tells of any doubt that they are its own.
func joinChecked(l *relevance.Lists, d *dataset.Set, queries, database relevance.Rows) (j relevance.Joined, err error) {
	if j, err = l.Join(queries, database, &d.Log); err != nil {
		return j, err
	}
	if other := l.CountedOtherwise(); other != nil && strangeness(d, j) > nearlyRandom-clearGain {
		if shifted, err := other.Join(queries, database, new(dataset.Log)); err == nil && strangeness(d, shifted) < strangeness(d, j)-2*clearGain {
			d.Notes, *l, j = append(d.Notes, other.Notes...), *other, shifted
		}
	}
	if d.X.Rows == 0 || queries.Names != nil && database.Names != nil {
		return j, nil
	}
	const doubt = "it is the ground truth of another set, or the rows are in another order"
	rank, n := meanRank(d.X, j.Queries, matchesOf(j, 0)), len(j.Queries)
	atChance := rank > nearlyRandom || rank > 0.9*meanRank(d.X, j.Queries, othersMatches(j))
	switch lastFifth := j.Database[len(j.Database)*4/5]; {
	// Further rows are distractors at the end only if the order holds up to there.
	case j.Distractors != nil && database.Names == nil && (atChance || meanRank(d.X, j.Queries, matchesOf(j, lastFifth)) > nearlyRandom):
		return j, fmt.Errorf("its database has %d pictures, there are %d rows without names, and the matches are no nearer to their queries than other rows: "+
			"%s. Add names, or put any distractors last", len(j.Database), len(j.Database)+len(j.Distractors), doubt)
	case atChance:
		d.Warn("the matches of the %d queries are no nearer to them than other rows: %s. Add a variable called names", n, doubt)
	case queries.Names == nil && len(queries.Numbers) == n && meanRank(d.X, inOrderOfNames(l, j.Queries), matchesOf(j, 0)) < rank-clearGain:
		d.Warn("the %d queries fit the ground truth better if they are sorted by name, and are read in its own order: put them in the order of qimlist, or add query_names", n)
	}
	return j, nil
}

// meanRank returns the share of the rows that are nearer to a query, by the cosine, than
// one of its list. It is NaN if too few are listed to tell.
func meanRank(x linalg.Matrix, queries []int, lists [][]int) float64 {
	const fewest = 20
	sample, asked := nearestLists{gallery: x}, []int(nil)
	for i, list := range lists {
		if len(list) > 0 {
			sample.lists, asked = append(sample.lists, list), append(asked, queries[i])
		}
	}
	if len(slices.Concat(lists...)) < fewest {
		return math.NaN()
	}
	sample.queries = linalg.Gather(x, asked)
	return sample.agreement("cosine").rank
}

// matchesOf lists each query's matches from a row on, but for the queries' own pictures.
func matchesOf(j relevance.Joined, from int) [][]int {
	return dataset.Gathered(linalg.Counting(0, len(j.Queries)), func(i int) []int {
		return slices.DeleteFunc(slices.Concat(j.Easy[i], j.Hard[i]), func(row int) bool { return row < from || slices.Contains(j.Pictured, row) })
	})
}

// othersMatches gives each query the matches of one far from it in the order, unless they share any.
func othersMatches(j relevance.Joined) [][]int {
	own := matchesOf(j, 0)
	return dataset.Gathered(linalg.Counting(0, len(own)), func(i int) []int {
		if other := own[(i+len(own)/2)%len(own)]; !slices.ContainsFunc(other, func(row int) bool { return slices.Contains(own[i], row) }) {
			return other
		}
		return nil
	})
}

// inOrderOfNames returns the row that each query would have, had its rows been sorted by name.
func inOrderOfNames(l *relevance.Lists, rows []int) []int {
	sorted := make([]int, len(rows))
	for place, query := range dataset.SortedOrder(dataset.Gathered(linalg.Counting(0, len(rows)), func(i int) string { return l.Queries[i].Name })) {
		sorted[query] = rows[place]
	}
	return sorted
}

// strangeness says how unlike their queries the matches are: by their features or, before
// there are any, by the share whose names differ from the query's in more than a number.
func strangeness(d *dataset.Set, j relevance.Joined) float64 {
	if d.X.Rows > 0 {
		return meanRank(d.X, j.Queries, matchesOf(j, 0))
	}
	stem := func(row int) string {
		return strings.TrimRight(strings.TrimSuffix(d.Names[row], path.Ext(d.Names[row])), "0123456789")
	}
	unlike, all := 20.0, 20.0 // so that a few names decide nothing
	for i, matches := range matchesOf(j, 0) {
		for _, row := range matches {
			if all++; stem(row) != stem(j.Queries[i]) {
				unlike++
			}
		}
	}
	return unlike / all
}
