// Package sgh is scalable graph hashing: the inner products of the codes imitate
// a Gaussian similarity between all pairs, which is factored and never formed.
// Bits are thresholded kernel features, learned one at a time.
package sgh

import (
	"context"
	"fmt"
	"math"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/gaussian"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/pca"
	"ranklab/internal/linalg"
)

// Method declares scalable graph hashing.
func Method() algos.Method {
	return algos.Method{
		Name: "sgh", Title: "Scalable graph hashing",
		Summary:  "Learns kernel bits one by one so that the codes imitate a Gaussian similarity between all pairs.",
		Citation: "Jiang and Li, IJCAI 2015",
		Task:     algos.Hashing, Group: algos.GroupHashing, Origin: algos.Published, Revision: 1,
		Tune: []algos.Tunable{{Param: "rho", Min: 0.5, Max: 10}, {Param: "bases", Min: 100, Max: 2000}},
		Params: []algos.Param{
			algos.Bits(),
			{Name: "rho", Symbol: "ρ", Type: algos.Float, Min: 0.1, Max: 100, Log: true, Default: 2,
				Help: "Width of the similarity 2·exp(−‖x − y‖²/ρ) − 1, for rows no longer than 1."},
			gaussian.Bases(300),
			{Name: "passes", Type: algos.Int, Min: 1, Max: 100, Default: 2, Help: "How many times each bit is learned."},
		},
		Objective: []algos.TermInfo{{Name: "overlap", Formula: "‖BBᵀ‖²/(NL)²"}, {Name: "similarity", Formula: "−2L·tr(BᵀSB)/(NL)²"}},
		Memory: func(shape algos.Shape, params algos.Params) int64 {
			n, m, bits := int64(shape.Rows), int64(min(params.Int("bases"), shape.Rows)), int64(params.Int("bits"))
			return 28*n*m + 32*m*m + 16*m*int64(shape.Cols) + 4*bits*(n+bits)
		},
		Train: train,
	}
}

// features holds the training rows' centred kernel features K, whitened.
type features struct {
	kernel  gaussian.Kernel
	factor  linalg.Cholesky
	white   linalg.Matrix
	squares []float32 // of the centred rows' lengths
}

func newFeatures(ctx context.Context, set algos.Training, data pca.Centred, m int) (features, error) {
	kernel, k, err := gaussian.Fit(ctx, set, m, 2)
	if err != nil {
		return features{}, err
	}
	kernel.Offset = linalg.ColumnMeans(k)
	factor, white, err := gaussian.Whiten(linalg.Convert[float64](hashing.Subtract(k, kernel.Offset)))
	if err != nil {
		return features{}, err
	}
	f := features{kernel, factor, linalg.Convert[float32](white), make([]float32, set.X.Rows)}
	return f, data.EachBlock(ctx, func(from int, block linalg.Matrix) { copy(f.squares[from:], linalg.SquaredNorms(block)) })
}

// similarity stands for S = PPᵀ − 11ᵀ, where a row x, scaled so that the longest
// has length 1, gives P the row g·[√(2(e − 1/e)/ρ)·x, √(e + 1/e)] with
// g = exp(−‖x‖²/ρ).
type similarity struct {
	data  pca.Centred
	g     []float64
	scale float64 // of the centred rows in P, besides g
}

func newSimilarity(data pca.Centred, squares []float32, rho float64) similarity {
	longest := float64(slices.Max(squares))
	s := similarity{data: data, scale: math.Sqrt(2 * (math.E - 1/math.E) / rho / longest)}
	for _, squared := range squares {
		s.g = append(s.g, math.Exp(-float64(squared)/longest/rho))
	}
	return s
}

// between returns BᵀSB.
func (s similarity) between(ctx context.Context, b linalg.Matrix) (linalg.Matrix64, error) {
	weighted := hashing.ScaleRows(b.Clone(), func(i int) float64 { return s.g[i] })
	cross, err := s.data.TransposeMul(ctx, weighted)
	linalg.Scale(float32(s.scale), cross.Data)
	out, n := linalg.ColumnGram(linalg.Convert[float64](cross)), float64(b.Rows)
	addMeans := func(weight float64, m linalg.Matrix) {
		means := linalg.Convert[float64](linalg.Matrix{Rows: 1, Cols: m.Cols, Data: linalg.ColumnMeans(m)})
		linalg.Gemm(linalg.Transposed, linalg.Plain, weight*n*n, means, means, 1, out)
	}
	addMeans(math.E+1/math.E, weighted)
	addMeans(-1, b)
	return out, err
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	m, rho := hashing.Capped(params, "bases", set.X.Rows, observer), params.Float("rho")
	observer.Progress("kernel features", 0, 0)
	data, err := pca.Centre(ctx, set.Rows)
	if err != nil {
		return nil, algos.Failed, err
	}
	f, err := algos.Stage(ctx, set.Rows, "sgh features", fmt.Sprint(m), func() (features, error) { return newFeatures(ctx, set, data, m) })
	if err != nil {
		return nil, algos.Failed, err
	}
	graph := newSimilarity(data, f.squares, rho)
	target, err := algos.Stage(ctx, set.Rows, "sgh target", fmt.Sprint(m, rho), func() (linalg.Matrix64, error) { return graph.between(ctx, f.white) })
	if err != nil {
		return nil, algos.Failed, err
	}
	s := newSolver(f.white, graph, target, params.Int("bits"), set.Rand("sgh"))
	if err := s.run(ctx, params.Int("passes"), observer); err != nil {
		return nil, algos.Failed, err
	}
	return gaussian.Hash{Kernel: f.kernel, W: linalg.Convert[float32](f.factor.SolveUpper(linalg.Transpose(s.w)))}, algos.IterationLimit, nil
}
