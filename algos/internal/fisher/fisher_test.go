package fisher

import (
	"slices"
	"testing"

	"ranklab/algos/internal/pairs"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

func problem(reach float64) Problem {
	set := toy.Clusters(23, 6, 5)
	return Problem{set.X, set.Labels, func(i, j int) float64 { return toy.Gap(set.X.Slice(i, i+1), set.X.Slice(j, j+1)) },
		slices.Repeat([]float64{reach}, 23)}
}

func TestFullAffinityGivesOrdinaryLDA(t *testing.T) {
	p := problem(1e30)
	within, between := p.scatters()
	x := linalg.Convert[float64](toy.Centred(p.X))
	deviations := pairs.Deviations(x, pairs.Groups(p.Labels))
	toy.Same(t, "S_w", within, linalg.ColumnGram(deviations), 1e-5)
	linalg.Axpy(-1, deviations.Data, x.Data) // each row is now its identity's mean
	toy.Same(t, "S_b", between, linalg.ColumnGram(x), 1e-5)
}

func TestScattersEqualWeightedSumsOverPairs(t *testing.T) {
	p := problem(0.5)
	x, sizes := linalg.Convert[float64](p.X), pairs.Groups(p.Labels)
	wantWithin, wantBetween := linalg.New[float64](6, 6), linalg.New[float64](6, 6)
	for i := range x.Rows {
		for j := range i {
			outer, weight := linalg.ColumnGram(linalg.Centred(x.Slice(i, i+1), x.Row(j))), 1.0/23
			if size := float64(len(sizes[p.Labels[i]])); p.Labels[i] == p.Labels[j] {
				linalg.Axpy(p.affinity(i, j)/size, outer.Data, wantWithin.Data)
				weight = p.affinity(i, j) * (1.0/23 - 1/size)
			}
			linalg.Axpy(weight, outer.Data, wantBetween.Data)
		}
	}
	within, between := p.scatters()
	toy.Same(t, "S_w", within, wantWithin, 1e-9)
	toy.Same(t, "S_b", between, wantBetween, 1e-9)

	v, err := p.Solve(0.15, 4)
	toy.Must(t, err)
	shrink(within, between, 0.15)
	toy.Same(t, "VᵀS_wV", linalg.MulTN(v, linalg.Mul(linalg.Convert[float32](within), v)), linalg.Identity[float32](4), 1e-4)
}
