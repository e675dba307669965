package importer

import (
	"math"
	"slices"

	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// nearestLists lists, for each query, rows of the gallery that are said to be its nearest.
type nearestLists struct {
	queries, gallery linalg.Matrix
	lists            [][]int
	first            int // the number of the gallery's first row
}

// fits reports whether every number is that of a row.
func (t *nearestLists) fits() bool {
	return !slices.ContainsFunc(t.lists, func(list []int) bool {
		return slices.ContainsFunc(list, func(n int) bool { return n < t.first || n >= t.first+t.gallery.Rows })
	})
}

// agreement is how a sample of a ground truth fares under one distance.
type agreement struct {
	queries int
	// wrong counts the queries with an unlisted row that is nearer than a listed one.
	wrong int
	// rank is the mean share of the unlisted rows that are nearer than a listed one:
	// 0 for the true neighbours, and 1/2 for rows drawn at random.
	rank float64
}

func (a agreement) isExact() bool { return a.wrong == 0 }

// isChance needs a few queries, since one may be unlucky.
func (a agreement) isChance() bool { return a.queries >= 5 && a.rank > 0.3 }

// agreement searches evenly spaced rows of the gallery for evenly spaced queries, so that
// it takes a small part of a second whatever their numbers.
func (t *nearestLists) agreement(distance string) (a agreement) {
	const mostQueries, mostValues = 32, 1 << 22
	step := 1 + t.gallery.Rows*t.gallery.Cols/mostValues
	ranks := make([]float64, min(mostQueries, len(t.lists)))
	parallel.Each(len(ranks), func(k int) { ranks[k] = t.rankOfListed(k*len(t.lists)/len(ranks), distance, step) })
	for _, rank := range ranks {
		if rank > 0 {
			a.wrong, a.rank = a.wrong+1, a.rank+rank/float64(len(ranks))
		}
	}
	a.queries = len(ranks)
	return a
}

// rankOfListed is agreement's rank for one query.
func (t *nearestLists) rankOfListed(query int, distance string, step int) float64 {
	x, isListed := t.queries.Row(query), map[int]bool{}
	var listed []float64
	for _, n := range t.lists[query] {
		value, _ := separation(distance, x, t.gallery.Row(n-t.first))
		listed, isListed[n-t.first] = append(listed, value), true
	}
	slices.Sort(listed)
	overtaken, pairs := 0, 0
	for row := 0; row < t.gallery.Rows; row += step {
		value, slack := separation(distance, x, t.gallery.Row(row))
		// A query that is also in the gallery is often left out of its own list.
		if isListed[row] || slices.Equal(x, t.gallery.Row(row)) || math.IsNaN(value) {
			continue
		}
		nearer, _ := slices.BinarySearch(listed, math.Nextafter(value+slack, math.Inf(1)))
		overtaken, pairs = overtaken+len(listed)-nearer, pairs+len(listed)
	}
	return float64(overtaken) / float64(max(1, pairs))
}

// separation returns a value that grows with the distance, and how far rounding in single
// precision may have moved it when the ground truth was made.
func separation(distance string, x, y []float32) (value, slack float64) {
	const rounding = 1e-5
	var xy, xx, yy float64
	for j := range x {
		a, b := float64(x[j]), float64(y[j])
		xy, xx, yy = xy+a*b, xx+a*a, yy+b*b
	}
	switch distance {
	case "cosine":
		return -xy / max(math.Sqrt(xx*yy), math.SmallestNonzeroFloat64), rounding
	case "dot":
		return -xy, rounding * math.Sqrt(xx*yy)
	}
	return xx + yy - 2*xy, rounding * (xx + yy)
}
