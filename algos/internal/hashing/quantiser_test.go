package hashing

import (
	"testing"

	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

// Small steps take the path that corrects for flipped bits, and large ones the
// full product.
func TestQuantiserMatchesThePlainProduct(t *testing.T) {
	v, r := toy.Gaussian(1300, 9, 1), toy.Gaussian(9, 70, 2)
	quantiser := NewQuantiser(v, r.Cols)
	for i, step := range []float32{1, 0.02, 0.05, 0, 2, 0.01} {
		linalg.Axpy(step, toy.Gaussian(9, 70, uint64(3+i)).Data, r.Data)
		cross, err := quantiser.Update(t.Context(), r)
		toy.Must(t, err)
		toy.Same(t, "VᵀB", cross, linalg.MulTN(v, Signs(linalg.Mul(v, r))), 1e-3)
		if quantiser.Settled() != (step == 0) {
			t.Errorf("Settled is %v after a step of %g", quantiser.Settled(), step)
		}
	}
}
