package hashing

import (
	"context"
	"math/bits"

	"ranklab/algos"
	"ranklab/internal/hamming"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// Quantiser keeps B = sgn(VR) and VᵀB up to date while R changes. Few bits flip
// from one R to the next, so VᵀB is corrected for those alone, which saves one of
// the two large products of an iteration.
type Quantiser struct {
	v               linalg.Matrix
	codes, previous hamming.Codes
	crossT          linalg.Matrix // BᵀV
	started         bool
	flips           int
}

// NewQuantiser returns the quantiser of the rows of V.
func NewQuantiser(v linalg.Matrix, length int) *Quantiser {
	return &Quantiser{v: v, codes: hamming.New(v.Rows, length), previous: hamming.New(v.Rows, length),
		crossT: linalg.New[float32](length, v.Cols)}
}

// Update sets B = sgn(VR) and returns VᵀB.
func (q *Quantiser) Update(ctx context.Context, r linalg.Matrix) (linalg.Matrix, error) {
	const span, block = 1024, 256 // a span of rows reuses one block of projections
	q.codes, q.previous = q.previous, q.codes
	words := (r.Cols + 63) / 64
	err := parallel.Blocks(ctx, q.v.Rows, span, func(first, end int) {
		buffer := linalg.New[float32](min(block, end-first), r.Cols)
		for from := first; from < end; from += block {
			projected := buffer.Slice(0, min(block, end-from))
			linalg.Gemm(linalg.Plain, linalg.Plain, 1, q.v.Slice(from, from+projected.Rows), r, 0, projected)
			copy(q.codes.Words[from*words:], hamming.Pack(projected).Words)
		}
	})
	if err != nil {
		return linalg.Matrix{}, err
	}
	q.flips = 0
	for w, word := range q.codes.Words {
		q.flips += bits.OnesCount64(word ^ q.previous.Words[w])
	}
	if !q.started {
		q.started, q.flips = true, q.v.Rows*r.Cols
	}
	if q.flips > q.v.Rows*r.Cols/16 {
		linalg.Gemm(linalg.Transposed, linalg.Plain, 1, q.codes.Signs(), q.v, 0, q.crossT)
	} else {
		parallel.Each(words, q.correct)
	}
	return linalg.Transpose(q.crossT), ctx.Err()
}

// correct brings the rows of BᵀV for the bits of one word up to date.
func (q *Quantiser) correct(word int) {
	for i := range q.v.Rows {
		now := q.codes.Row(i)[word]
		for flipped := now ^ q.previous.Row(i)[word]; flipped != 0; flipped &= flipped - 1 {
			bit := bits.TrailingZeros64(flipped)
			linalg.Axpy(float32(now>>bit&1)*4-2, q.v.Row(i), q.crossT.Row(word*64+bit))
		}
	}
}

// Settled reports whether the last update flipped no bit.
func (q *Quantiser) Settled() bool { return q.flips == 0 }

// Describe adds the share of flipped bits and a snapshot of B to an iteration.
// Rows are the training rows of V, or nil if it has them all.
func (q *Quantiser) Describe(it algos.Iteration, rows []int) algos.Iteration {
	it.Stats = []algos.Term{{Name: "bits flipped", Value: float64(q.flips) / float64(q.codes.Rows*q.codes.Bits)}}
	it.Snapshot = func() (algos.Matrix, []int) { return q.codes.Signs(), rows }
	return it
}
