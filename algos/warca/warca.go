// Package warca implements weighted approximate rank component analysis: a kernel
// embedding trained on triplets, each weighted by an estimate of the rank at
// which its true match is found.
package warca

import (
	"context"
	"math"

	"ranklab/algos"
	"ranklab/algos/internal/kernels"
	"ranklab/algos/internal/models"
	"ranklab/internal/linalg"
)

// reportEvery is how many batches are averaged into a reported objective.
const reportEvery = 20

var dimensions = models.Dimensions(100)

// Method declares warca.
func Method() algos.Method {
	return algos.Method{
		Name: "warca", Title: "Weighted approximate rank component analysis",
		Summary:  "Learns a nearly orthonormal kernel embedding from triplets, weighting most the matches that rank worst.",
		Citation: "Jose and Fleuret, ECCV 2016",
		Task:     algos.ReID, Group: algos.GroupReID, Origin: algos.Published, Revision: 1,
		Quadratic: kernels.Quadratic,
		Params: append([]algos.Param{
			{Name: "lambda", Symbol: "λ", Type: algos.Float, Max: 1000, Log: true, Default: 0.001, Paper: 0.001,
				Help: "Pulls the projection towards an orthonormal one."},
			{Name: "eta", Symbol: "η", Type: algos.Float, Min: 1e-6, Max: 10, Log: true, Default: 0.1, Paper: 0.1, Help: "The step size."},
			dimensions.Param(),
			{Name: "batch", Type: algos.Int, Min: 1, Max: 16384, Log: true, Default: 512, Paper: 512, Help: "Matching pairs drawn in each iteration."},
			{Name: "tries", Type: algos.Int, Min: 1, Max: 16384, Log: true, Default: 512, Paper: 512,
				Help: "Draws in search of an impostor before a pair is given up; at most the number of rows."},
			algos.Iterations(2000),
		}, kernels.Params(algos.Auto, 1)...),
		Objective: []algos.TermInfo{
			{Name: "ranking", Formula: "mean of w·max(0, 1 + dᵢⱼ − dᵢₖ), over recent batches"},
			{Name: "orthonormality", Formula: "(λ/2)‖AᵀKA − I‖²"},
		},
		Tune:  []algos.Tunable{{Param: "lambda", Min: 1e-5, Max: 0.1}, {Param: "eta", Min: 0.003, Max: 0.3}, kernels.TuneWidth()},
		Check: dimensions.CheckKernel, Memory: kernels.Memory(16), Train: train,
	}
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	fitted, err := kernels.Train(ctx, set, params, observer)
	if err != nil {
		return nil, algos.Failed, err
	}
	observer.Progress("training", 0, 0)
	n, r := fitted.K.Rows, dimensions.Within(fitted.K.Rows-1, params, observer)
	factor, rng := kernels.UnitTrace(fitted.K), set.Rand("warca")
	a := linalg.Gaussian[float32](n, r, rng)
	linalg.Scale(float32(1/math.Sqrt(float64(n))), a.Data)
	e, direction, excess := algos.NewMatrix(n, r), algos.NewMatrix(n, r), algos.NewMatrix(r, r)
	triplets := newSampler(fitted.Labels, r, params.Int("batch"), min(params.Int("tries"), n), rng)
	optimiser := adam{make([]float32, n*r), make([]float32, n*r), float32(params.Float("eta"))}
	lambda, limit := params.Float("lambda"), params.Int("iterations")
	var ranking, batches float64
	for number := 0; ; number++ {
		linalg.Gemm(linalg.Plain, linalg.Plain, 1, fitted.K, a, 0, e)
		linalg.Gemm(linalg.Transposed, linalg.Plain, 1, a, e, 0, excess)
		linalg.AddDiagonal(excess, -1)
		ranking, batches = ranking+triplets.accumulate(direction, e), batches+1
		if err = ctx.Err(); number%reportEvery == 0 || number == limit {
			terms := []algos.Term{{Name: "ranking", Value: ranking / batches}, {Name: "orthonormality", Value: lambda / 2 * linalg.SumSquares(excess.Data)}}
			err = algos.Report(ctx, observer, algos.Iteration{Number: number, Total: limit, Objective: terms[0].Value + terms[1].Value,
				Terms: terms, Snapshot: func() (algos.Matrix, []int) { return e.Clone(), fitted.Rows }})
			ranking, batches = 0, 0
		}
		if err != nil || number == limit {
			linalg.Scale(factor, a.Data)
			return &models.Kernel{Kernel: fitted.Kernel, A: a}, algos.IterationLimit, err
		}
		linalg.Gemm(linalg.Plain, linalg.Plain, float32(2*lambda), a, excess, 2/float32(len(triplets.batch)), direction)
		optimiser.step(a.Data, direction.Data)
	}
}

// adam is the authors' variant of Adam: its bias corrections stay at their first
// values, and the published η is tuned for that.
type adam struct {
	mean, square []float32
	eta          float32
}

func (o adam) step(a, direction []float32) {
	for i, g := range direction {
		mean, square := 0.9*o.mean[i]+0.1*g, 0.999*o.square[i]+0.001*g*g
		a[i] -= o.eta * 10 * mean / (float32(math.Sqrt(float64(1000*square))) + 1e-8)
		o.mean[i], o.square[i] = mean, square
	}
}
