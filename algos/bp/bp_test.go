package bp

import (
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

func TestProjectionIsTheKroneckerProduct(t *testing.T) {
	for _, width := range []int{35, 37} { // 5×7, and a prime that is padded
		set := toy.Clusters(80, width, 5)
		m, trace := toy.Fit[model](t, Method(), set, algos.Params{"bits": 6})
		trace.Falls(t)
		toy.Orthonormal(t, "R₁", m.R1)
		toy.Orthonormal(t, "R₂", m.R2)
		kronecker := linalg.New[float32](width, 6)
		for i := range width {
			for j := range 6 {
				kronecker.Set(i, j, m.R2.At(i/m.R1.Rows, j/m.R1.Cols)*m.R1.At(i%m.R1.Rows, j%m.R1.Cols))
			}
		}
		x, _ := hashing.UnitRows(set.X, linalg.Counting(0, 80))
		want := linalg.Mul(x, kronecker)
		toy.Same(t, "the projection", m.project(x), want, 1e-5)
		toy.Near(t, "the objective", trace.Last(), -linalg.Dot64(hashing.Signs(want).Data, want.Data), 1e-5)
	}
}

func TestEveryCodeLengthUpToTheWidthFits(t *testing.T) {
	for width := 1; width < 80; width++ {
		for bits := 1; bits <= width; bits++ {
			c1, c2 := factors(bits)
			if d1, d2 := shape(width, c1, c2); d1*d2 < width || d1 < c1 || d2 < c2 {
				t.Fatalf("%d features and %d bits give %d×%d", width, bits, d1, d2)
			}
		}
	}
	if d1, d2 := shape(4096, 8, 16); d1 != 64 || d2 != 64 {
		t.Errorf("4096 features give %d×%d", d1, d2)
	}
}
