package dhpe

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
	"ranklab/internal/stages"
)

func newTestRegression(t *testing.T, set algos.Training, given algos.Params) (*regression, *exemplars) {
	p, err := algos.Complete(plusMethod().Params, given)
	toy.Must(t, err)
	found, err := findExemplars(t.Context(), set, p, algos.Discard)
	toy.Must(t, err)
	r, err := newRegression(t.Context(), newSample(set, p.Int("samples"), algos.Discard), found, p, algos.Discard)
	toy.Must(t, err)
	return r, found
}

func TestKernelRegressionAgainstDenseFormulas(t *testing.T) {
	const centres, eta = 30, 0.5
	set := toy.Clusters(kernelBlock+100, 16, 5)
	r, found := newTestRegression(t, set, algos.Params{"K": 18, "centres": centres, "eta": eta})
	c := r.kernel.Centres.X
	toy.Same(t, "the first centres", c.Slice(0, len(found.groups)), found.views.X, 0)
	toy.Near(t, "the width", r.kernel.Width, sum(linalg.SquaredDistances(c, c).Data)/(centres*centres)/2, 1e-4)
	phi := wide(linalg.SquaredDistances(set.X, c))
	for at, squared := range phi.Data {
		phi.Data[at] = math.Exp(-squared/r.kernel.Width) - float64(r.kernel.Mean[at%centres])
	}
	toy.Near(t, "‖mean of Φ‖²", linalg.SumSquares(linalg.ColumnMeans(phi)), 0, 0.01)

	sparse := weightedText(set)
	text := toy.Centred(sparse.Dense())
	want, err := linalg.SolveRidge(linalg.ColumnGram(phi), eta, linalg.MulTN(phi, wide(text)))
	toy.Must(t, err)
	got, err := r.fit(t.Context(), set.Rows, text)
	toy.Must(t, err)
	toy.Same(t, "W", wide(got), want, 2e-3)

	// Directions D = QΛ^¼ of the explained scatter M have DᵀMD = Λ^1.5 = (DᵀD)³.
	directions, err := r.predictable(t.Context(), set.Rows, sparse, 3)
	toy.Must(t, err)
	d, explained := wide(directions), linalg.MulTN(wide(text), linalg.Mul(phi, want))
	roots := linalg.ColumnGram(d)
	toy.Same(t, "DᵀMD", times(1e-3, linalg.MulTN(d, linalg.Mul(explained, d))), times(1e-3, linalg.Mul(roots, linalg.Mul(roots, roots))), 1e-3)
}

func TestRareTagsWeighMore(t *testing.T) {
	set := algos.Training{Rows: algos.Rows{X: linalg.New[float32](3, 1)}}
	set.Tags = linalg.Sparsify(linalg.Matrix{Rows: 3, Cols: 2, Data: []float32{1, 1, 0, 1, 0, 1}})
	// The common tag comes first and weighs ln 2, and the rare one ln 4, which is twice that.
	unit := float32(1 / math.Sqrt(5))
	toy.Same(t, "the text", weightedText(set).Dense(), linalg.Matrix{Rows: 3, Cols: 2, Data: []float32{unit, 2 * unit, 1, 0, 1, 0}}, 1e-6)
}

func TestPlusRepeatsNoBit(t *testing.T) {
	const rows, bits = 300, 96
	withTags := func(count int) algos.Training {
		set := toy.Clusters(rows, 8, count)
		set.Tags = linalg.Sparse{Cols: count}
		for i := range rows {
			set.Tags.AppendRow([]int32{int32(i % count)}, []float32{1})
		}
		return set
	}
	for name, set := range map[string]algos.Training{"noisy tags": toy.Clusters(rows, 8, 6), "two tags": withTags(2), "one tag": withTags(1)} {
		t.Run(name, func(t *testing.T) {
			m, trace := toy.Fit[model](t, plusMethod(), set, algos.Params{"bits": bits})
			if name == "noisy tags" {
				trace.Falls(t)
			} else if !noted(trace, "too few distinct bits") {
				t.Errorf("notes %q", trace.Notes)
			}
			agreement := linalg.ColumnGram(m.Codes.Signs())
			for at, v := range agreement.Data {
				if i, j := at/bits, at%bits; i != j && math.Abs(float64(v)) == rows {
					t.Fatalf("bit %d repeats bit %d", i, j)
				}
			}
		})
	}
}

