package hamming

import (
	"fmt"
	"runtime"

	"ranklab/internal/kernels"
	"ranklab/internal/parallel"
)

const (
	// A group of queries scans blockWords of codes while they are in the level-1 cache.
	blockWords   = 2048
	groupQueries = 32
	// shardWords is the least scanning that is worth a thread of its own.
	shardWords = 1 << 17
)

// Nearest returns, for each query in turn, its k nearest codes and their
// distances: nearest first, ties by index. It needs k ≤ codes.Rows.
func Nearest(queries, codes Codes, k int) (index []int32, distance []uint16) {
	if queries.Bits != codes.Bits || k > codes.Rows {
		panic(fmt.Sprintf("hamming: the nearest %d of %d codes of %d bits, to queries of %d", k, codes.Rows, codes.Bits, queries.Bits))
	}
	index, distance = make([]int32, queries.Rows*k), make([]uint16, queries.Rows*k)
	if len(index) == 0 {
		return index, distance
	}
	// The result is exact, so the work may be cut to suit the threads. Few
	// queries share out the codes instead, and still read them only once.
	threads, group, shards := runtime.GOMAXPROCS(0), groupQueries, 1
	if queries.Rows < 2*threads*group {
		if shards = max(1, min(threads, len(codes.Words)/shardWords)); shards < threads {
			group = (queries.Rows + 2*threads - 1) / (2 * threads)
		}
	}
	parallel.Chunks(queries.Rows, group, func(from, to int) {
		found := make([][]shortlist, shards)
		parallel.Each(shards, func(s int) {
			found[s] = scan(queries, from, to, codes, codes.Rows*s/shards, codes.Rows*(s+1)/shards, k)
		})
		for q := range to - from {
			list := &found[0][q]
			for _, later := range found[1:] {
				for _, c := range later[q].candidates {
					list.offer(c)
				}
			}
			list.sortInto(index[(from+q)*k:][:k], distance[(from+q)*k:][:k])
		}
	})
	return index, distance
}

// scan returns the shortlists of queries [from, to) among codes [top, bottom).
func scan(queries Codes, from, to int, codes Codes, top, bottom, k int) []shortlist {
	lists := make([]shortlist, to-from)
	for q := range lists {
		lists[q] = newShortlist(k, codes.Bits, bottom-top)
	}
	var buffer [blockWords]uint16
	width, rows := codes.width(), codes.cachedRows()
	for ; top < bottom; top += rows {
		distances := buffer[:min(rows, bottom-top)]
		for q := range lists {
			kernels.Hamming(queries.Words[(from+q)*width:][:width], codes.Words[top*width:], distances)
			lists[q].offerAll(top, distances)
		}
	}
	return lists
}

type candidate struct {
	index    int32
	distance uint16
}

// shortlist holds, by rising index, every code that was among the k nearest
// when it was offered.
type shortlist struct {
	candidates []candidate
	counts     []int32 // candidates at each distance
	limit      int     // a later code must be nearer than this
	room       int32   // k less the candidates nearer than limit
}

func newShortlist(k, bits, rows int) shortlist {
	return shortlist{make([]candidate, 0, min(rows, 8*k)), make([]int32, bits+1), bits + 1, int32(k)}
}

func (s *shortlist) offerAll(top int, distances []uint16) {
	for i := 0; i < len(distances) && s.limit > 0; i++ {
		if int(distances[i]) >= s.limit {
			if i += kernels.FirstAtMost(distances[i:], uint16(s.limit-1)); i == len(distances) {
				return
			}
		}
		s.offer(candidate{int32(top + i), distances[i]})
	}
}

func (s *shortlist) offer(c candidate) {
	if int(c.distance) >= s.limit {
		return
	}
	s.candidates = append(s.candidates, c)
	s.counts[c.distance]++
	for s.room--; s.room == 0; s.room += s.counts[s.limit] {
		s.limit--
	}
}

// sortInto writes the nearest by counting sort, and uses up the list.
func (s *shortlist) sortInto(index []int32, distance []uint16) {
	next, total := s.counts, int32(0)
	for d, count := range s.counts {
		next[d], total = total, total+count
	}
	for _, c := range s.candidates {
		if rank := int(next[c.distance]); rank < len(index) {
			index[rank], distance[rank] = c.index, c.distance
			next[c.distance]++
		}
	}
}
