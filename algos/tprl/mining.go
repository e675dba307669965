package tprl

import (
	"context"
	"math"
	"runtime"
	"slices"
	"sync/atomic"

	"ranklab/algos"
	"ranklab/internal/kernels"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// The largest tile of the distance matrix that exists at any time.
const tileRows, tileCols = 128, 1024

// geometry is codes together with what their distances are made of:
// f(i, j) = own_i + own_j − 2·cross_i·a_j.
type geometry struct {
	a     algos.Matrix
	am    algos.Matrix // A·M
	cross algos.Matrix // A·(M − B)
	own   []float32    // a_i·M·a_iᵀ
}

func (g geometry) distance(i, j int) float32 {
	return g.own[i] + g.own[j] - 2*linalg.Dot(g.cross.Row(i), g.a.Row(j))
}

// nearest is a candidate impostor. Equal distances go to the lower row, so the
// winner does not depend on the order in which candidates are met.
type nearest struct {
	distance float32
	row      int32
}

func (n nearest) beats(other nearest) bool {
	return n.distance < other.distance || n.distance == other.distance && n.row < other.row
}

// tile is rows [top, bottom) by columns [left, right) of the distance matrix.
type tile struct{ top, bottom, left, right int }

// people says who is in each training row. Cameras is nil unless impostors are to come
// from another camera.
type people struct{ labels, cameras []int }

func (p people) apart(i, j int) bool {
	return p.labels[i] != p.labels[j] && (p.cameras == nil || p.cameras[i] != p.cameras[j])
}

// fewestImpostors returns the least number of impostors that any row has.
func (p people) fewestImpostors() int {
	person, camera, both := map[int]int{}, map[int]int{}, map[[2]int]int{}
	for i, label := range p.labels {
		if person[label]++; p.cameras != nil {
			camera[p.cameras[i]]++
			both[[2]int{label, p.cameras[i]}]++
		}
	}
	most := 0
	for i, label := range p.labels {
		barred := person[label]
		if p.cameras != nil {
			barred += camera[p.cameras[i]] - both[[2]int{label, p.cameras[i]}]
		}
		most = max(most, barred)
	}
	return len(p.labels) - most
}

// shortlists holds the nearest few impostors of each row, the nearest first.
type shortlists struct {
	length  int
	entries []nearest
	limits  []float32 // the distance of each list's last entry
}

func newShortlists(rows, length int) shortlists {
	return shortlists{length, make([]nearest, rows*length), make([]float32, rows)}
}

func (s shortlists) of(i int) []nearest { return s.entries[i*s.length:][:s.length] }

func (s shortlists) reset() {
	for i := range s.entries {
		s.entries[i], s.limits[i/s.length] = nearest{distance: float32(math.Inf(1))}, float32(math.Inf(1))
	}
}

func (s shortlists) offer(i int, candidate nearest) {
	list := s.of(i)
	insert(list, candidate)
	s.limits[i] = list[len(list)-1].distance
}

// insert puts a candidate in its place in a list, unless it would come after the end.
func insert(list []nearest, candidate nearest) {
	for at := len(list) - 1; at >= 0 && candidate.beats(list[at]); at-- {
		if at+1 < len(list) {
			list[at+1] = list[at]
		}
		list[at] = candidate
	}
}

// miner finds each row's nearest rows of another identity. The distance is
// symmetric, so a survey visits the lower triangle only, a tile at a time.
type miner struct {
	people
	impostors   int  // per row
	shortlisted bool // between surveys, it looks only at what the last one listed
	tiles       []tile
	workers     []worker
}

type worker struct {
	products, excess []float32
	best             shortlists
}

// newMiner takes the numbers of impostors to give and to keep between surveys, and
// lowers them to what there are.
func newMiner(p people, impostors, shortlist int) *miner {
	n, length := len(p.labels), min(max(impostors, shortlist), p.fewestImpostors())
	m := &miner{people: p, impostors: min(impostors, length), shortlisted: shortlist > 0}
	for top := (n - 1) / tileRows * tileRows; top >= 0; top -= tileRows { // the widest first
		bottom := min(top+tileRows, n)
		for left := 0; left < bottom; left += tileCols {
			m.tiles = append(m.tiles, tile{top, bottom, left, min(left+tileCols, bottom)})
		}
	}
	for range min(runtime.GOMAXPROCS(0), len(m.tiles)) {
		m.workers = append(m.workers, worker{make([]float32, min(n, tileRows)*min(n, tileCols)), make([]float32, tileCols), newShortlists(n, length)})
	}
	return m
}

// mine fills impostors, from the shortlists if it keeps any.
func (m *miner) mine(ctx context.Context, g geometry, impostors []int32) {
	if !m.shortlisted {
		m.survey(ctx, g, impostors)
		return
	}
	parallel.Chunks(len(m.labels), 512, func(from, to int) {
		for i := from; i < to; i++ {
			list := m.workers[0].best.of(i)
			for n, candidate := range list {
				list[n].distance = float32(math.Inf(1)) // frees its place
				insert(list[:n+1], nearest{g.distance(i, int(candidate.row)), candidate.row})
			}
			m.give(impostors, i)
		}
	})
}

// survey fills impostors from all rows. If ctx is cancelled they are valid rows, but
// not the nearest.
func (m *miner) survey(ctx context.Context, g geometry, impostors []int32) {
	var next atomic.Int64
	parallel.Each(len(m.workers), func(w int) {
		m.workers[w].best.reset()
		for t := int(next.Add(1)) - 1; t < len(m.tiles) && ctx.Err() == nil; t = int(next.Add(1)) - 1 {
			m.workers[w].scan(g, m.people, m.tiles[t])
		}
	})
	for i := range m.labels {
		for _, worker := range m.workers[1:] {
			for _, candidate := range worker.best.of(i) {
				m.workers[0].best.offer(i, candidate)
			}
		}
		m.give(impostors, i)
	}
}

func (m *miner) give(impostors []int32, i int) {
	for n, impostor := range m.workers[0].best.of(i)[:m.impostors] {
		impostors[i*m.impostors+n] = impostor.row
	}
}

// scan offers each pair below the diagonal in a tile to both of its rows.
func (w worker) scan(g geometry, p people, t tile) {
	height, width := t.bottom-t.top, t.right-t.left
	products := algos.Matrix{Rows: height, Cols: width, Data: w.products[:height*width]}
	linalg.Gemm(linalg.Plain, linalg.Transposed, -2, g.cross.Slice(t.top, t.bottom), g.a.Slice(t.left, t.right), 0, products)
	for i := max(t.top, t.left+1); i < t.bottom; i++ {
		row := products.Row(i - t.top)[:min(i, t.right)-t.left]
		linalg.Axpy(1, g.own[t.left:][:len(row)], row)
		linalg.Axpy(g.own[i], ones[:len(row)], row)
		for j := firstAtMost(row, 0, w.best.limits[i]); j < len(row); j = firstAtMost(row, j+1, w.best.limits[i]) {
			if p.apart(i, t.left+j) {
				w.best.offer(i, nearest{row[j], int32(t.left + j)})
			}
		}
		excess := w.excess[:copy(w.excess, row)] // over each column's own limit
		linalg.Axpy(-1, w.best.limits[t.left:][:len(row)], excess)
		for j := firstAtMost(excess, 0, 0); j < len(row); j = firstAtMost(excess, j+1, 0) {
			if p.apart(i, t.left+j) {
				w.best.offer(t.left+j, nearest{row[j], int32(i)})
			}
		}
	}
}

var ones = slices.Repeat([]float32{1}, tileCols)

// firstAtMost returns the first index from start on whose value is at most limit, or len(x).
func firstAtMost(x []float32, start int, limit float32) int {
	return start + kernels.FirstBelow(x[start:], math.Nextafter32(limit, float32(math.Inf(1))))
}