// Few features give a kernel of low rank, whose Gram matrix is indefinite once rounded.
func TestPlusSurvivesATinyRidge(t *testing.T) {
	set := toy.Clusters(600, 2, 3)
	m, _ := toy.Fit[model](t, plusMethod(), set, algos.Params{"eta": 1e-6, "bits": 8})
	if gap := toy.Gap(toy.Encode(t, m, set.X).Codes.Signs(), m.Codes.Signs()); gap/4 > 0.3*600*8 {
		t.Errorf("the hash function misses %g of the learned bits", gap/4)
	}
}

func TestPlusOnASample(t *testing.T) {
	const rows, samples = 900, 300
	set, params := toy.Clusters(rows, 8, 6), algos.Params{"bits": 16, "centres": 40, "samples": samples}
	m, trace := toy.Fit[model](t, plusMethod(), set, params)
	var members []int
	for _, group := range m.Groups {
		if members = append(members, group.Members...); group.Members[0] != group.View {
			t.Errorf("the view %d does not lead its members %v", group.View, group.Members)
		}
	}
	slices.Sort(members)
	if !slices.Equal(members, hashing.Sample(set, samples)) || len(m.Rows) != rows || !noted(trace, "300 of the 900") {
		t.Errorf("%d members, %d codes, notes %q", len(members), len(m.Rows), trace.Notes)
	}
	// A Gram matrix from a third of the rows should fit the codes about as well as the true one.
	missed := func(m model) float64 {
		return toy.Gap(toy.Encode(t, m, set.X).Codes.Signs(), m.Codes.Signs()) / 4 / (rows * 16)
	}
	set.Stages = stages.NewScope(stages.NewCache(1<<30), "training")
	whole, _ := toy.Fit[model](t, plusMethod(), set, algos.Params{"bits": 16, "centres": 40})
	if missed(m) > missed(whole)+0.05 {
		t.Errorf("it misses %.3f of the learned bits, and without a sample %.3f", missed(m), missed(whole))
	}
	if again, _ := toy.Fit[model](t, plusMethod(), set, params); !reflect.DeepEqual(again, m) {
		t.Error("the stages of the whole set changed the sample's model")
	}
}

func TestKernelBeyondTheCacheIsComputedAgain(t *testing.T) {
	const centres = 30
	set := toy.Clusters(2*kernelBlock+100, 4, 3)
	r, _ := newTestRegression(t, set, algos.Params{"K": 9, "centres": centres})
	want, err := r.kernel.apply(t.Context(), set.X)
	toy.Must(t, err)
	cache := stages.NewCache(3 * 4 * centres * kernelBlock)
	set.Stages = stages.NewScope(cache, "training")
	for range 2 {
		got, err := r.kernel.times(t.Context(), set.Rows, linalg.Identity[float32](centres), nil)
		toy.Must(t, err)
		toy.Same(t, "Φ", got, want, 0)
	}
	if n := cache.Computed()["dhpe-plus kernel"]; n != 1 {
		t.Errorf("%d blocks became stages, and half of the cache holds one", n)
	}
}

func TestPlusSharesItsStages(t *testing.T) {
	cache, set := stages.NewCache(1<<30), toy.Clusters(200, 8, 4)
	set.Stages = stages.NewScope(cache, "training")
	toy.Fit[model](t, named("dhpe"), set, algos.Params{"bits": 8})
	for _, params := range []algos.Params{{"bits": 8}, {"bits": 16}, {"bits": 8, "eta": 1}} {
		m, _ := toy.Fit[model](t, plusMethod(), set, params)
		_, err := m.Encode(t.Context(), set.Rows)
		toy.Must(t, err)
	}
	n := cache.Computed()
	if n["dhpe exemplars"] != 1 || n["dhpe-plus kernel"] != 1 || n["dhpe-plus regression"] != 2 || n["dhpe-plus embedding"] != 2 {
		t.Errorf("stages computed: %v", n)
	}
}
