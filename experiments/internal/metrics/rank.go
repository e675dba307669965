package metrics

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"ranklab/internal/linalg"
)

// distances holds one query's distance to each gallery item: whole numbers below
// levels, or if that is 0, any values.
type distances struct {
	counts []uint16
	levels int
	values []float32
}

// tied reports whether all are the same.
func (d distances) tied() bool { return allEqual(d.counts) && allEqual(d.values) }

func allEqual[T comparable](values []T) bool {
	return !slices.ContainsFunc(values, func(v T) bool { return v != values[0] })
}

// ranker holds the buffers that one query's ranking leaves to the next.
type ranker struct {
	hits                  []hit
	ranks, buckets, sizes []int32
}

// hit is a relevant item. It has a place in its bucket, from 1, and is the nth hit there, from 0.
type hit struct{ bucket, place, nth int32 }

// rank finds the ranks of the relevant items without sorting the gallery. It puts
// the items in buckets of rising distance, such that a bucket with a relevant item
// holds one distance only. That item's rank is then the size of all the earlier
// buckets, plus its place in its own. The outcome is valid until the next call.
func (r *ranker) rank(d distances, verdicts []Verdict, form Form) outcome {
	var o outcome
	if d.levels > 0 {
		r.sizes = resized(r.sizes, 1<<16)
		clear(r.sizes[:d.levels])
		o = fill(d.counts, r.sizes[:d.levels], verdicts, r.hits[:0], func(counts []uint16, places []int32) {
			noteCounts(counts, (*[1 << 16]int32)(r.sizes), places)
		})
	} else {
		r.buckets = resized(r.buckets, len(d.values))
		sizes := make([]int32, bucketByRelevant(d.values, verdicts, r.buckets))
		o = fill(r.buckets, sizes, verdicts, r.hits[:0], func(buckets, places []int32) { notePlaces(buckets, sizes, places) })
	}
	found := int32(0)
	for b, size := range o.itemsBefore {
		relevant := o.hitsBefore[b]
		o.itemsBefore[b], o.hitsBefore[b] = int32(o.size), found
		if form == Expected && relevant > 0 {
			o.ap += tiedPrecisionSum(int(size), int(relevant), o.size, int(found)) / float64(len(o.hits))
		}
		o.size += int(size)
		found += relevant
	}
	r.hits, r.ranks = o.hits, resized(r.ranks, len(o.hits))
	ranks, itemsBefore, hitsBefore := r.ranks, o.itemsBefore, o.hitsBefore
	for _, h := range r.hits {
		ranks[hitsBefore[h.bucket]+h.nth] = itemsBefore[h.bucket] + h.place
	}
	if o.ranks = ranks; form != Expected {
		o.ap = o.averagePrecision(form)
	}
	return o
}

func resized[T any](buffer []T, n int) []T { return slices.Grow(buffer[:0], n)[:n] }

// longestRun keeps the places of a run in the level-1 cache.
const longestRun = 2048

// fill returns an outcome with the hits, whose itemsBefore and hitsBefore still count
// each bucket's own. Within a run of items that are not ignored it notes the place of
// every one and then picks out the hits, which is far faster than asking item by item.
func fill[B uint16 | int32](buckets []B, sizes []int32, verdicts []Verdict, hits []hit, note func(buckets []B, places []int32)) outcome {
	places, found, marks := make([]int32, min(longestRun, len(buckets))), make([]int32, len(sizes)), linalg.Bytes(verdicts)
	for from := 0; from < len(buckets); {
		run, skipped := marks[from:min(from+longestRun, len(marks))], 0
		if ignored := bytes.IndexByte(run, byte(Ignored)); ignored >= 0 {
			run, skipped = run[:ignored], 1
		}
		note(buckets[from:from+len(run)], places)
		for first := 0; first < len(run); first += 64 {
			if relevant := relevantBits(run[first:]); relevant != 0 {
				n, more := len(hits), bits.OnesCount64(relevant)
				hits = slices.Grow(hits, more)[:n+more]
				pickHits(hits[n:], relevant, buckets[from+first:], places[first:], found)
			}
		}
		from += len(run) + skipped
	}
	return outcome{hits: hits, itemsBefore: sizes, hitsBefore: found}
}

