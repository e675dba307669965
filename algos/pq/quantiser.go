package pq

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"ranklab/internal/kernels"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// quantiser runs k-means in every block of columns at once.
type quantiser struct {
	blocks  []block
	squares float64 // ‖X‖²
	loss    float64 // ‖X − X̂‖²
	settled bool    // no row changed its centre
}

// block is the k-means of some columns. A row's score for a centre is ‖x − c‖² − ‖x‖².
type block struct {
	x       linalg.Matrix // with a last column of ones, so that a product with [−2c, ‖c‖²] gives scores
	centres linalg.Matrix
	moved   []bool // per centre, whether its scores are out of date
	nearest []uint8
	scores  []float32 // of each row, for its nearest centre
}

// newQuantiser starts each block's centres at random rows, distinct ones as far as
// they last, and assigns the rows.
func newQuantiser(ctx context.Context, x linalg.Matrix, blocks, centres int, rng *rand.Rand) (*quantiser, error) {
	q := &quantiser{blocks: make([]block, blocks)}
	q.setRows(x, centres)
	for i := range q.blocks {
		var distinct, repeated []int
		b, seen := &q.blocks[i], map[string]bool{}
		for order := rng.Perm(x.Rows); len(distinct) < centres && len(order) > 0; order = order[1:] {
			if key := string(linalg.Bytes(b.x.Row(order[0]))); seen[key] {
				repeated = append(repeated, order[0])
			} else {
				seen[key], distinct = true, append(distinct, order[0])
			}
		}
		b.centres = linalg.Columns(linalg.Gather(b.x, append(distinct, repeated...)[:centres]), 0, b.x.Cols-1)
		b.nearest, b.scores = make([]uint8, x.Rows), make([]float32, x.Rows)
	}
	err := q.assign(ctx)
	q.settled = false
	return q, err
}

func (q *quantiser) setRows(x linalg.Matrix, centres int) {
	q.squares = linalg.SumSquares(x.Data)
	for i := range q.blocks {
		from, to := bounds(i, len(q.blocks), x.Cols)
		b := &q.blocks[i]
		b.x, b.moved = linalg.New[float32](x.Rows, to-from+1), slices.Repeat([]bool{true}, centres)
		linalg.EachRow(b.x, func(i int, row []float32) { row[copy(row, x.Row(i)[from:to])] = 1 })
	}
}

// assign gives each row its nearest centre in every block.
func (q *quantiser) assign(ctx context.Context) error {
	var changed atomic.Bool
	sums := make([]float64, len(q.blocks))
	parallel.Each(len(q.blocks), func(i int) { sums[i] = q.blocks[i].assign(ctx, &changed) })
	q.loss, q.settled = q.squares, !changed.Load()
	for _, sum := range sums {
		q.loss += sum
	}
	q.loss = max(q.loss, 0) // NaN stays, and ends the run
	return ctx.Err()
}

// assign returns the sum of the rows' scores. A row whose centre has not moved can
// only go to one that has, and soon few do.
func (b *block) assign(ctx context.Context, changed *atomic.Bool) float64 {
	const span = 2048
	all := b.rivals(linalg.Counting(0, b.centres.Rows))
	moved := b.rivals(slices.DeleteFunc(slices.Clone(all.centres), func(c int) bool { return !b.moved[c] }))
	total := parallel.Sum(b.x.Rows, span, func(from, to int) (sum float64) {
		unsettled, others := make([]int, 0, to-from), make([]int, 0, to-from)
		for i := from; i < to; i++ {
			if b.moved[b.nearest[i]] {
				unsettled = append(unsettled, i)
			} else {
				others = append(others, i)
			}
		}
		if ctx.Err() == nil && b.choose(unsettled, all)+b.choose(others, moved) > 0 {
			changed.Store(true)
		}
		for _, score := range b.scores[from:to] {
			sum += float64(score)
		}
		return sum
	})
	clear(b.moved)
	return total
}

// rivals lists some centres, with a column [−2c, ‖c‖²] for each.
type rivals struct {
	centres []int
	weights linalg.Matrix
}

func (b *block) rivals(centres []int) rivals {
	w := linalg.New[float32](len(centres), b.x.Cols)
	for k, c := range centres {
		linalg.Axpy(-2, b.centres.Row(c), w.Row(k)[:b.centres.Cols])
		w.Set(k, b.centres.Cols, linalg.Dot(b.centres.Row(c), b.centres.Row(c)))
	}
	return rivals{centres, linalg.Transpose(w)}
}

// choose moves each row to the best of the rivals if that beats its own centre, and
// returns how many it moved.
func (b *block) choose(rows []int, r rivals) (count int) {
	const height = 96 // so that the scores stay in cache
	if len(rows) == 0 || len(r.centres) == 0 {
		return 0
	}
	x, scores := linalg.New[float32](height, b.x.Cols), linalg.New[float32](height, len(r.centres))
	for some := range slices.Chunk(rows, height) {
		for k, i := range some {
			copy(x.Row(k), b.x.Row(i))
		}
		linalg.Gemm(linalg.Plain, linalg.Plain, 1, x.Slice(0, len(some)), r.weights, 0, scores.Slice(0, len(some)))
		for k, i := range some {
			row := scores.Row(k)
			if b.moved[b.nearest[i]] { // then all centres are rivals
				b.scores[i] = row[b.nearest[i]]
			}
			// Most rows stay, and seeing that is quicker than finding the least.
			if best := kernels.FirstBelow(row, b.scores[i]); best < len(row) {
				best += linalg.ArgMin(row[best:])
				b.nearest[i], b.scores[i], count = uint8(r.centres[best]), row[best], count+1
			}
		}
	}
	return count
}

// step moves each centre that has rows to their mean, and assigns the rows again.
func (q *quantiser) step(ctx context.Context) error {
	parallel.Each(len(q.blocks), func(i int) {
		b := q.blocks[i]
		sums := linalg.New[float32](b.centres.Rows, b.x.Cols)
		for row, c := range b.nearest {
			linalg.Axpy(1, b.x.Row(row), sums.Row(int(c)))
		}
		for c := range b.centres.Rows {
			mean := sums.Row(c)[:b.centres.Cols]
			if size := sums.At(c, b.centres.Cols); size > 0 { // the ones have counted its rows
				linalg.Scale(1/size, mean)
				b.moved[c] = !slices.Equal(mean, b.centres.Row(c))
				copy(b.centres.Row(c), mean)
			}
		}
	})
	return q.assign(ctx)
}

func (q *quantiser) centres() (centres []linalg.Matrix) {
	for _, b := range q.blocks {
		centres = append(centres, b.centres)
	}
	return centres
}

// reconstruction returns X̂, each row's centres side by side, for rows of that width.
func (q *quantiser) reconstruction(width int) linalg.Matrix {
	joined := linalg.New[float32](q.blocks[0].x.Rows, width)
	linalg.EachRow(joined, func(i int, row []float32) {
		for _, b := range q.blocks {
			row = row[copy(row, b.centres.Row(int(b.nearest[i]))):]
		}
	})
	return joined
}
