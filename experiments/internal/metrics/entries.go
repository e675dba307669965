package metrics

import (
	"math"
	"slices"
)

// Entries declares the metrics.
var Entries = []Entry{
	{Name: "map", Title: "mAP", Help: "the mean of the precision at each relevant item, over the whole ranking",
		of: func(q *query, _ Metric) float64 { return q.ap }},
	{Name: "map@K", Title: "mAP@K", Help: "the same over the first K, divided by the hits found there, as hashing papers do",
		of: func(q *query, m Metric) float64 { return q.averagePrecisionAt(m.k, q.options.ByRelevant) }},
	{Name: "map@r", Title: "MAP@R", Help: "the same over the first R, divided by R, where R is the number of relevant items",
		of: func(q *query, _ Metric) float64 { return q.averagePrecisionAt(len(q.ranks), true) }},
	{Name: "precision@K", Title: "precision@K", Help: "the share of relevant items in the first K",
		of: func(q *query, m Metric) float64 { return q.precision(m.k) }},
	{Name: "r-precision", Title: "R-precision", Help: "the share of relevant items in the first R",
		of: func(q *query, _ Metric) float64 { return q.precision(len(q.ranks)) }},
	{Name: "mp@K", Title: "mP@K", Help: "the precision in the first K, or up to the last relevant item if that comes sooner, as on Revisited Oxford",
		of: func(q *query, m Metric) float64 { return q.precision(min(m.k, q.last())) }},
	{Name: "minp", Title: "mINP", Help: "the precision at the last relevant item",
		of: func(q *query, _ Metric) float64 { return q.precision(q.last()) }},
	{Name: "rankK", Title: "rank-K", Help: "the share of queries whose first match is within rank K: a point of the CMC curve",
		of: hitRate},
	{Name: "recall@K", Title: "recall@K", Help: "the hit rate, as metric learning calls it: the same as rankK",
		of: hitRate},
	{Name: "N-recall@K", Title: "N-recall@K", Needs: Neighbours,
		Help: "the recall of approximate search: the share of the N true nearest neighbours that are in the first K; labels play no part",
		of:   neighbourRecall},
	{Name: "ndcg@K", Title: "NDCG@K", Help: "the discounted gain of the first K over the best possible, where g shared labels gain 2^g − 1",
		of: normalisedGain},
	{Name: "hamming-precision@K", Title: "precision (radius K)", Needs: Codes, Beside: "hamming-success@K",
		Help: "the share of relevant items within Hamming distance K, and 0 if there are no items",
		of: func(q *query, m Metric) float64 {
			found := q.withinRadius(m.k)
			return float64(q.within(found)) / float64(max(found, 1))
		}},
	{Name: "hamming-success@K", Title: "non-empty (radius K)", Needs: Codes, Help: "the share of queries that find any item within Hamming distance K",
		of: func(q *query, m Metric) float64 { return float64(min(q.withinRadius(m.k), 1)) }},
}

func hitRate(q *query, m Metric) float64 { return float64(min(q.within(m.k), 1)) }

// normalisedGain is DCG = Σ_(i≤k) (2^g_i − 1)/log₂(i + 1), over that of the best order.
func normalisedGain(q *query, m Metric) float64 {
	var found, best float64
	gains := make([]float64, len(q.ranks))
	for i, item := range q.items(q.verdicts) {
		if gains[i] = 1; q.task.SharedLabels != nil {
			gains[i] = math.Exp2(float64(q.task.SharedLabels(q.number, item))) - 1
		}
		if int(q.ranks[i]) <= m.k {
			found += gains[i] / math.Log2(float64(q.ranks[i])+1)
		}
	}
	slices.Sort(gains)
	for i := range min(m.k, len(gains)) {
		best += gains[len(gains)-1-i] / math.Log2(float64(i)+2)
	}
	return found / best
}

// neighbourRecall takes as relevant the n exact nearest items, and any that tie
// with the last of them. It counts no more than n hits.
func neighbourRecall(q *query, m Metric) float64 {
	var nearest []float32 // the n least so far, ascending
	for j, distance := range q.exact {
		if q.verdicts[j] != Ignored && (len(nearest) < m.n || distance < nearest[m.n-1]) {
			at, _ := slices.BinarySearch(nearest, distance)
			nearest = slices.Insert(nearest[:min(len(nearest), m.n-1)], at, distance)
		}
	}
	if len(nearest) == 0 {
		return math.NaN()
	}
	truth := slices.Clone(q.verdicts)
	for j, distance := range q.exact {
		if truth[j] != Ignored {
			if truth[j] = Irrelevant; distance <= nearest[len(nearest)-1] {
				truth[j] = Relevant
			}
		}
	}
	hits := q.second.rank(q.distances, truth, Mean).within(m.k)
	return float64(min(hits, len(nearest))) / float64(len(nearest))
}
