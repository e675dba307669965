package metrics

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"ranklab/algos"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// Verdict is what a gallery item is to a query.
type Verdict uint8

// The verdicts.
const (
	Irrelevant Verdict = iota
	Relevant
	Ignored // taken out of the ranking
)

// Task is a set of queries to score against a gallery. Equal distances rank in
// the gallery's order, which the caller must have shuffled.
type Task struct {
	Queries, Gallery int
	Distances        algos.Scorer
	// Levels, if positive, says that distances are whole numbers below it, which
	// allows a counting sort.
	Levels int
	// Judge is behind the curves and every metric with a plain name.
	Judge Judge
	// Judgements holds further judges by name: "hard" is behind map-hard.
	Judgements map[string]Judge
	// SharedLabels, if set, grades a relevant item. Without it each shares one.
	SharedLabels func(query, item int) int
	// Exact, if set, prepares the distances of exact search.
	Exact func() algos.Scorer
}

// Judge fills in the verdict on every gallery item for one query.
type Judge func(query int, verdicts []Verdict)

// blockEntries bounds the distances that one worker holds at a time.
const blockEntries = 4 << 20

// Score ranks the gallery for each query, a block of queries at a time.
func Score(ctx context.Context, task Task, options Options) (Scores, error) {
	var wanted []Metric
	var exact algos.Scorer
	for _, name := range append(Standard(options.Scope), options.Further...) {
		m, err := Parse(name, slices.Collect(maps.Keys(task.Judgements)))
		if err != nil {
			return Scores{}, err
		}
		if m.Needs == Codes && task.Levels == 0 || m.Needs == Neighbours && task.Exact == nil ||
			slices.ContainsFunc(wanted, func(other Metric) bool { return other.Name == name }) {
			continue
		}
		if wanted = append(wanted, m); m.Needs == Neighbours && exact == nil {
			exact = task.Exact()
		}
	}
	scopes, summaries := curveScopes(task.Gallery), make([]summary, task.Queries)
	block := max(1, min(192, blockEntries/max(task.Gallery, 1)))
	if task.Levels > 0 { // no matrix product to amortise, so stay in cache
		block = min(block, 16)
	}
	err := parallel.Try(ctx, (task.Queries+block-1)/block, func(b int) error {
		from := b * block
		distances := algos.NewMatrix(min(block, task.Queries-from), task.Gallery)
		task.Distances(from, distances)
		if row := linalg.FirstNonFinite(distances); row >= 0 {
			return fmt.Errorf("the distances of query %d hold NaN or an infinite value: the model's numbers may have overflowed", from+row+1)
		}
		truth := algos.NewMatrix(distances.Rows, 0)
		if exact != nil {
			truth = algos.NewMatrix(distances.Rows, task.Gallery)
			exact(from, truth)
		}
		for i := range distances.Rows {
			q := query{task: &task, options: &options, number: from + i, distances: distances.Row(i), exact: truth.Row(i)}
			summaries[from+i] = q.summarise(wanted, scopes)
		}
		return nil
	})
	if err != nil {
		return Scores{}, err
	}
	return combine(summaries, wanted, scopes)
}

// summarise scores one query, ranking it once under each judgement that is wanted.
func (q query) summarise(wanted []Metric, scopes []int) summary {
	t := q.task
	judged := func(judge Judge) *query {
		q := q
		q.verdicts = make([]Verdict, t.Gallery)
		judge(q.number, q.verdicts)
		q.outcome = rank(q.distances, q.verdicts, t.Levels, q.options.Form)
		return &q
	}
	s, under := summary{values: make([]float64, len(wanted))}, map[string]*query{"": judged(t.Judge)}
	tied := !slices.ContainsFunc(q.distances, func(d float32) bool { return d != q.distances[0] })
	s.separation = separationOf(under[""].outcome, tied)
	if q := under[""]; len(q.ranks) > 0 {
		s.addCurves(q, scopes)
	}
	for i, m := range wanted {
		if under[m.judgement] == nil {
			under[m.judgement] = judged(t.Judgements[m.judgement])
		}
		s.values[i] = math.NaN()
		if q := under[m.judgement]; len(q.ranks) > 0 || m.Needs == Neighbours {
			s.values[i] = m.of(q, m)
		}
	}
	return s
}

// rank finds the ranks of the relevant items without sorting the gallery. It puts
// the items in buckets of rising distance, such that a bucket with a relevant item
// holds one distance only. That item's rank is then the size of all the earlier
// buckets, plus its place in its own.
func rank(distances []float32, verdicts []Verdict, levels int, form Form) outcome {
	buckets := make([]int32, len(distances))
	if levels > 0 {
		for j, d := range distances {
			buckets[j] = int32(d)
		}
	} else {
		levels = bucketByRelevant(distances, verdicts, buckets)
	}
	type hit struct{ bucket, place, item int32 }
	var hits []hit
	sizes, relevant := make([]int32, levels), make([]int32, levels)
	for j, bucket := range buckets {
		if verdicts[j] == Ignored {
			continue
		}
		sizes[bucket]++
		if verdicts[j] == Relevant {
			hits = append(hits, hit{bucket, sizes[bucket], int32(j)})
			relevant[bucket]++
		}
	}
	o := outcome{ranks: make([]int32, len(hits)), items: make([]int32, len(hits))}
	itemsBefore, hitsBefore, found := make([]int32, levels), make([]int32, levels), int32(0)
	for b := range levels {
		itemsBefore[b], hitsBefore[b] = int32(o.size), found
		if form == Expected && relevant[b] > 0 {
			o.expected += tiedPrecisionSum(int(sizes[b]), int(relevant[b]), o.size, int(found)) / float64(len(hits))
		}
		o.size += int(sizes[b])
		found += relevant[b]
	}
	for _, h := range hits {
		o.ranks[hitsBefore[h.bucket]], o.items[hitsBefore[h.bucket]] = itemsBefore[h.bucket]+h.place, h.item
		hitsBefore[h.bucket]++
	}
	return o
}

// bucketByRelevant gives bucket 2i+1 to the items at the i-th distinct distance
// of a relevant item, and bucket 2i to those just nearer. It returns the number
// of buckets.
func bucketByRelevant(distances []float32, verdicts []Verdict, buckets []int32) int {
	var edges []float32
	for j, verdict := range verdicts {
		if verdict == Relevant {
			edges = append(edges, distances[j])
		}
	}
	slices.Sort(edges)
	edges = append(slices.Compact(edges), float32(math.Inf(1)))
	for j, d := range distances {
		low := 0
		for span := len(edges); span > 1; span -= span / 2 { // a search without unpredictable branches
			step := 0
			if edges[low+span/2-1] < d {
				step = span / 2
			}
			low += step
		}
		buckets[j] = int32(2 * low)
		if edges[low] == d {
			buckets[j]++
		}
	}
	return 2 * len(edges)
}

// tiedPrecisionSum is the expected sum of precisions at the relevant ones among
// n tied items, r of them relevant, that follow some items and hits. Place p is
// relevant with chance r/n, and then has (p−1)(r−1)/(n−1) tied hits before it.
func tiedPrecisionSum(n, r, itemsBefore, hitsBefore int) (sum float64) {
	others := float64(r-1) / float64(max(n-1, 1))
	for p := 1; p <= n; p++ {
		sum += (float64(hitsBefore+1) + float64(p-1)*others) / float64(itemsBefore+p)
	}
	return sum * float64(r) / float64(n)
}
