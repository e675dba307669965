package metrics

import "slices"

// outcome says where one query's relevant items were ranked.
type outcome struct {
	ranks    []int32 // of the relevant items, ascending, from 1
	items    []int32 // their places in the gallery
	size     int     // of the ranking, without ignored items
	expected float64 // AP over all orders of ties
}

func (o outcome) last() int { return int(o.ranks[len(o.ranks)-1]) }

// within returns the number of relevant items among the first k.
func (o outcome) within(k int) int {
	hits, _ := slices.BinarySearch(o.ranks, int32(k+1))
	return hits
}

func (o outcome) precision(k int) float64 { return float64(o.within(k)) / float64(min(k, o.size)) }

// precisionSum adds the precision at each of the first hits relevant items.
func (o outcome) precisionSum(hits int) (sum float64) {
	for i, rank := range o.ranks[:hits] {
		sum += float64(i+1) / float64(rank)
	}
	return sum
}

func (o outcome) averagePrecision(form Form) float64 {
	if form == Expected {
		return o.expected
	}
	sum := o.precisionSum(len(o.ranks))
	if form == Trapezoid { // average each with the precision one rank earlier, which is 1 at the start
		for i, rank := range o.ranks {
			if rank == 1 {
				sum++
			} else {
				sum += float64(i) / float64(rank-1)
			}
		}
		sum /= 2
	}
	return sum / float64(len(o.ranks))
}

func (o outcome) averagePrecisionAt(k int, byRelevant bool) float64 {
	hits := o.within(k)
	if byRelevant {
		return o.precisionSum(hits) / float64(min(k, len(o.ranks)))
	}
	return o.precisionSum(hits) / float64(max(hits, 1))
}
