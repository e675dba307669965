// Package pcca implements pairwise constrained component analysis: a kernel
// embedding in which matching pairs lie nearer than 1, and other pairs farther.
package pcca

import (
	"context"
	"fmt"
	"math"

	"ranklab/algos"
	"ranklab/algos/internal/kernels"
	"ranklab/algos/internal/models"
	"ranklab/algos/internal/pairs"
	"ranklab/internal/linalg"
)

const (
	mostMatches = 20000
	tolerance   = 1e-4
	reportEvery = 10
)

var dimensions = models.Dimensions(40)

// Method declares pcca.
func Method() algos.Method {
	return algos.Method{
		Name: "pcca", Title: "Pairwise constrained component analysis",
		Summary:  "Learns a kernel embedding from matching and non-matching pairs, with a logistic loss on their distances.",
		Citation: "Mignon and Jurie, CVPR 2012",
		Task:     algos.ReID, Group: algos.GroupReID, Origin: algos.Published, Revision: 2,
		Quadratic: kernels.Quadratic,
		Params: append([]algos.Param{
			{Name: "beta", Symbol: "β", Type: algos.Float, Min: 0.01, Max: 100, Log: true, Default: 3, Paper: 3,
				Help: "Sharpness of the loss, which tends to a hinge as it grows."},
			{Name: "lambda", Symbol: "λ", Type: algos.Float, Max: 1000, Log: true, Default: 0.01, Paper: 0, Help: "Shrinks the embedding."},
			dimensions.Param(),
			{Name: "negatives", Type: algos.Int, Min: 1, Max: 1000, Log: true, Default: 100, Paper: 10, Common: true,
				Help: "Non-matching pairs drawn per matching pair."},
			{Name: "eta", Symbol: "η", Type: algos.Float, Min: 1e-6, Max: 10, Log: true, Default: 0.1, Help: "The first step size."},
			algos.Iterations(2000),
		}, kernels.Params(kernels.Gaussian, 1)...),
		Presets: []algos.Preset{
			{Name: "paper", Help: "The published form, which overfits small sets.", Values: algos.Params{"lambda": 0, "negatives": 10, "kernel": algos.Auto}},
			{Name: "rpcca", Help: "The regularised form of Xiong et al., ECCV 2014.", Values: algos.Params{"lambda": 0.01, "negatives": 10, "kernel": algos.Auto}},
		},
		Objective: []algos.TermInfo{
			{Name: "pairs", Formula: "Σ ln(1 + exp(β·y·(‖Eᵢ − Eⱼ‖² − 1)))/β"},
			{Name: "ridge", Formula: "λ·tr(AᵀKA)"},
		},
		Tune:  []algos.Tunable{{Param: "lambda", Min: 1e-3, Max: 10}, {Param: "dimensions", Min: 20, Max: 150}, kernels.TuneWidth()},
		Check: dimensions.CheckKernel, Memory: kernels.Memory(32), Train: train,
	}
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	fitted, err := kernels.Train(ctx, set, params, observer)
	if err != nil {
		return nil, algos.Failed, err
	}
	factor := kernels.UnitTrace(fitted.K)
	source, rng := pairs.NewSource(fitted.Labels), set.Rand("pcca")
	p := problem{k: fitted.K, rows: fitted.Rows, beta: params.Float("beta"), lambda: params.Float("lambda")}
	matches, drawn := source.AllSame(mostMatches, rng), algos.NewMatrix(p.k.Rows, p.k.Rows)
	if len(matches) == mostMatches {
		observer.Note(fmt.Sprintf("PCCA learns from %d matching pairs drawn at random.", mostMatches))
	}
	count := func(pair pairs.Pair, y float32) { drawn.Row(max(pair.I, pair.J))[min(pair.I, pair.J)] += y }
	for _, pair := range matches {
		count(pair, 1)
	}
	for range len(matches) * params.Int("negatives") {
		count(source.Different(rng), -1)
	}
	p.pairs = linalg.Sparsify(drawn)
	a := linalg.Gaussian[float32](p.k.Rows, dimensions.Within(p.k.Rows-1, params, observer), rng)
	linalg.Scale(1e-4, a.Data)
	observer.Progress("training", 0, 0)
	a, stop, err := p.descend(ctx, a, params.Float("eta"), params.Int("iterations"), observer)
	linalg.Scale(factor, a.Data)
	return &models.Kernel{Kernel: fitted.Kernel, A: a}, stop, err
}

// descend takes adaptive steps from a. E is linear in A, so one product serves
// every attempt along a direction.
func (p problem) descend(ctx context.Context, a algos.Matrix, eta float64, limit int, observer algos.Observer) (algos.Matrix, algos.Stop, error) {
	now, trial, byA, byE := p.newPoint(a), p.newPoint(a), a.Clone(), a.Clone()
	report := func(number int) error {
		return algos.Report(ctx, observer, algos.Iteration{Number: number, Total: limit, Objective: now.loss + now.ridge,
			Terms:    []algos.Term{{Name: "pairs", Value: now.loss}, {Name: "ridge", Value: now.ridge}},
			Snapshot: func() (algos.Matrix, []int) { return now.e.Clone(), p.rows }})
	}
	err, moved := report(0), true
	for number := 1; number <= limit && err == nil; number++ {
		if moved {
			p.direction(byA, now)
			linalg.Gemm(linalg.Plain, linalg.Plain, 1, p.k, byA, 0, byE)
		}
		copy(trial.a.Data, now.a.Data)
		copy(trial.e.Data, now.e.Data)
		linalg.Axpy(float32(-2*eta), byA.Data, trial.a.Data)
		linalg.Axpy(float32(-2*eta), byE.Data, trial.e.Data)
		p.evaluate(trial)
		fall := now.loss + now.ridge - trial.loss - trial.ridge
		change := 2 * eta * math.Sqrt(linalg.SumSquares(byA.Data)/linalg.SumSquares(now.a.Data))
		if moved = fall >= 0; moved {
			now, trial, eta = trial, now, eta*1.1
		} else {
			eta *= 0.9
		}
		if moved && fall < tolerance && change < tolerance {
			return now.a, algos.Converged, report(number)
		}
		if err = ctx.Err(); number%reportEvery == 0 || number == limit {
			err = report(number)
		}
	}
	return now.a, algos.IterationLimit, err
}
