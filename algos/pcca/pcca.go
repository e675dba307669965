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
		Task:     algos.ReID, Group: algos.GroupReID, Origin: algos.Published, Revision: 1,
		Params: append([]algos.Param{
			{Name: "beta", Symbol: "β", Type: algos.Float, Min: 0.01, Max: 100, Log: true, Default: 3, Paper: 3,
				Help: "Sharpness of the loss, which tends to a hinge as it grows."},
			{Name: "lambda", Symbol: "λ", Type: algos.Float, Max: 1000, Log: true, Default: 0, Paper: 0, Help: "Shrinks the embedding."},
			dimensions.Param(),
			{Name: "negatives", Type: algos.Int, Min: 1, Max: 100, Log: true, Default: 10, Common: true,
				Help: "Non-matching pairs drawn per matching pair."},
			{Name: "eta", Symbol: "η", Type: algos.Float, Min: 1e-6, Max: 10, Log: true, Default: 0.1, Help: "The first step size."},
			algos.Iterations(2000),
		}, kernels.Params(algos.Auto, 1)...),
		Presets: []algos.Preset{{Name: "rpcca", Help: "The regularised form of Xiong et al., ECCV 2014.", Values: algos.Params{"lambda": 0.01}}},
		Objective: []algos.TermInfo{
			{Name: "pairs", Formula: "Σ ln(1 + exp(β·y·(‖Eᵢ − Eⱼ‖² − 1)))/β"},
			{Name: "ridge", Formula: "λ·tr(AᵀKA)"},
		},
		Check: dimensions.CheckKernel, Memory: kernels.Memory(16), Train: train,
	}
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	fitted, err := kernels.Train(ctx, set, params, observer)
	if err != nil {
		return nil, algos.Failed, err
	}
	factor := kernels.UnitTrace(fitted.K)
	source, rng := pairs.NewSource(fitted.Labels), set.Rand("pcca")
	p := problem{k: fitted.K, rows: fitted.Rows, pairs: source.AllSame(mostMatches, rng), beta: params.Float("beta"), lambda: params.Float("lambda")}
	if p.matches = len(p.pairs); p.matches == mostMatches {
		observer.Note(fmt.Sprintf("PCCA learns from %d matching pairs drawn at random.", mostMatches))
	}
	for range p.matches * params.Int("negatives") {
		p.pairs = append(p.pairs, source.Different(rng))
	}
	a := linalg.Gaussian[float32](p.k.Rows, dimensions.Within(p.k.Rows-1, params, observer), rng)
	linalg.Scale(1e-4, a.Data)
	observer.Progress("training", 0, 0)
	a, stop, err := p.descend(ctx, a, params.Float("eta"), params.Int("iterations"), observer)
	linalg.Scale(factor, a.Data)
	return &models.Kernel{Kernel: fitted.Kernel, A: a}, stop, err
}

type problem struct {
	k            algos.Matrix
	pairs        []pairs.Pair // the matching ones first
	matches      int
	rows         []int // the training row of each row of k
	beta, lambda float64
}

// point is a value of A with its embedding E = KA and what follows from it.
type point struct {
	a, e        algos.Matrix
	slopes      []float32 // for each pair, the derivative of its loss by its distance
	loss, ridge float64
}

func (p problem) newPoint(a algos.Matrix) *point {
	at := &point{a: a.Clone(), e: linalg.Mul(p.k, a), slopes: make([]float32, len(p.pairs))}
	p.evaluate(at)
	return at
}

func (p problem) evaluate(at *point) {
	gap := make([]float32, at.e.Cols)
	at.loss, at.ridge = 0, p.lambda*linalg.Dot64(at.a.Data, at.e.Data)
	for n, pair := range p.pairs {
		y := 1.0
		if n >= p.matches {
			y = -1
		}
		pair.Gap(gap, at.e)
		z := p.beta * y * (float64(linalg.Dot(gap, gap)) - 1)
		if z < -30 { // nothing to add, and the slope would underflow
			at.slopes[n] = 0
			continue
		}
		small := math.Exp(-math.Abs(z))
		sigmoid := 1 / (1 + small)
		if z < 0 {
			sigmoid *= small
		}
		at.loss, at.slopes[n] = at.loss+(max(z, 0)+math.Log1p(small))/p.beta, float32(y*sigmoid)
	}
}

// direction sets dst = ΓE + λA. The gradient is 2K times that.
func (p problem) direction(dst algos.Matrix, at *point) {
	gap := make([]float32, at.e.Cols)
	copy(dst.Data, at.a.Data)
	linalg.Scale(float32(p.lambda), dst.Data)
	for n, pair := range p.pairs {
		if at.slopes[n] != 0 {
			pair.Gap(gap, at.e)
			pair.Spread(dst, at.slopes[n], gap)
		}
	}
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
