package answers

import (
	"cmp"
	"context"
	"slices"

	"ranklab/experiments"
)

// Confusion says how much the queries of one class are answered with another.
//
// A query with R matches should find just those in its first R results. Share is the
// part of those places that TakenFor holds, as a mean over the queries of Label. So a
// class's shares add up to 1 − its R-precision.
type Confusion struct {
	Label, TakenFor int
	Share           float64
	// Queries lists those that it befell, as places in Trained.Queries, the worst first.
	Queries []int
}

// Confusions returns the pairs of classes that the queries in Sample confuse, the
// largest share first. A row with several labels counts as of its first. Under a
// ground truth, the rows that match no query are no class, and are left out.
func Confusions(ctx context.Context, t *experiments.Trained) ([]Confusion, error) {
	labels, asked := t.Dataset.Labels, map[int]bool{}
	for _, row := range t.Queries {
		asked[labels[row]] = true
	}
	scored, shares := map[int]int{}, map[[2]int]map[int]float64{} // by class; by pair, then query
	for _, query := range Sample(t) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		ranking, label, matches := t.Ranking(query), labels[t.Queries[query]], 0
		for _, m := range ranking {
			if m.Relevant {
				matches++
			}
		}
		scored[label] += min(matches, 1)
		for _, m := range ranking[:matches] {
			// Where relevance is listed per query, a miss may be of the query's own class.
			if pair := [2]int{label, labels[m.Row]}; !m.Relevant && pair[0] != pair[1] && (t.Dataset.GroundTruth == nil || asked[pair[1]]) {
				if shares[pair] == nil {
					shares[pair] = map[int]float64{}
				}
				shares[pair][query] += 1 / float64(matches)
			}
		}
	}
	var confusions []Confusion
	for pair, byQuery := range shares {
		c := Confusion{Label: pair[0], TakenFor: pair[1]}
		for query := range byQuery {
			c.Queries = append(c.Queries, query)
		}
		slices.SortFunc(c.Queries, func(a, b int) int { return cmp.Or(cmp.Compare(byQuery[b], byQuery[a]), a-b) })
		for _, query := range c.Queries {
			c.Share += byQuery[query] / float64(scored[c.Label])
		}
		confusions = append(confusions, c)
	}
	slices.SortFunc(confusions, func(a, b Confusion) int {
		return cmp.Or(cmp.Compare(b.Share, a.Share), len(b.Queries)-len(a.Queries), a.Label-b.Label, a.TakenFor-b.TakenFor)
	})
	return confusions, nil
}
