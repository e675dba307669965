package tprl

import (
	"context"
	"math"
	"runtime"
	"sync/atomic"

	"ranklab/algos"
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

// miner finds each row's nearest row of another identity. The distance is
// symmetric, so it visits the lower triangle only, a tile at a time.
type miner struct {
	labels  []int
	tiles   []tile
	workers []worker
}

type worker struct {
	products []float32
	best     []nearest
}

func newMiner(labels []int) *miner {
	n, m := len(labels), &miner{labels: labels}
	for top := (n - 1) / tileRows * tileRows; top >= 0; top -= tileRows { // the widest first
		bottom := min(top+tileRows, n)
		for left := 0; left < bottom; left += tileCols {
			m.tiles = append(m.tiles, tile{top, bottom, left, min(left+tileCols, bottom)})
		}
	}
	for range min(runtime.GOMAXPROCS(0), len(m.tiles)) {
		m.workers = append(m.workers, worker{make([]float32, min(n, tileRows)*min(n, tileCols)), make([]nearest, n)})
	}
	return m
}

// mine fills impostors. If ctx is cancelled they are valid rows, but not the nearest.
func (m *miner) mine(ctx context.Context, g geometry, impostors []int32) {
	var next atomic.Int64
	parallel.Each(len(m.workers), func(w int) {
		worker := m.workers[w]
		for i := range worker.best {
			worker.best[i] = nearest{distance: float32(math.Inf(1))}
		}
		for t := int(next.Add(1)) - 1; t < len(m.tiles) && ctx.Err() == nil; t = int(next.Add(1)) - 1 {
			worker.scan(g, m.labels, m.tiles[t])
		}
	})
	for i := range impostors {
		best := m.workers[0].best[i]
		for _, worker := range m.workers[1:] {
			if worker.best[i].beats(best) {
				best = worker.best[i]
			}
		}
		impostors[i] = best.row
	}
}

// scan offers each pair below the diagonal in a tile to both of its rows.
func (w worker) scan(g geometry, labels []int, t tile) {
	height, width := t.bottom-t.top, t.right-t.left
	products := algos.Matrix{Rows: height, Cols: width, Data: w.products[:height*width]}
	linalg.Gemm(linalg.Plain, linalg.Transposed, -2, g.cross.Slice(t.top, t.bottom), g.a.Slice(t.left, t.right), 0, products)
	for i := max(t.top, t.left+1); i < t.bottom; i++ {
		row := products.Row(i - t.top)[:min(i, t.right)-t.left]
		own, theirs := g.own[t.left:][:len(row)], w.best[t.left:][:len(row)]
		ownI, mine := g.own[i], w.best[i]
		for j, product := range row {
			distance := product + own[j] + ownI
			if distance > mine.distance && distance > theirs[j].distance || labels[t.left+j] == labels[i] {
				continue
			}
			if candidate := (nearest{distance, int32(t.left + j)}); candidate.beats(mine) {
				mine = candidate
			}
			if candidate := (nearest{distance, int32(i)}); candidate.beats(theirs[j]) {
				theirs[j] = candidate
			}
		}
		w.best[i] = mine
	}
}
