// Package sdh is supervised discrete hashing: the codes B must predict the labels Y
// linearly, and stay near a linear map of the rows' kernel features Φ.
package sdh

import (
	"cmp"
	"context"
	"fmt"

	"ranklab/algos"
	"ranklab/algos/internal/gaussian"
	"ranklab/algos/internal/hashing"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// Method declares supervised discrete hashing.
func Method() algos.Method {
	return algos.Method{
		Name: "sdh", Title: "Supervised discrete hashing",
		Summary:  "Finds binary codes from which the labels can be read linearly, and fits kernel features to them.",
		Citation: "Shen, Shen, Liu and Shen, CVPR 2015",
		Task:     algos.Hashing, Group: algos.GroupSupervised, Origin: algos.Published, Revision: 1,
		Needs: algos.Needs{Labels: true},
		Params: []algos.Param{
			algos.Bits(),
			hashing.Weight("lambda", "λ", 1, "Ridge on the map from codes to labels."),
			hashing.Weight("nu", "ν", 1e-5, "How closely the codes must follow the hash function."),
			hashing.Weight("ridge", "ε", 0.01, "Ridge of the hash function."),
			gaussian.Bases(1000), gaussian.Width(0.5), algos.Iterations(5),
		},
		Tune: []algos.Tunable{{Param: "width", Min: 0.1, Max: 4}, {Param: "ridge", Min: 1e-4, Max: 10}, {Param: "nu", Min: 1e-6, Max: 0.1}},
		Objective: []algos.TermInfo{
			{Name: "labels", Formula: "‖Y − BW‖² + λ‖W‖²"}, {Name: "hash", Formula: "ν(‖B − ΦP‖² + ε‖P‖²)"},
		},
		Memory: func(shape algos.Shape, params algos.Params) int64 {
			n, m, bits := int64(shape.Rows), int64(min(params.Int("bases"), shape.Rows)), int64(params.Int("bits"))
			return 8*n*m + 32*m*m + 4*m*int64(shape.Cols) + bits*(20*n+32*bits+24*int64(shape.Classes))
		},
		Train: train,
	}
}

// features holds Φ, the kernel features of the training rows and a last column of ones.
type features struct {
	kernel gaussian.Kernel
	phi    linalg.Matrix
	gram   linalg.Matrix64 // ΦᵀΦ, whose small eigenvalues single precision would lose
}

func newFeatures(ctx context.Context, set algos.Training, m int, width float64) (features, error) {
	const block = 1024
	kernel, k, err := gaussian.Fit(ctx, set, m, width)
	if err != nil {
		return features{}, err
	}
	f := features{kernel, linalg.New[float32](k.Rows, m+1), linalg.New[float64](m+1, m+1)}
	linalg.EachRow(f.phi, func(i int, row []float32) { row[copy(row, k.Row(i))] = 1 })
	for from := 0; from < k.Rows && ctx.Err() == nil; from += block {
		linalg.Axpy(1, linalg.ColumnGram(linalg.Convert[float64](f.phi.Slice(from, min(from+block, k.Rows)))).Data, f.gram.Data)
	}
	return f, ctx.Err()
}

type solver struct {
	features
	factor            linalg.Cholesky // of ΦᵀΦ + εI
	y                 linalg.Sparse
	b, wT, p, phiP    linalg.Matrix // wT is Wᵀ
	lambda, nu, ridge float64
}

// fit sets W = (BᵀB + λI)⁻¹BᵀY and P = (ΦᵀΦ + εI)⁻¹ΦᵀB, and returns the terms of the objective.
func (s *solver) fit() ([]algos.Term, error) {
	cross := linalg.Convert[float64](linalg.Transpose(linalg.SparseMul(linalg.TransposeSparse(s.y), s.b)))
	w, err := linalg.SolveRidge(linalg.Convert[float64](linalg.ColumnGram(s.b)), s.lambda, cross)
	if err != nil {
		return nil, err
	}
	s.wT = linalg.Convert[float32](linalg.Transpose(w))
	s.p = linalg.Convert[float32](s.factor.Solve(linalg.Convert[float64](linalg.MulTN(s.phi, s.b))))
	s.phiP = linalg.Mul(s.phi, s.p)
	gap := linalg.SumSquares(s.phiP.Data) - 2*linalg.Dot64(s.phiP.Data, s.b.Data) + float64(len(s.b.Data))
	// At the best W, ‖Y − BW‖² + λ‖W‖² = ‖Y‖² − tr(WᵀBᵀY).
	return []algos.Term{{Name: "labels", Value: linalg.SumSquares(s.y.Value) - linalg.Dot(w.Data, cross.Data)},
		{Name: "hash", Value: s.nu * (gap + s.ridge*linalg.SumSquares(s.p.Data))}}, nil
}

// code sets each bit in turn to sgn(Q_k − Σ_j B_j·G_jk) over j ≠ k, with Q = YWᵀ + νΦP
// and G = WWᵀ. Rows do not interact, so each is swept until it settles.
func (s *solver) code(ctx context.Context) error {
	const mostSweeps = 10
	q, g := linalg.SparseMul(s.y, s.wT), linalg.ColumnGram(s.wT)
	linalg.Axpy(float32(s.nu), s.phiP.Data, q.Data)
	for k := range g.Rows {
		g.Set(k, k, 0)
	}
	return parallel.Blocks(ctx, s.b.Rows, 64, func(from, to int) {
		for i := from; i < to; i++ {
			for sweep, changed, b := 0, true, s.b.Row(i); changed && sweep < mostSweeps; sweep++ {
				changed = false
				for k, target := range q.Row(i) {
					if (target > linalg.Dot(b, g.Row(k))) != (b[k] > 0) {
						b[k], changed = -b[k], true
					}
				}
			}
		}
	})
}

func newSolver(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (*solver, error) {
	m, width := hashing.Capped(params, "bases", set.X.Rows, observer), params.Float("width")
	observer.Progress("kernel features", 0, 0)
	f, err := algos.Stage(ctx, set.Rows, "sdh features", fmt.Sprint(m, width), func() (features, error) { return newFeatures(ctx, set, m, width) })
	if err != nil {
		return nil, err
	}
	s := &solver{features: f, y: set.Classes(), lambda: params.Float("lambda"), nu: params.Float("nu"), ridge: params.Float("ridge"),
		b: hashing.Signs(linalg.Gaussian[float32](set.X.Rows, params.Int("bits"), set.Rand("sdh")))}
	system := f.gram.Clone()
	linalg.AddDiagonal(system, s.ridge)
	s.factor, err = linalg.NewCholesky(system)
	return s, err
}

// The model does not offer B as learned codes: they spell out the labels, which a
// database must not know.
func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	s, err := newSolver(ctx, set, params, observer)
	for number, total := 0, params.Int("iterations"); err == nil; number++ {
		terms, failed := s.fit()
		if failed != nil {
			return nil, algos.Failed, failed
		}
		it := hashing.Objective(number, total, terms...)
		it.Snapshot = func() (algos.Matrix, []int) { return s.b.Clone(), nil }
		if err = algos.Report(ctx, observer, it); number == total {
			m := s.p.Rows - 1
			linalg.Scale(-1, s.p.Row(m)) // the weights of the ones become thresholds
			return gaussian.Hash{Kernel: s.kernel, W: s.p.Slice(0, m), Threshold: s.p.Row(m)}, algos.IterationLimit, err
		}
		err = cmp.Or(err, s.code(ctx))
	}
	return nil, algos.Failed, err
}
