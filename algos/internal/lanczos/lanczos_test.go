package lanczos

import (
	"math"
	"math/rand/v2"
	"testing"

	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

// The matrices are indefinite, and their most negative eigenvalue is the largest
// in magnitude. The expected pair comes from a full decomposition.
func TestTopIsTheLargestAlgebraicPair(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{1, 5, 120} {
		a := linalg.ColumnGram(linalg.Gaussian[float64](n, n, rng))
		linalg.AddDiagonal(a, float64(-3*n))
		want, err := linalg.EigenSym(a)
		toy.Must(t, err)
		value, vector, err := Top(a, rng)
		toy.Must(t, err)
		toy.Near(t, "the eigenvalue", value, want.Values[0], 1e-6)
		toy.Near(t, "the cosine", math.Abs(linalg.Dot(vector, linalg.Columns(want.Vectors, 0, 1).Data)), 1, 1e-4)
	}
}
