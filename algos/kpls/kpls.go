// Package kpls implements kernel partial least squares between two views of the
// same people.
package kpls

import (
	"context"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/kernels"
	"ranklab/algos/internal/models"
	"ranklab/algos/internal/span"
	"ranklab/algos/internal/twoview"
	"ranklab/internal/linalg"
)

const (
	crossView, modeA = "cross-view", "mode-a"
	modeAFactors     = 125
	tolerance        = 1e-3
)

var factors = models.Size{Name: "factors", Symbol: "r", Usual: 100, Help: "Latent factors; mode-a was published with 125."}

// Method declares kpls.
func Method() algos.Method {
	return algos.Method{
		Name: "kpls", Title: "Kernel partial least squares",
		Summary:  "Maps probes and gallery images, each through a kernel of their own, onto the training people.",
		Citation: "Prates, Oliveira, Schwartz, AVSS 2016",
		Task:     algos.ReID, Group: algos.GroupReID, Origin: algos.Published, Revision: 1,
		Quadratic: kernels.Quadratic,
		Params: slices.Concat([]algos.Param{
			{Name: "form", Type: algos.Choice, Choices: []string{crossView, modeA}, Default: crossView,
				Help: "Regress each view on the training people (X-KPLS), or maximise the covariance of the two views."},
			factors.Param(),
		}, kernels.Params(algos.Auto, 2)),
		Tune:   []algos.Tunable{{Param: "factors", Min: 20, Max: 300}, kernels.TuneWidth()},
		Memory: kernels.Memory(32), Train: train,
	}
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	matched, err := twoview.Draw(set, params)
	if err != nil {
		return nil, algos.Failed, err
	}
	size, solve := factors, regress
	if params.Choice("form") == modeA {
		size.Usual, solve = modeAFactors, covary
	}
	r := size.Within(matched.People-1, params, observer)
	return twoview.Train(ctx, set, matched, params, observer, func(centred [2]linalg.Matrix64) ([2]linalg.Matrix64, error) {
		return solve(ctx, centred, r, observer)
	})
}

// regress gives X-KPLS. With one indicator per person as its targets it reduces to
// kernel PCA: A = U·diag(1/e)·Uᵀ over the r leading eigenpairs.
func regress(_ context.Context, centred [2]linalg.Matrix64, r int, _ algos.Observer) (maps [2]linalg.Matrix64, err error) {
	for v, k := range centred {
		eigen, err := span.Principal(k)
		if err != nil {
			return maps, err
		}
		root := linalg.Columns(span.Scaled(eigen, -0.5), 0, min(r, len(eigen.Values)))
		maps[v] = linalg.RowGram(linalg.Convert[float64](root))
	}
	return maps, nil
}

// covary gives mode A: with the factors T of a view and P = K̄T, A = P(PᵀP)⁻¹.
func covary(ctx context.Context, centred [2]linalg.Matrix64, r int, observer algos.Observer) (maps [2]linalg.Matrix64, err error) {
	found, err := twoview.Factors(ctx, centred, r, observer, mostCovariant)
	for v := 0; v < len(maps) && err == nil; v++ {
		p := linalg.Mul(centred[v], found[v])
		maps[v], err = twoview.OverGram(p, linalg.ColumnGram(p))
	}
	return maps, err
}

func mostCovariant(left twoview.Residuals) [2][]float64 {
	u := left.Start(1)
	t := twoview.Settle(u, tolerance, func([]float64) []float64 {
		t := left.Towards(0, u)
		u = left.Towards(1, t)
		return t
	})
	return [2][]float64{t, u}
}
