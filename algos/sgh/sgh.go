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
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/pca"
	"ranklab/internal/linalg"
)

func init() { algos.RegisterModel("sgh", model{}) }

// Method declares scalable graph hashing.
func Method() algos.Method {
	return algos.Method{
		Name: "sgh", Title: "Scalable graph hashing",
		Summary:  "Learns kernel bits one by one so that the codes imitate a Gaussian similarity between all pairs.",
		Citation: "Jiang and Li, IJCAI 2015",
		Task:     algos.Hashing, Group: algos.GroupHashing, Origin: algos.Published, Revision: 1,
		Params: []algos.Param{
			algos.Bits(),
			{Name: "rho", Symbol: "ρ", Type: algos.Float, Min: 0.1, Max: 100, Log: true, Default: 2,
				Help: "Width of the similarity 2·exp(−‖x − y‖²/ρ) − 1, for rows no longer than 1."},
			{Name: "bases", Symbol: "m", Type: algos.Int, Min: 2, Max: 10000, Log: true, Default: 300,
				Help: "Number of random training rows that the kernel compares with."},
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

// kernel gives the features exp(−‖x − b‖²/Width) − Offset of a centred row.
type kernel struct {
	Mean   []float32
	Bases  linalg.Matrix // centred
	Width  float64
	Offset []float32
}

// apply turns squared distances to the bases into features, in place.
func (k kernel) apply(distances linalg.Matrix) linalg.Matrix {
	linalg.EachRow(distances, func(_ int, row []float32) {
		for j, squared := range row {
			row[j] = float32(math.Exp(-float64(squared) / k.Width))
		}
	})
	return hashing.Subtract(distances, k.Offset)
}

type model struct {
	Kernel kernel
	W      linalg.Matrix
}

func (m model) Encode(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	return hashing.Encode(ctx, rows, m.Kernel.Mean, m.W.Cols, func(x linalg.Matrix) linalg.Matrix {
		return linalg.Mul(m.Kernel.apply(linalg.SquaredDistances(x, m.Kernel.Bases)), m.W)
	})
}

func (model) Distance() algos.Distance { return hashing.Hamming() }

// features holds the training rows' kernel features K, whitened by the factor of
// KᵀK + 10⁻⁶I so that each bit is an ordinary eigenproblem.
type features struct {
	kernel  kernel
	factor  linalg.Cholesky
	white   linalg.Matrix
	squares []float32 // of the centred rows' lengths
}

func newFeatures(ctx context.Context, set algos.Training, data pca.Centred, m int) (features, error) {
	bases := hashing.Subtract(linalg.Gather(set.X, hashing.Sample(set, m)), data.Mean)
	f := features{kernel: kernel{Mean: data.Mean, Bases: bases}, squares: make([]float32, set.X.Rows)}
	k := linalg.New[float32](set.X.Rows, m)
	err := data.EachBlock(ctx, func(from int, block linalg.Matrix) {
		copy(k.Data[from*m:], linalg.SquaredDistances(block, bases).Data)
		copy(f.squares[from:], linalg.SquaredNorms(block))
	})
	if err != nil {
		return f, err
	}
	for _, mean := range linalg.ColumnMeans(k) {
		f.kernel.Width += 2 * float64(mean) / float64(m)
	}
	if f.kernel.Width == 0 {
		return f, pca.ErrNoSpread
	}
	f.kernel.Offset = linalg.ColumnMeans(f.kernel.apply(k))
	exact := linalg.Convert[float64](hashing.Subtract(k, f.kernel.Offset))
	gram := linalg.ColumnGram(exact)
	linalg.AddDiagonal(gram, 1e-6)
	if f.factor, err = linalg.NewCholesky(gram); err != nil {
		return f, err
	}
	f.white = linalg.Convert[float32](linalg.MulNT(exact, f.factor.SolveLower(linalg.Identity[float64](m))))
	return f, ctx.Err()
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
	return model{f.kernel, linalg.Convert[float32](f.factor.SolveUpper(linalg.Transpose(s.w)))}, algos.IterationLimit, nil
}
