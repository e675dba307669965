package linalg

import (
	"context"
	"fmt"
	"math"
	"sort"

	"ranklab/internal/blas"
	"ranklab/internal/kernels"
	"ranklab/internal/parallel"
)

// SquaredDistances returns ‖a_i − b_j‖² for every pair of rows, never negative.
func SquaredDistances[T Float](a, b Dense[T]) Dense[T] {
	distances, aNorms, bNorms := MulNT(a, b), SquaredNorms(a), SquaredNorms(b)
	EachRow(distances, func(i int, row []T) { kernels.SquaredDistances(aNorms[i], bNorms, row) })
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
	Progress func(done, total int) // gets a rising count of rows, from any goroutine
}

// Nearest finds the k nearest points of each row of x, in blocks, so that the
// rows × points matrix is never held whole. It needs k ≤ points.Rows. A row's
// result does not depend on the other rows. A distance that is NaN counts as +∞.
func Nearest(ctx context.Context, x, points Matrix, k int, options NearestOptions) (Neighbours, error) {
	if k > points.Rows {
		panic(fmt.Sprintf("linalg: the nearest %d of %d points", k, points.Rows))
	}
	out := Neighbours{K: k, Index: make([]int32, x.Rows*k), Squared: make([]float32, x.Rows*k)}
	var (
		norms, pointNorms = make([]float32, x.Rows), SquaredNorms(points)
		sums              []float64
		advance           = parallel.Counter(x.Rows, options.Progress)
	)
	if options.Mean {
		out.Mean, sums = make([]float32, x.Rows), make([]float64, x.Rows)
	}
	err := blas.StreamNT(ctx, x.view(), points.view(), func(top, left int, dots blas.View[float32]) {
		for i := top; i < top+dots.Rows; i++ {
			if left == 0 {
				norms[i] = float32(SumSquares(x.Row(i)))
			}
			row := dots.Row(i - top)
			kernels.SquaredDistances(norms[i], pointNorms[left:], row)
			out.offer(i, left, row)
			if options.Mean {
				sums[i] += float64(kernels.SumRoots(row))
			}
		}
		if left+dots.Cols == points.Rows {
			advance(dots.Rows)
		}
	})
	for i, sum := range sums {
		out.Mean[i] = float32(sum / float64(points.Rows))
	}
	return out, err
}

// offer updates row i's neighbours with its distances to the points from left
// on. All earlier points have been offered.
func (n *Neighbours) offer(i, left int, distances []float32) {
	if n.K == 0 {
		return
	}
	index, squared := n.Of(i)
	j := 0
	for ; j < len(distances) && left+j < n.K; j++ {
		d := distances[j]
		if math.IsNaN(float64(d)) {
			d = float32(math.Inf(1))
		}
		insert(index[:left+j+1], squared[:left+j+1], left+j, d)
	}
	if n.K == 1 && j < len(distances) {
		if j += ArgMin(distances[j:]); distances[j] >= 0 { // a leading NaN hides the minimum
			distances = distances[:j+1]
		}
	}
	for ; j < len(distances); j++ {
		if j += kernels.FirstBelow(distances[j:], squared[n.K-1]); j < len(distances) {
			insert(index, squared, left+j, distances[j])
		}
	}
}

// insert puts a point into a sorted list, after its equals, and drops the last.
func insert(index []int32, squared []float32, point int, d float32) {
	const shortList = 16 // moving entries one by one beats searching and copying
	at := len(index) - 1
	if at > shortList {
		at = sort.Search(at, func(rank int) bool { return squared[rank] > d })
		copy(index[at+1:], index[at:])
		copy(squared[at+1:], squared[at:])
	}
	for ; at > 0 && squared[at-1] > d; at-- {
		index[at], squared[at] = index[at-1], squared[at-1]
	}
	index[at], squared[at] = int32(point), d
}
