package index

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"

	"ranklab/algos"
	"ranklab/internal/kernels"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// tile is how many queries and items are compared at a time.
type tile struct{ queries, items int }

// tile keeps the distances in the processor's cache, if the index can be searched
// part by part: a distance must depend on its pair alone, and cost little to prepare.
func (ix *Index) tile() tile {
	const wholeEntries = 4 << 20
	method, err := algos.Lookup(ix.info.Method)
	switch kind := ix.pipeline.Distance().Kind; {
	case err != nil || method.SeesGallery || ix.pipeline.SeesGallery():
	case kind == algos.Own && ix.items.Vectors.Rows == 0:
		return tile{kernels.TableLanes, 50_000} // enough codes to repay making the tables
	case kind != algos.Own:
		return tile{504, 256}
	}
	return tile{max(1, min(192, wholeEntries/ix.info.Items)), ix.info.Items}
}

// scorer prepares the comparison of queries with the items, in such tiles.
func (ix *Index) scorer(ctx context.Context, t tile, queries algos.Encoding) (func(from, left int, dst algos.Matrix) error, error) {
	if t.items >= ix.info.Items {
		score, err := ix.compare(ctx, queries, ix.items)
		return func(from, _ int, dst algos.Matrix) error { score(from, dst); return nil }, err
	}
	if distance := ix.pipeline.Distance(); distance.Kind != algos.Own {
		if _, err := ix.compare(ctx, queries, rowsOf(ix.items, 0, 1)); err != nil {
			return nil, err
		}
		score := distance.Tiles(queries, ix.items)
		return func(from, left int, dst algos.Matrix) error { score(from, left, dst); return nil }, nil
	}
	return func(from, left int, dst algos.Matrix) error {
		score, err := ix.compare(ctx, rowsOf(queries, from, from+dst.Rows), rowsOf(ix.items, left, left+dst.Cols))
		if err == nil {
			score(0, dst)
		}
		return err
	}, nil
}

// scan is one search by any distance but Hamming's.
type scan struct {
	tile  tile
	top   int
	score func(from, left int, dst algos.Matrix) error
}

// nearest returns the top items of each of count queries. The result is exact, so
// the work may be cut to suit the threads: few groups of queries share out the items.
func (ix *Index) nearest(ctx context.Context, t tile, queries algos.Encoding, count, top int) (hits [][]Hit, err error) {
	s := scan{tile: t, top: top}
	if s.score, err = ix.scorer(ctx, t, queries); err != nil {
		return nil, err
	}
	groups, across := (count+t.queries-1)/t.queries, (ix.info.Items+t.items-1)/t.items
	shards := min(across, runtime.GOMAXPROCS(0))
	if groups >= 8*shards {
		shards = 1
	}
	hits = make([][]Hit, count)
	err = parallel.Try(ctx, groups, func(g int) error {
		from, to, found := g*t.queries, min(count, (g+1)*t.queries), make([][]shortlist, shards)
		err := parallel.Try(ctx, shards, func(i int) (err error) {
			found[i], err = s.shortlists(ctx, from, to, across*i/shards*t.items, min(ix.info.Items, across*(i+1)/shards*t.items))
			return err
		})
		for q := 0; err == nil && q < to-from; q++ {
			list := &found[0][q]
			for _, later := range found[1:] {
				list.keys = append(list.keys, later[q].keys...)
			}
			list.trim()
			for rank, k := range list.keys {
				hits[from+q] = append(hits[from+q], ix.hit(rank+1, k.item(), k.distance()))
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return hits, nil
}

// shortlists returns those of queries [from, to) among items [first, end).
func (s scan) shortlists(ctx context.Context, from, to, first, end int) ([]shortlist, error) {
	lists := slices.Repeat([]shortlist{{top: s.top, bound: float32(math.Inf(1))}}, to-from)
	buffer := make([]float32, len(lists)*min(s.tile.items, end-first))
	for left := first; left < end && ctx.Err() == nil; left += s.tile.items {
		right := min(left+s.tile.items, end)
		distances := algos.Matrix{Rows: len(lists), Cols: right - left, Data: buffer[:len(lists)*(right-left)]}
		if err := s.score(from, left, distances); err != nil {
			return nil, err
		}
		if row := linalg.FirstNonFinite(distances); row >= 0 {
			return nil, fmt.Errorf("the distances of query %d overflow: its features are too large", from+row+1)
		}
		for i := range lists {
			lists[i].offer(left, distances.Row(i))
		}
	}
	return lists, nil
}

// rowsOf returns rows [from, to) of an encoding, sharing their storage.
func rowsOf(e algos.Encoding, from, to int) algos.Encoding {
	if c := e.Codes; c.Rows > 0 {
		width := len(c.Words) / c.Rows
		e.Codes = algos.Codes{Rows: to - from, Bits: c.Bits, Words: c.Words[from*width : to*width]}
	}
	if e.Vectors.Rows > 0 {
		e.Vectors = e.Vectors.Slice(from, to)
	}
	return e
}

// key sorts as its distance does, and then by its item.
type key int64

func keyOf(distance float32, item int) key {
	if distance == 0 {
		return key(item) // −0 too
	}
	return key(ordered(int32(math.Float32bits(distance))))<<32 | key(item)
}

// ordered maps the bits of floats to integers of the same order, and back.
func ordered(bits int32) int32 { return bits ^ bits>>31&math.MaxInt32 }

func (k key) distance() float32 { return math.Float32frombits(uint32(ordered(int32(k >> 32)))) }

func (k key) item() int { return int(uint32(k)) }

// shortlist holds up to twice the top items that it was offered, so that most of
// the later ones fail a comparison with its bound.
type shortlist struct {
	top   int
	bound float32
	keys  []key
}

// offer takes the distances of the items from left on, which follow all earlier ones.
func (s *shortlist) offer(left int, distances []float32) {
	for j := kernels.FirstBelow(distances, s.bound); j < len(distances); j += 1 + kernels.FirstBelow(distances[j+1:], s.bound) {
		if s.keys = append(s.keys, keyOf(distances[j], left+j)); len(s.keys) == 2*s.top {
			s.trim()
		}
	}
}

// trim keeps the top items, nearest first. It needs that many.
func (s *shortlist) trim() {
	slices.Sort(s.keys)
	s.keys = s.keys[:s.top]
	s.bound = s.keys[s.top-1].distance()
}
