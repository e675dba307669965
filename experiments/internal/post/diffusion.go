package post

import (
	"context"
	"math"
	"slices"

	"ranklab/algos"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

var diffusion = Entry{
	Name: "diffusion", Summary: "Spread each query's similarity along the database's graph of mutual neighbours.",
	Citation: "Iscen, Tolias, Avrithis, Furon and Chum, CVPR 2017",
	Params: []algos.Param{
		count("k", 1, 50, "Neighbours of each database row, itself included."),
		count("kq", 1, 10, "Database rows that a query starts from."),
		{Name: "gamma", Type: algos.Float, Min: 0.1, Max: 20, Log: true, Default: 3, Help: "Similarities are raised to this power."},
		{Name: "alpha", Type: algos.Float, Max: 0.9999, Default: 0.99, Help: "How far similarity spreads: not at all at 0."},
		count("iterations", 1, 20, "The most steps of conjugate gradient for a query."),
	},
	rank: diffuse,
}

// diffuse solves (I − αS)f = y for each query, where y holds its affinities to its
// kq nearest rows, and ranks by falling f.
func diffuse(ctx context.Context, s Search, p algos.Params) (algos.Scorer, error) {
	queries, gallery, gamma := s.Queries.Vectors, s.Gallery.Vectors, p.Float("gamma")
	graph, err := mutualGraph(ctx, gallery, p.Int("k"), gamma)
	if err != nil {
		return nil, err
	}
	starts, err := neighbours(ctx, queries, gallery, s.Own, p.Int("kq"))
	plain := s.distance.Scorer(s.Queries, s.Gallery)
	return func(from int, dst algos.Matrix) {
		plain(from, dst)
		parallel.Each(dst.Rows, func(i int) {
			y := make([]float64, gallery.Rows)
			for _, j := range starts[from+i] {
				y[j] = affinity(linalg.Dot(queries.Row(from+i), gallery.Row(int(j))), gamma)
			}
			// Rows that were reached get −f. The others keep their cosine distance, which
			// lies from 0 to 2. An unfinished solution can hold f < 0, which goes last.
			for j, f := range solve(graph, p.Float("alpha"), y, p.Int("iterations")) {
				if f > 0 {
					dst.Set(i, j, float32(-f))
				} else if f < 0 {
					dst.Set(i, j, float32(2-f))
				}
			}
		})
	}, err
}

// mutualGraph returns S = D^(−1/2)·W·D^(−1/2). W joins two rows by their affinity if
// each is among the other's k − 1 nearest, and D holds the sums of its rows.
func mutualGraph(ctx context.Context, rows algos.Matrix, k int, gamma float64) (graph algos.Sparse, err error) {
	lists, err := neighbours(ctx, rows, rows, linalg.Counting(0, rows.Rows), k-1)
	if err != nil {
		return graph, err
	}
	for _, list := range lists {
		slices.Sort(list)
	}
	graph.Cols = rows.Rows
	degrees := make([]float64, rows.Rows)
	for i, list := range lists {
		var mutual []int32
		var weights []float32
		for _, j := range list {
			_, listed := slices.BinarySearch(lists[j], int32(i))
			if weight := float32(affinity(linalg.Dot(rows.Row(i), rows.Row(int(j))), gamma)); listed && weight > 0 {
				mutual, weights, degrees[i] = append(mutual, j), append(weights, weight), degrees[i]+float64(weight)
			}
		}
		graph.AppendRow(mutual, weights)
	}
	for i := range graph.Rows {
		columns, weights := graph.Row(i)
		for n, j := range columns {
			weights[n] = float32(float64(weights[n]) / math.Sqrt(degrees[i]*degrees[j]))
		}
	}
	return graph, nil
}

// solve runs conjugate gradient on (I − αS)f = y from f = 0, until the residual is a
// millionth of y or the iterations are spent.
func solve(s algos.Sparse, alpha float64, y []float64, iterations int) []float64 {
	f, image := make([]float64, len(y)), make([]float64, len(y))
	residual, direction, size := slices.Clone(y), slices.Clone(y), linalg.SumSquares(y)
	for enough := 1e-12 * size; iterations > 0 && size > enough; iterations-- {
		for i := range image {
			columns, weights := s.Row(i)
			var spread float64
			for n, j := range columns {
				spread += float64(weights[n]) * direction[j]
			}
			image[i] = direction[i] - alpha*spread
		}
		step := size / linalg.Dot(direction, image)
		linalg.Axpy(step, direction, f)
		linalg.Axpy(-step, image, residual)
		before := size
		size = linalg.SumSquares(residual)
		linalg.Axpby(1, residual, size/before, direction)
	}
	return f
}
