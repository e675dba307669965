package metrics

import "slices"

// outcome says where one query's relevant items were ranked.
type outcome struct {
	ranks []int32 // of the relevant items, ascending, from 1
	size  int     // of the ranking, without ignored items
	ap    float64 // in the form that was asked for
	hits  []hit   // in the gallery's order
	// These count what lies in earlier buckets. Whole distances each have a bucket.
	itemsBefore, hitsBefore []int32
}

// items returns the relevant items' places in the gallery, in the order of ranks.
func (o outcome) items(verdicts []Verdict) []int {
	items, hits := make([]int, len(o.hits)), o.hits
	for j, verdict := range verdicts {
		if verdict == Relevant {
			items[o.hitsBefore[hits[0].bucket]+hits[0].nth], hits = j, hits[1:]
		}
	}
	return items
}

// withinRadius returns the number of items up to a whole distance.
func (o outcome) withinRadius(radius int) int {
	if radius+1 >= len(o.itemsBefore) {
		return o.size
	}
	return int(o.itemsBefore[radius+1])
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