// pickHits makes a hit of the item at each bit that is set. Inlined, its loop would run short of registers.
//
//go:noinline
func pickHits[B uint16 | int32](hits []hit, relevant uint64, buckets []B, places, found []int32) {
	for i := range hits {
		j := bits.TrailingZeros64(relevant)
		bucket := buckets[j]
		hits[i] = hit{int32(bucket), places[j], found[bucket]}
		found[bucket]++
		relevant &= relevant - 1
	}
}

// notePlaces adds each item to its bucket.
func notePlaces[B uint16 | int32](buckets []B, sizes, places []int32) {
	for j, bucket := range buckets {
		sizes[bucket]++
		places[j] = sizes[bucket]
	}
}

// noteCounts is notePlaces for whole distances, and the innermost loop of scoring
// codes. Sizes has room for any of them, so no bound is checked.
func noteCounts(counts []uint16, sizes *[1 << 16]int32, places []int32) {
	note := func(count uint16) int32 {
		size := sizes[count] + 1
		sizes[count] = size
		return size
	}
	j := 0
	for places = places[:len(counts)]; j < len(counts)-7; j += 8 {
		c, p := (*[8]uint16)(counts[j:j+8:j+8]), (*[8]int32)(places[j:j+8:j+8])
		p[0] = note(c[0])
		p[1] = note(c[1])
		p[2] = note(c[2])
		p[3] = note(c[3])
		p[4] = note(c[4])
		p[5] = note(c[5])
		p[6] = note(c[6])
		p[7] = note(c[7])
	}
	notePlaces(counts[j:], sizes[:], places[j:])
}

// relevantBits has a bit for each of the first 64 marks, which are all 0 or 1.
func relevantBits(marks []byte) (set uint64) {
	if len(marks) < 64 {
		for j, mark := range marks {
			set |= uint64(mark) << j
		}
		return set
	}
	const gather = 0x0102040810204080 // moves the lowest bit of each byte into the top byte
	all := (*[64]byte)(marks)
	eight := func(at int) uint64 { return binary.LittleEndian.Uint64(all[at:]) * gather >> 56 << at }
	return eight(0) | eight(8) | eight(16) | eight(24) | eight(32) | eight(40) | eight(48) | eight(56)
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
	if len(edges) == 0 {
		clear(buckets)
		return 1
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)
	g := newGrid(edges)
	edges = append(edges, float32(math.Inf(1)))
	for j, d := range distances {
		cell := g.cell(d)
		low := int(g.before[cell])
		if span := int(g.before[cell+1]) - low; span > 1 {
			at, _ := slices.BinarySearch(edges[low:low+span], d)
			low += at
		}
		low += one(edges[low] < d)
		buckets[j] = int32(2*low + one(edges[low] == d))
	}
	return 2 * len(edges)
}

// one compiles to no branch, which could not be predicted.
func one(condition bool) (n int) {
	if condition {
		n = 1
	}
	return n
}

// grid cuts the range of some ascending edges into so many equal cells that few hold
// more than one, which spares most distances a search.
type grid struct {
	least, scale float64
	cells        int
	before       []int32 // the edges in earlier cells
}

func newGrid(edges []float32) grid {
	g := grid{least: float64(edges[0]), cells: 8 * len(edges)}
	g.scale = float64(g.cells) / max(float64(edges[len(edges)-1])-g.least, math.SmallestNonzeroFloat32)
	g.before = make([]int32, g.cells+2)
	for _, edge := range edges {
		g.before[g.cell(edge)+1]++
	}
	for cell := range g.cells + 1 {
		g.before[cell+1] += g.before[cell]
	}
	return g
}

// cell never falls as the distance rises.
func (g *grid) cell(distance float32) int {
	return int(max(0, min((float64(distance)-g.least)*g.scale, float64(g.cells))))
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
