package scsp

import (
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
	"ranklab/internal/regions"
)

func gaussian(rows, cols int, seed uint64) linalg.Matrix64 {
	return linalg.Convert[float64](toy.Gaussian(rows, cols, seed))
}

// listed forms every Ψ_i from its definition.
func listed(probes, gallery linalg.Matrix64, weight float64) (all []weights) {
	u, v := split(probes)
	matchU, matchV := split(gallery)
	for i := range u.Rows {
		psi := weights{linalg.New[float64](u.Cols, u.Cols), linalg.New[float64](v.Cols, v.Cols)}
		for j := range u.Rows {
			share := -weight / float64(u.Rows-1)
			if j == i {
				share = weight
			}
			gap := linalg.Centred(u.Slice(i, i+1), matchU.Row(j))
			linalg.Axpy(share, linalg.ColumnGram(gap).Data, psi.m.Data)
			linalg.Axpy(share, linalg.MulTN(v.Slice(i, i+1), matchV.Slice(j, j+1)).Data, psi.b.Data)
			linalg.Axpy(share, linalg.MulTN(matchV.Slice(j, j+1), v.Slice(i, i+1)).Data, psi.b.Data)
		}
		all = append(all, psi)
	}
	return all
}

func inner(a, b weights) float64 {
	return (linalg.Dot(a.m.Data, b.m.Data) + linalg.Dot(a.b.Data, b.b.Data)) / 2
}

func TestClosedFormsEqualBruteForce(t *testing.T) {
	const n = 7
	probes, gallery := gaussian(n, 8, 1), gaussian(n, 8, 2)
	k, psi := newConstraints(probes, gallery, 0.55), listed(probes, gallery, 0.55)
	w := weights{linalg.ColumnGram(gaussian(3, 6, 3)), linalg.ColumnGram(gaussian(3, 8, 4))}
	h, margins, alpha := linalg.New[float64](n, n), make([]float64, n), gaussian(1, n, 5).Data
	got, want := k.zero(), k.zero()
	k.addGram(h)
	k.addMargins(margins, w)
	k.addCombination(got, 3, alpha)
	for i := range psi {
		toy.Near(t, "⟨W, Ψ⟩", margins[i], inner(w, psi[i]), 1e-9)
		for j := range psi {
			toy.Near(t, "H", h.At(i, j), inner(psi[i], psi[j]), 1e-9)
		}
		linalg.Axpy(3*alpha[i], psi[i].m.Data, want.m.Data)
		linalg.Axpy(3*alpha[i], psi[i].b.Data, want.b.Data)
	}
	toy.Same(t, "ΣαΨ_M", got.m, want.m, 1e-9)
	toy.Same(t, "ΣαΨ_B", got.b, want.b, 1e-9)
}

// With stripes alone every ω is 1, so the reported loss follows from the model's
// distances: ⟨W, Ψ_i⟩ is the mean non-match's less the match's, over 2L.
func TestTheLossIsThatOfTheModelsDistances(t *testing.T) {
	const people, stripes = 15, 2
	set := toy.Clusters(2*people, 24, people)
	top, bottom := regions.Whole(0, 14), regions.Whole(10, 24)
	top.Stripe, bottom.Stripe = 1, 2
	set.Descriptors = []regions.Descriptor{{To: 24, Regions: []regions.Region{top, bottom}}}
	m, trace := toy.Fit[*model](t, Method(), set, algos.Params{"rho": 1, "iterations": 4})
	distances, loss := toy.Among(t, m, set.Rows), 0.0
	for i := range people {
		margin := 0.0
		for j := range people {
			margin += float64(distances.At(i, people+j)-distances.At(i, people+i)) / (people - 1) / (2 * stripes)
		}
		loss += max(0, 1-margin) / people
	}
	if len(m.Blocks) != stripes || loss <= 0 || loss >= 1 {
		t.Fatalf("%d blocks left a loss of %g", len(m.Blocks), loss)
	}
	toy.Near(t, "the loss", trace.Iterations[4].Terms[0].Value, loss, 1e-4)
	for _, b := range m.Blocks {
		eigen, err := linalg.EigenSym(linalg.Convert[float64](b.M))
		toy.Must(t, err)
		if eigen.Values[0] > 1e-5 {
			t.Errorf("W_M has the eigenvalue %g", eigen.Values[0])
		}
	}
}

func TestUnknownStripesAreNoted(t *testing.T) {
	m, trace := toy.Fit[*model](t, Method(), toy.Clusters(20, 8, 10), nil)
	if len(m.Blocks) != 1 || len(trace.Notes) != 1 {
		t.Errorf("%d blocks, and the notes %q", len(m.Blocks), trace.Notes)
	}
}
