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

// Rotate returns the R with orthonormal rows that brings VR nearest to its signs B,
// by iterative quantisation. It reports ‖B − VR‖² as the term "quantisation".
func Rotate(ctx context.Context, set algos.Training, v linalg.Matrix, params algos.Params, observer algos.Observer) (linalg.Matrix, algos.Stop, error) {
	bits, total := params.Int("bits"), params.Int("iterations")
	// R keeps lengths, so ‖B − VR‖² = ‖B‖² + ‖V‖² − 2·tr(RᵀVᵀB).
	squares := float64(v.Rows*bits) + linalg.SumSquares(v.Data)
	quantiser, cross := NewQuantiser(v, bits), linalg.Gaussian[float32](v.Cols, bits, set.Rand("itq rotation"))
	for number := 0; ; number++ {
		rotation, err := linalg.Polar(cross)
		if err != nil {
			return rotation, algos.Failed, err
		}
		if cross, err = quantiser.Update(ctx, rotation); err != nil {
			return rotation, algos.Failed, err
		}
		it := Objective(number, total, algos.Term{Name: "quantisation", Value: squares - 2*linalg.Dot64(rotation.Data, cross.Data)})
		err = algos.Report(ctx, observer, quantiser.Describe(it, nil))
		if stop, done := Ended(it, quantiser.Settled()); done || err != nil {
			return rotation, stop, err
		}
	}
}
