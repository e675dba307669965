package kmeans

import (
	"context"

	"ranklab/internal/linalg"
)

// Gram clusters rows given as their matrix of inner products. For a few hundred
// long rows it is much cheaper than Dense.
func Gram(ctx context.Context, gram linalg.Matrix, options Options) (Partition, error) {
	seeds, err := gramPoints(gram).seed(ctx, options)
	if err != nil {
		return Partition{}, err
	}
	sums := linalg.New[float32](len(seeds), gram.Rows) // sums[c][i] = Σ_{j in c} x_j·x_i
	sizes, within, best := make([]float32, len(seeds)), make([]float32, len(seeds)), make([]float32, gram.Rows)
	return lloyd(ctx, gram.Rows, seeds, options, func(current Partition, next []int32) error {
		clear(sums.Data)
		clear(sizes)
		clear(within)
		for j, c := range current.Cluster {
			if c != unassigned {
				linalg.Axpy(1, gram.Row(j), sums.Row(int(c)))
				sizes[c]++
			}
		}
		for j, c := range current.Cluster {
			if c != unassigned {
				within[c] += sums.At(int(c), j)
			}
		}
		for c := range current.Count {
			norm, scale := within[c]/(sizes[c]*sizes[c]), 2/sizes[c]
			for i, sum := range sums.Row(c) {
				if score := norm - scale*sum; c == 0 || score < best[i] {
					best[i], next[i] = score, int32(c)
				}
			}
		}
		return ctx.Err()
	})
}

func gramPoints(gram linalg.Matrix) points {
	norms := make([]float32, gram.Rows)
	for i := range norms {
		norms[i] = gram.At(i, i)
	}
	return points{norms, ones(gram.Rows), func(row int, _ []float32) []float32 { return gram.Row(row) }}
}
