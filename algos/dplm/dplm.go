// Package dplm is discrete proximal linearised minimisation in its unsupervised
// form: signed gradient steps keep the codes binary while they are smoothed over
// an anchor graph. It is a reconstruction, not checked against the authors' code.
package dplm

import (
	"context"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/anchors"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/pca"
	"ranklab/internal/linalg"
)

// Method declares DPLM.
func Method() algos.Method {
	return algos.Method{
		Name: "dplm", Title: "Discrete proximal linearised minimisation",
		Summary:  "Smooths binary codes over an anchor graph without relaxing them, then fits a linear hash.",
		Citation: "Shen, Zhou, Yang, Song, Shen and Tao, IEEE TIP 2016",
		Task:     algos.Hashing, Group: algos.GroupHashing, Origin: algos.Reconstruction, Revision: 1,
		Tune: []algos.Tunable{{Param: "lambda", Min: 0.05, Max: 5}, {Param: "decorrelation", Min: 0.001, Max: 0.5}, {Param: "ridge", Min: 0.0001, Max: 1}},
		Params: slices.Concat([]algos.Param{
			algos.Bits(),
			hashing.Weight("lambda", "λ", 0.5, "Inverse of the first step size: a large value freezes the bits."),
			hashing.OptionalWeight("decorrelation", "a", 0.1, "Weight on uncorrelated bits; near 1 the updates stall."),
			hashing.OptionalWeight("balance", "b", 1, "Weight on bits that are set in half of the rows."),
			hashing.Weight("ridge", "ε", 0.01, "Ridge of the hash function, as a share of the mean eigenvalue of XᵀX."),
			algos.Iterations(20),
		}, anchors.Params(3, 5)),
		Objective: []algos.TermInfo{
			{Name: "graph", Formula: "½·tr(Bᵀ(I − A)B)"},
			{Name: "decorrelation", Formula: "a‖BᵀB − N·I‖²/4N"},
			{Name: "balance", Formula: "b‖Bᵀ1‖²/2N"},
		},
		Check: func(shape algos.Shape, params algos.Params) error {
			return hashing.CheckBits(params.Int("bits"), hashing.CentredRows(shape.Rows))
		},
		Memory: func(shape algos.Shape, params algos.Params) int64 {
			return pca.SpanMemory(shape) + anchors.Memory(shape, params) + 16*int64(shape.Rows)*int64(params.Int("bits"))
		},
		Train: train,
	}
}

type problem struct {
	graph                  anchors.Graph
	decorrelation, balance float64
}

// point holds codes B, and the products that the objective and its gradient share.
type point struct {
	b, smooth, correlation linalg.Matrix // B, AB and BᵀB/N − I
	mean                   []float32
}

func (p problem) at(b linalg.Matrix) point {
	correlation := linalg.ColumnGram(b)
	linalg.Scale(1/float32(b.Rows), correlation.Data)
	linalg.AddDiagonal(correlation, -1)
	return point{b, p.graph.Smooth(b), correlation, linalg.ColumnMeans(b)}
}

func (p problem) objective(x point, number, total int) algos.Iteration {
	n := float64(x.b.Rows)
	return hashing.Objective(number, total,
		algos.Term{Name: "graph", Value: (linalg.SumSquares(x.b.Data) - linalg.Dot64(x.b.Data, x.smooth.Data)) / 2},
		algos.Term{Name: "decorrelation", Value: p.decorrelation * n / 4 * linalg.SumSquares(x.correlation.Data)},
		algos.Term{Name: "balance", Value: p.balance * n / 2 * linalg.SumSquares(x.mean)})
}

// gradient returns B − AB + a·B(BᵀB/N − I) + b·1(1ᵀB)/N.
func (p problem) gradient(x point) linalg.Matrix {
	gradient := x.b.Clone()
	linalg.Gemm(linalg.Plain, linalg.Plain, float32(p.decorrelation), x.b, x.correlation, 1, gradient)
	linalg.EachRow(gradient, func(i int, row []float32) {
		linalg.Axpy(-1, x.smooth.Row(i), row)
		linalg.Axpy(float32(p.balance), x.mean, row)
	})
	return gradient
}

// descend tries B ← sgn(B − ∇f/λ). It keeps a step that lowers the objective, and
// raises λ after one that does not.
func (p problem) descend(ctx context.Context, start linalg.Matrix, lambda float64, total int, observer algos.Observer) (linalg.Matrix, algos.Stop, error) {
	x := p.at(start)
	gradient := p.gradient(x)
	for number := 0; ; number++ {
		it := p.objective(x, number, total)
		it.Stats = []algos.Term{{Name: "λ", Value: lambda}}
		it.Snapshot = func() (algos.Matrix, []int) { return x.b.Clone(), nil }
		if err := algos.Report(ctx, observer, it); err != nil {
			return x.b, algos.Failed, err
		}
		next := x.b.Clone()
		linalg.Axpy(float32(-1/lambda), gradient.Data, next.Data)
		linalg.Sign(next.Data, next.Data)
		if stop, done := hashing.Ended(it, slices.Equal(next.Data, x.b.Data)); done {
			return x.b, stop, nil
		}
		if trial := p.at(next); p.objective(trial, number, total).Objective < it.Objective {
			x, gradient = trial, p.gradient(trial)
		} else {
			lambda *= 1.5
		}
	}
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	graph, err := anchors.Fit(ctx, set, anchors.Read(params, set.X.Rows, observer), observer)
	if err != nil {
		return nil, algos.Failed, err
	}
	observer.Progress("principal directions", 0, 0)
	span, err := pca.Span(ctx, set.Rows)
	if err != nil {
		return nil, algos.Failed, err
	}
	start, err := pca.Centred{X: set.X, Mean: span.Mean}.Mul(ctx, hashing.Hyperplanes(set, params.Int("bits")))
	if err != nil {
		return nil, algos.Failed, err
	}
	p := problem{graph, params.Float("decorrelation"), params.Float("balance")}
	b, stop, err := p.descend(ctx, hashing.Signs(start), params.Float("lambda"), params.Int("iterations"), observer)
	if err != nil {
		return nil, algos.Failed, err
	}
	w, err := span.Regress(ctx, set.X, b, params.Float("ridge")*span.MeanScatter())
	return hashing.Learned{Model: hashing.Linear{Mean: span.Mean, W: w}, Rows: linalg.Counting(0, b.Rows), Codes: algos.Pack(b)}, stop, err
}
