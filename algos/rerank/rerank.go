// Package rerank implements k-reciprocal re-ranking (Zhong, Zheng, Cao and Li,
// CVPR 2017). It uses no labels, but it sees all the queries at once, so its
// scores are not comparable with those of one query at a time.
package rerank

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"ranklab/algos"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// Scorer returns (1 − λ)·Jaccard + λ·D, where the Jaccard distance compares the
// k1-reciprocal neighbourhoods of a query and a gallery item, each averaged over
// its k2 nearest, and D is the distance d with each row mapped onto [0, 1]. The
// published values are k1 = 20, k2 = 6 and λ = 0.3.
//
// Time is quadratic in the number of queries and gallery items together, and
// memory linear. If there are no more than k1 of them, the error is an
// *algos.LimitError.
func Scorer(ctx context.Context, d algos.Distance, queries, gallery algos.Encoding, k1, k2 int, lambda float64) (algos.Scorer, error) {
	if d.Kind == algos.Own {
		return nil, errors.New("re-ranking compares gallery items with each other, which a model's own distance cannot do")
	}
	if err := check(queries.Len()+gallery.Len(), k1, k2, lambda); err != nil {
		return nil, err
	}
	near, vectors, err := describe(ctx, d, join(queries, gallery), k1, k2)
	if err != nil {
		return nil, err
	}
	items := make([]int, gallery.Len())
	for j := range items {
		items[j] = queries.Len() + j
	}
	holders := linalg.TransposeSparse(linalg.GatherSparse(vectors, items)) // the inverted index
	original, share := d.Scorer(queries, gallery), float32(lambda)
	return func(from int, dst algos.Matrix) {
		original(from, dst)
		parallel.Chunks(dst.Rows, 16, func(top, bottom int) {
			overlap := make([]float32, dst.Cols)
			for i := top; i < bottom; i++ {
				overlaps(overlap, vectors, from+i, holders)
				row := dst.Row(i)
				for j, s := range overlap {
					row[j] = (1-share)*max(0, 1-s/(2-s)) + share*near.scaled(from+i, row[j])
				}
			}
		})
	}, nil
}

func check(n, k1, k2 int, lambda float64) error {
	switch {
	case k1 < 1 || k2 < 1:
		return fmt.Errorf("re-ranking needs k1 and k2 of at least 1, not %d and %d", k1, k2)
	case !(lambda >= 0 && lambda <= 1):
		return fmt.Errorf("re-ranking needs lambda from 0 to 1, not %g", lambda)
	case k1 >= n:
		return &algos.LimitError{Param: "k1", Value: k1, Limit: n - 1, Reason: fmt.Sprintf("%d queries and gallery items − 1", n)}
	case k2 > n:
		return &algos.LimitError{Param: "k2", Value: k2, Limit: n, Reason: "the number of queries and gallery items"}
	}
	return nil
}

// overlaps sets dst_j = Σ_l min(V_il, V_jl) for every gallery item j.
func overlaps(dst []float32, vectors linalg.Sparse, i int, holders linalg.Sparse) {
	clear(dst)
	columns, values := vectors.Row(i)
	for k, l := range columns {
		items, theirs := holders.Row(int(l))
		for m, j := range items {
			dst[j] += min(values[k], theirs[m])
		}
	}
}

func join(a, b algos.Encoding) algos.Encoding {
	codes := a.Codes
	codes.Rows, codes.Words = a.Codes.Rows+b.Codes.Rows, slices.Concat(a.Codes.Words, b.Codes.Words)
	return algos.Encoding{Codes: codes, Vectors: linalg.Stack(a.Vectors, b.Vectors)}
}

func gather(e algos.Encoding, rows []int) algos.Encoding {
	if e.Codes.Rows == 0 {
		return algos.Encoding{Vectors: linalg.Gather(e.Vectors, rows)}
	}
	codes := algos.Codes{Rows: len(rows), Bits: e.Codes.Bits}
	for _, i := range rows {
		codes.Words = append(codes.Words, e.Codes.Row(i)...)
	}
	return algos.Encoding{Codes: codes}
}
