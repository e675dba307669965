package kernels

import (
	"context"
	"math"

	"ranklab/algos"
	simd "ranklab/internal/kernels"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// A strip holds 1/y for stripDepth features of stripWidth anchors, a feature per
// row, and fits in the first-level cache.
const stripWidth, stripDepth = simd.StripWidth, 128

// harmonicSums returns Σ_k x_k·y_k/(x_k + y_k) for each row x and anchor y, none
// of them negative. Written as 1/(1/x + 1/y), a term is zero if either is, so only
// the non-zeros of x are visited. If x is the anchors, half the work is spared.
func harmonicSums(ctx context.Context, x, anchors algos.Matrix, symmetric bool) (algos.Matrix, error) {
	out := algos.NewMatrix(x.Rows, anchors.Rows)
	strips := algos.NewMatrix((anchors.Rows+stripWidth-1)/stripWidth, stripDepth*stripWidth)
	for from := 0; from < x.Cols; from += stripDepth {
		to := min(from+stripDepth, x.Cols)
		parallel.Each(strips.Rows, func(s int) {
			invert(strips.Row(s), anchors.Slice(s*stripWidth, min((s+1)*stripWidth, anchors.Rows)), from, to)
		})
		err := parallel.Blocks(ctx, x.Rows, blockHeight, func(top, bottom int) {
			needed := strips
			if symmetric {
				needed = strips.Slice(0, (bottom+stripWidth-1)/stripWidth)
			}
			addBlock(out.Slice(top, bottom), x.Slice(top, bottom), from, to, needed)
		})
		if err != nil {
			return algos.Matrix{}, err
		}
	}
	for i := 0; symmetric && i < out.Rows; i++ {
		for j, v := range out.Row(i)[:i] {
			out.Set(j, i, v)
		}
	}
	return out, nil
}

func invert(strip []float32, anchors algos.Matrix, from, to int) {
	for j := range anchors.Rows {
		for k, y := range anchors.Row(j)[from:to] {
			strip[k*stripWidth+j] = 1 / y // −0 gives −Inf, which serves as well as +Inf
		}
	}
}

// blockHeight is how many rows pass over a strip while it is in the cache.
const blockHeight = 32

// addBlock adds the terms of features [from, to) for a few rows.
func addBlock(dst, x algos.Matrix, from, to int, strips algos.Matrix) {
	var (
		columns  [blockHeight][stripDepth]int32
		inverses [blockHeight][stripDepth]float32
		counts   [blockHeight]int
	)
	for i := range x.Rows {
		count := 0
		for k, v := range x.Row(i)[from:to] {
			columns[i][count], inverses[i][count] = int32(k), 1/v
			if math.Float32bits(v)<<1 >= 1<<24 { // not zero or subnormal; compiles without a branch
				count++
			}
		}
		counts[i] = count
	}
	var sums [stripWidth]float32
	for s := range strips.Rows {
		for i, count := range counts[:x.Rows] {
			if count > 0 {
				simd.Harmonic(columns[i][:count], inverses[i][:count], strips.Row(s), &sums)
				row := dst.Row(i)[s*stripWidth:]
				linalg.Axpy(1, sums[:min(stripWidth, len(row))], row)
			}
		}
	}
}
