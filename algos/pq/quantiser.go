package pq

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// quantiser runs k-means in every block of columns at once.
type quantiser struct {
	blocks, centres []linalg.Matrix
	nearest         [][]int32 // per block, each row's centre
	loss            float64   // ‖X − X̂‖²
	settled         bool      // no row changed its centre
}

// newQuantiser starts each block's centres at random rows, distinct ones as far as
// they last, and assigns the rows.
func newQuantiser(ctx context.Context, blocks []linalg.Matrix, count int, rng *rand.Rand) (*quantiser, error) {
	q := &quantiser{blocks: blocks, nearest: make([][]int32, len(blocks))}
	for _, block := range blocks {
		var distinct, repeated []int
		seen, order := map[string]bool{}, rng.Perm(block.Rows)
		for ; len(distinct) < count && len(order) > 0; order = order[1:] {
			if key := string(linalg.Bytes(block.Row(order[0]))); seen[key] {
				repeated = append(repeated, order[0])
			} else {
				seen[key], distinct = true, append(distinct, order[0])
			}
		}
		q.centres = append(q.centres, linalg.Gather(block, append(distinct, repeated...)[:count]))
	}
	return q, q.assign(ctx)
}

// assign gives each row its nearest centre in every block.
func (q *quantiser) assign(ctx context.Context) error {
	var moved atomic.Bool
	losses := make([]float64, len(q.blocks))
	err := parallel.Try(ctx, len(q.blocks), func(b int) error {
		found, err := linalg.Nearest(ctx, q.blocks[b], q.centres[b], 1, linalg.NearestOptions{})
		if !slices.Equal(found.Index, q.nearest[b]) {
			moved.Store(true)
		}
		q.nearest[b] = found.Index
		for _, squared := range found.Squared {
			losses[b] += float64(squared)
		}
		return err
	})
	q.loss, q.settled = 0, !moved.Load()
	for _, loss := range losses {
		q.loss += loss
	}
	return err
}

// step moves each centre that has rows to their mean, and assigns the rows again.
func (q *quantiser) step(ctx context.Context) error {
	parallel.Each(len(q.blocks), func(b int) {
		centres := q.centres[b]
		sums, sizes := linalg.New[float32](centres.Rows, centres.Cols), make([]int, centres.Rows)
		for i, c := range q.nearest[b] {
			linalg.Axpy(1, q.blocks[b].Row(i), sums.Row(int(c)))
			sizes[c]++
		}
		for c, size := range sizes {
			if size > 0 {
				linalg.Axpby(1/float32(size), sums.Row(c), 0, centres.Row(c))
			}
		}
	})
	return q.assign(ctx)
}

// reconstruction returns X̂, each row's centres side by side, for rows of that width.
func (q *quantiser) reconstruction(width int) linalg.Matrix {
	joined := linalg.New[float32](q.blocks[0].Rows, width)
	linalg.EachRow(joined, func(i int, row []float32) {
		for b, centres := range q.centres {
			row = row[copy(row, centres.Row(int(q.nearest[b][i]))):]
		}
	})
	return joined
}
