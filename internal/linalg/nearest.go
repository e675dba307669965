package linalg

import (
	"context"
	"math"

	"ranklab/internal/parallel"
)

// SquaredDistances returns ‖a_i − b_j‖² for every pair of rows, never negative.
func SquaredDistances[T Float](a, b Dense[T]) Dense[T] {
	distances, aNorms, bNorms := MulNT(a, b), SquaredNorms(a), SquaredNorms(b)
	EachRow(distances, func(i int, row []T) {
		for j, dot := range row {
			row[j] = max(0, aNorms[i]+bNorms[j]-2*dot)
		}
	})
	return distances
}

// Neighbours lists, for each row, its K nearest points, nearest first. Equal
// distances keep the points' order.
type Neighbours struct {
	K       int
	Index   []int32   // rows × K
	Squared []float32 // rows × K squared distances
	// Mean is each row's mean unsquared distance to all points, if asked for.
	Mean []float32
}

// Of returns the neighbours of row i and their squared distances.
func (n Neighbours) Of(i int) ([]int32, []float32) {
	return n.Index[i*n.K : (i+1)*n.K], n.Squared[i*n.K : (i+1)*n.K]
}

// NearestOptions holds the extras of Nearest.
type NearestOptions struct {
	Mean     bool                  // fill Neighbours.Mean
	Progress func(done, total int) // may be called from several goroutines
}

// Nearest finds the k nearest points of each row of x, in blocks, so that the
// rows × points matrix is never held whole. It needs k ≤ points.Rows.
func Nearest(ctx context.Context, x, points Matrix, k int, options NearestOptions) (Neighbours, error) {
	out := Neighbours{K: k, Index: make([]int32, x.Rows*k), Squared: make([]float32, x.Rows*k)}
	if options.Mean {
		out.Mean = make([]float32, x.Rows)
	}
	err := parallel.Blocks(ctx, x.Rows, 256, func(from, to int) {
		distances := SquaredDistances(x.Slice(from, to), points)
		for i := from; i < to; i++ {
			row := distances.Row(i - from)
			if options.Mean {
				sum := 0.0
				for _, d := range row {
					sum += math.Sqrt(float64(d))
				}
				out.Mean[i] = float32(sum / float64(len(row)))
			}
			index, squared := out.Of(i)
			for rank := range k {
				j := ArgMin(row)
				index[rank], squared[rank], row[j] = int32(j), row[j], float32(math.Inf(1))
			}
		}
		if options.Progress != nil {
			options.Progress(to, x.Rows)
		}
	})
	return out, err
}
