package ensemble

import (
	"context"
	"math"
	"slices"

	"ranklab/algos"
	"ranklab/internal/linalg"
)

// comparison holds each base's distances between n probes and their n matches.
type comparison []algos.Matrix

// learnWeights minimises ½‖w‖² + ν·(the mean of max(0, 1 − w·(d_ij − d_ii)) over each
// probe i and its top nearest non-matches j), over w ≥ 0, by projected subgradient steps.
func learnWeights(ctx context.Context, all []comparison, nu float64, top, steps int) ([]float64, error) {
	w := slices.Repeat([]float64{1}, len(all[0]))
	for step := 1; step <= steps && ctx.Err() == nil; step++ {
		pull, terms := make([]float64, len(w)), 0
		for _, c := range all {
			terms += c.addPull(pull, w, top)
		}
		for t := range w {
			w[t] = max(0, w[t]-(w[t]-nu*pull[t]/float64(terms))/float64(step+1))
		}
	}
	return w, ctx.Err()
}

// addPull adds d_ij − d_ii to pull for every term with a positive hinge, and
// returns the number of terms, positive or not.
func (c comparison) addPull(pull, w []float64, top int) (terms int) {
	n := c[0].Rows
	joined, top := make([]float32, n), min(top, n-1)
	for i := range n {
		clear(joined)
		for t, distances := range c {
			linalg.Axpy(float32(w[t]), distances.Row(i), joined)
		}
		reach, j := joined[i]+1, i
		for range top {
			joined[j] = float32(math.Inf(1))
			if j = linalg.ArgMin(joined); joined[j] >= reach {
				break
			}
			for t, distances := range c {
				pull[t] += float64(distances.At(i, j) - distances.At(i, i))
			}
		}
	}
	return n * top
}
