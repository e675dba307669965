// Package pairs groups training rows by identity, and lists, draws and sums
// over pairs of them.
package pairs

import (
	"math"

	"ranklab/internal/linalg"
)

// Groups lists the rows that share each key, in order of first appearance.
func Groups[K comparable](keys []K) [][]int {
	var groups [][]int
	place := map[K]int{}
	for row, key := range keys {
		g, seen := place[key]
		if !seen {
			g, place[key], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[g] = append(groups[g], row)
	}
	return groups
}

// Count returns the number of unordered pairs within groups.
func Count(groups [][]int) int {
	count := 0
	for _, rows := range groups {
		count += len(rows) * (len(rows) - 1) / 2
	}
	return count
}

// Deviations returns each row of x minus the mean row of its group.
func Deviations[T linalg.Float](x linalg.Dense[T], groups [][]int) linalg.Dense[T] {
	out, sum := x.Clone(), make([]T, x.Cols)
	for _, rows := range groups {
		clear(sum)
		for _, i := range rows {
			linalg.Axpy(1, x.Row(i), sum)
		}
		for _, i := range rows {
			linalg.Axpy(-1/T(len(rows)), sum, out.Row(i))
		}
	}
	return out
}

// Scatter returns Σ (x_i − x_j)ᵀ(x_i − x_j) over the unordered pairs within
// groups. No pair is listed: a group of n gives n times its scatter about its mean.
func Scatter[T linalg.Float](x linalg.Dense[T], groups [][]int) linalg.Matrix64 {
	const height = 2048 // rows held in double precision at a time
	sum, block, held := linalg.New[float64](x.Cols, x.Cols), linalg.New[float64](min(height, x.Rows), x.Cols), 0
	flush := func() {
		linalg.Axpy(1, linalg.ColumnGram(block.Slice(0, held)).Data, sum.Data)
		held = 0
	}
	mean := make([]float64, x.Cols)
	for _, rows := range groups {
		if len(rows) < 2 {
			continue
		}
		clear(mean)
		for _, i := range rows {
			for j, v := range x.Row(i) {
				mean[j] += float64(v)
			}
		}
		linalg.Scale(1/float64(len(rows)), mean)
		weight := math.Sqrt(float64(len(rows)))
		for _, i := range rows {
			deviation := block.Row(held)
			for j, v := range x.Row(i) {
				deviation[j] = weight * (float64(v) - mean[j])
			}
			if held++; held == block.Rows {
				flush()
			}
		}
	}
	if held > 0 {
		flush()
	}
	return sum
}

// LikelihoodRatio returns same⁻¹ − different⁻¹, the metric that tells two
// zero-mean Gaussians of pair differences apart. Each covariance first gains
// ridge times its mean diagonal, or that of the other if it has next to none.
func LikelihoodRatio(same, different linalg.Matrix64, ridge float64) (linalg.Matrix64, error) {
	n := same.Rows
	metric, floor := linalg.New[float64](n, n), 1e-6*(linalg.Trace(same)+linalg.Trace(different))
	for i, covariance := range []linalg.Matrix64{same, different} {
		inverse, err := linalg.SolveRidge(covariance, ridge*max(linalg.Trace(covariance), floor)/float64(n), linalg.Identity[float64](n))
		if err != nil {
			return metric, err
		}
		linalg.Axpy(float64(1-2*i), inverse.Data, metric.Data)
	}
	linalg.Axpby(0.5, linalg.Transpose(metric).Data, 0.5, metric.Data)
	return metric, nil
}
