// Package khpca implements kernel hierarchical PCA: factors on which two views of
// the same people agree.
package khpca

import (
	"context"
	"math"

	"ranklab/algos"
	"ranklab/algos/internal/kernels"
	"ranklab/algos/internal/models"
	"ranklab/algos/internal/twoview"
	"ranklab/internal/linalg"
)

var (
	factors   = models.Size{Name: "factors", Symbol: "r", Usual: 100, Help: "Consensus factors."}
	tolerance = math.Sqrt(5e-6)
)

// Method declares khpca.
func Method() algos.Method {
	return algos.Method{
		Name: "khpca", Title: "Kernel hierarchical principal component analysis",
		Summary:  "Maps probes and gallery images, each through a kernel of their own, onto the factors that both share.",
		Citation: "Prates and Schwartz, ICPR 2016",
		Task:     algos.ReID, Group: algos.GroupReID, Origin: algos.Published, Revision: 1,
		Quadratic: kernels.Quadratic,
		Params:    append([]algos.Param{factors.Param()}, kernels.Params(algos.Auto, 2)...),
		Tune:      []algos.Tunable{{Param: "factors", Min: 20, Max: 300}, kernels.TuneWidth()},
		Memory:    kernels.Memory(32), Train: train,
	}
}

// train gives each view the map A = S(SᵀK̄S)⁻¹, for the consensus factors S.
func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	matched, err := twoview.Draw(set, params)
	if err != nil {
		return nil, algos.Failed, err
	}
	r := factors.Within(matched.People-1, params, observer)
	return twoview.Train(ctx, set, matched, params, observer, func(centred [2]linalg.Matrix64) (maps [2]linalg.Matrix64, err error) {
		s, err := twoview.Factors(ctx, centred, r, observer, consensus)
		for v := 0; v < len(maps) && err == nil; v++ {
			maps[v], err = twoview.OverGram(s[v], linalg.MulTN(s[v], linalg.Mul(centred[v], s[v])))
		}
		return maps, err
	})
}

// consensus returns, for both views, the mix of their own factors in which each
// weighs as much as it agrees with the mix.
func consensus(left twoview.Residuals) [2][]float64 {
	s := twoview.Settle(left.Start(0), tolerance, func(s []float64) []float64 {
		a, b := left.Towards(0, s), left.Towards(1, s)
		linalg.Axpby(linalg.Dot(a, s), a, linalg.Dot(b, s), b)
		linalg.Normalize(b)
		return b
	})
	return [2][]float64{s, s}
}
