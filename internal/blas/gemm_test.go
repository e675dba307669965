package blas

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"ranklab/internal/kernels"
	"ranklab/internal/kernels/kerneltest"
)

// random returns a view v with op(v) of the given shape, and gaps between its rows.
func random[T Float](rng *rand.Rand, op Op, rows, cols int) View[T] {
	if op == Transposed {
		rows, cols = cols, rows
	}
	v := View[T]{Rows: rows, Cols: cols, Stride: cols + rng.IntN(4)}
	v.Data = make([]T, max(0, (rows-1)*v.Stride+cols))
	for i := range v.Data {
		v.Data[i] = T(2*rng.Float64() - 1)
	}
	return v
}

func (v View[T]) at(op Op, i, j int) float64 {
	if op == Transposed {
		i, j = j, i
	}
	return float64(v.Data[i*v.Stride+j])
}

func (v View[T]) clone() View[T] {
	v.Data = slices.Clone(v.Data)
	return v
}

// checkGemm compares with the triple loop, and checks that nothing else is written.
func checkGemm[T Float](t *testing.T, rng *rand.Rand, opA, opB Op, m, n, k int) {
	t.Helper()
	part, alpha, beta := Part(rng.IntN(3)), T(rng.NormFloat64()), T(rng.IntN(3))/2
	a, b, c := random[T](rng, opA, m, k), random[T](rng, opB, k, n), random[T](rng, Plain, m, n)
	want := c.clone()
	for i := range m {
		for j := range n {
			if part == Lower && j > i || part == Upper && j < i {
				continue
			}
			sum := 0.0
			for p := range k {
				sum += a.at(opA, i, p) * b.at(opB, p, j)
			}
			want.Row(i)[j] = alpha*T(sum) + beta*c.Row(i)[j]
			if beta == 0 {
				c.Row(i)[j] = T(math.NaN())
			}
		}
	}
	Gemm(part, opA, opB, alpha, a, b, beta, c)
	tolerance := map[int]float64{4: 1e-6, 8: 1e-14}[kernels.Size[T]()] * float64(k+1)
	for i, got := range c.Data {
		if !(math.Abs(float64(got-want.Data[i])) <= tolerance) {
			t.Fatalf("%T %d×%d×%d, transposed %v %v, part %d: entry %d is %v, want %v", got, m, n, k, opA, opB, part, i, got, want.Data[i])
		}
	}
}

func TestGemmMatchesTheTripleLoop(t *testing.T) {
	kerneltest.EachSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		shapes := [][3]int{{0, 3, 3}, {3, 0, 3}, {3, 3, 0}, {1, 1, 1}, {1, 128, 600}, {6, 64, 16}, {290, 270, 30}, {13, 530, 520}, {20, 17, 4200}, {530, 530, 9}, {70, 130, 600}, {2500, 9, 100}}
		for range 40 {
			shapes = append(shapes, [3]int{1 + rng.IntN(60), 1 + rng.IntN(140), 1 + rng.IntN(40)})
		}
		for _, s := range shapes {
			for form := range 4 {
				checkGemm[float32](t, rng, form&1 == 1, form&2 == 2, s[0], s[1], s[2])
				checkGemm[float64](t, rng, form&1 == 1, form&2 == 2, s[0], s[1], s[2])
			}
		}
	})
}

func TestARowIsTheSameAloneAsInABatch(t *testing.T) {
	kerneltest.EachSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(3, 4))
		for _, op := range []Op{Plain, Transposed} {
			for _, n := range []int{5, 64, 75} {
				a, b := random[float32](rng, Plain, 50, 1100), random[float32](rng, op, 1100, n)
				batch, alone := random[float32](rng, Plain, 50, n), random[float32](rng, Plain, 1, n)
				Gemm(Full, Plain, op, 1, a, b, 0, batch)
				for i := range a.Rows {
					Gemm(Full, Plain, op, 1, a.Block(i, 0, 1, a.Cols), b, 0, alone)
					if !slices.Equal(alone.Row(0), batch.Row(i)) {
						t.Fatalf("row %d of %d columns differs", i, n)
					}
				}
			}
		}
	})
}

func TestGemmDoesNotDependOnThreads(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for _, s := range [][3]int{{500, 300, 70}, {30, 40, 9000}, {20, 700, 600}} {
		for form := range 4 {
			opA, opB := Op(form&1 == 1), Op(form&2 == 2)
			a, b, start := random[float32](rng, opA, s[0], s[2]), random[float32](rng, opB, s[2], s[1]), random[float32](rng, Plain, s[0], s[1])
			kerneltest.SameOnAnyThreads(t, func() any {
				c := start.clone()
				Gemm(Part(form%3), opA, opB, 0.3, a, b, 0.7, c)
				return c
			})
		}
	}
}

func TestTransposeAndMirror(t *testing.T) {
	kerneltest.EachSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(7, 8))
		for _, n := range []int{1, 7, 64, 203} {
			a, b := random[float32](rng, Plain, n, n+9), random[float32](rng, Plain, n+9, n)
			square := random[float64](rng, Plain, n, n)
			before := square.clone()
			Transpose(a, b)
			MirrorLower(square)
			for i := range n {
				for j := range n + 9 {
					if a.at(Plain, i, j) != b.at(Plain, j, i) || j < n && square.at(Plain, i, j) != before.at(Plain, max(i, j), min(i, j)) {
						t.Fatalf("n = %d: entry (%d, %d) is wrong", n, i, j)
					}
				}
			}
		}
	})
}
