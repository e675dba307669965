package ssm

import (
	"context"
	"math"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/pairs"
	"ranklab/internal/linalg"
)

const (
	leastScale    = 1e-12
	leastExponent = -150 // keeps products clear of subnormals
	tolerance     = 1e-6 // of the fixed point
)

// transitions turns squared distances to the vertices into rows that sum to 1, in
// proportion to exp(−d²/(μ·s_i·s_j)), and also returns each row's local scale s.
// Without the vertices' scales, the rows are the vertices themselves.
func (m *model) transitions(squared algos.Matrix, vertexScales []float64) (p linalg.Matrix64, scales []float64) {
	p, scales = linalg.Convert[float64](squared), make([]float64, squared.Rows)
	linalg.EachRow(p, func(i int, row []float64) {
		itself := 0
		if vertexScales == nil {
			row[i], itself = 0, 1
		}
		for j := range row {
			row[j] = max(0, row[j])
		}
		nearest := slices.Sorted(slices.Values(row))[itself:min(len(row), itself+m.Neighbours)]
		for _, distance := range nearest {
			scales[i] += math.Sqrt(distance) / float64(len(nearest))
		}
		scales[i] = max(scales[i], leastScale)
	})
	if vertexScales == nil {
		vertexScales = scales
	}
	linalg.EachRow(p, func(i int, row []float64) {
		for j := range row {
			row[j] /= -m.Mu * scales[i] * vertexScales[j]
		}
		largest, total := slices.Max(row), 0.0
		for j := range row {
			row[j] = math.Exp(max(row[j]-largest, leastExponent))
			total += row[j]
		}
		linalg.Scale(1/total, row)
	})
	return p, scales
}

// smooth returns the fixed point of Q = α·PQPᵀ + (1 − α)·Y. Y joins each vertex to
// itself and, among the first, which have labels, to those of its identity. The
// error shrinks by α in every step.
func smooth(ctx context.Context, p linalg.Matrix64, labels []int, alpha float64) (linalg.Matrix64, error) {
	y := linalg.Identity[float64](p.Rows)
	for _, rows := range pairs.Groups(labels) {
		for _, i := range rows {
			for _, j := range rows {
				y.Set(i, j, 1)
			}
		}
	}
	q, half := y.Clone(), linalg.New[float64](p.Rows, p.Rows)
	for gap := alpha; gap > tolerance/2 && ctx.Err() == nil; gap *= alpha {
		linalg.Gemm(linalg.Plain, linalg.Plain, 1, p, q, 0, half)
		copy(q.Data, y.Data)
		linalg.Gemm(linalg.Plain, linalg.Transposed, alpha, half, p, 1-alpha, q)
	}
	return q, ctx.Err()
}
