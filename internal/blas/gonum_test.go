package blas

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/floats"

	"ranklab/internal/kernels/kerneltest"
)

func pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

// oracle is gonum's BLAS. Its Dger mishandles negative increments on amd64, and
// elsewhere its Dgemv clears y past the result, so they are spelled out.
type oracle struct{ gonum.Implementation }

func place(i, n, inc int) int { return i*inc - min(0, (n-1)*inc) }

func (oracle) Dger(m, n int, alpha float64, x []float64, incX int, y []float64, incY int, a []float64, lda int) {
	for i := range m {
		for j := range n {
			a[i*lda+j] += alpha * x[place(i, m, incX)] * y[place(j, n, incY)]
		}
	}
}

func (oracle) Dgemv(t blas.Transpose, m, n int, alpha float64, a []float64, lda int, x []float64, incX int, beta float64, y []float64, incY int) {
	matrix := View[float64]{m, n, lda, a}
	rows, cols := matrix.shape(opOf(t))
	for i := 0; i < rows && cols > 0; i++ {
		sum := 0.0
		for j := range cols {
			sum += matrix.at(opOf(t), i, j) * x[place(j, cols, incX)]
		}
		y[place(i, rows, incY)] = alpha*sum + beta*y[place(i, rows, incY)]
	}
}

func TestRegisteredRoutinesMatchGonum(t *testing.T) {
	if blas64.Implementation() != (adapter{}) || blas32.Implementation() != (adapter{}) {
		t.Fatal("the adapter is not registered")
	}
	kerneltest.EachSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(9, 9))
		const ld = 75
		for range 150 {
			a, b, start := random[float64](rng, Plain, 1, ld*ld).Data, random[float64](rng, Plain, 1, ld*ld).Data, random[float64](rng, Plain, 1, ld*ld).Data
			floats.Scale(0.1, a)
			for i := range ld {
				a[i*ld+i] += 2 // keeps the triangles well conditioned
			}
			m, n, k := rng.IntN(ld), rng.IntN(ld), rng.IntN(ld)
			tA, tB := pick(rng, blas.NoTrans, blas.Trans), pick(rng, blas.NoTrans, blas.Trans)
			side, ul, diag := pick(rng, blas.Left, blas.Right), pick(rng, blas.Upper, blas.Lower), pick(rng, blas.Unit, blas.NonUnit)
			alpha, beta, incX, incY := pick(rng, 1, -0.7), pick(rng, 0, 1, 0.3), pick(rng, 1, 3, -2), pick(rng, 1, 2)
			for name, call := range map[string]func(impl blas.Float64, c []float64){
				"gemm":  func(impl blas.Float64, c []float64) { impl.Dgemm(tA, tB, m, n, k, alpha, a, ld, b, ld, beta, c, ld) },
				"syrk":  func(impl blas.Float64, c []float64) { impl.Dsyrk(ul, tA, n, k, alpha, a, ld, beta, c, ld) },
				"syr2k": func(impl blas.Float64, c []float64) { impl.Dsyr2k(ul, tA, n, k, alpha, a, ld, b, ld, beta, c, ld) },
				"trsm":  func(impl blas.Float64, c []float64) { impl.Dtrsm(side, ul, tA, diag, m, n, alpha, a, ld, c, ld) },
				"trmm":  func(impl blas.Float64, c []float64) { impl.Dtrmm(side, ul, tA, diag, m, n, alpha, a, ld, c, ld) },
				"gemv":  func(impl blas.Float64, c []float64) { impl.Dgemv(tA, m, n, alpha, a, ld, b, incX, beta, c, incY) },
				"symv":  func(impl blas.Float64, c []float64) { impl.Dsymv(ul, n, alpha, a, ld, b, incX, beta, c, incY) },
				"ger":   func(impl blas.Float64, c []float64) { impl.Dger(m, n, alpha, a, incX, b, incY, c, ld) },
				"rot":   func(impl blas.Float64, c []float64) { impl.Drot(n, c, incX, c[4*ld:], incY, 0.6, 0.8) },
			} {
				got, want := slices.Clone(start), slices.Clone(start)
				call(adapter{}, got)
				call(oracle{}, want)
				if !floats.EqualApprox(got, want, 1e-11) {
					t.Fatalf("%s differs: m, n, k = %d, %d, %d, flags %c %c %c %c %c", name, m, n, k, tA, tB, side, ul, diag)
				}
			}
		}
	})
}

func TestSymvInBands(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 9))
	for n := symvParallelRows; n < symvParallelRows+4; n++ {
		a, x, want := random[float64](rng, Plain, n, n), random[float64](rng, Plain, 1, n).Data, make([]float64, n)
		gonum.Implementation{}.Dsymv(blas.Upper, n, 1, a.Data, a.Stride, x, 1, 0, want, 1)
		kerneltest.SameOnAnyThreads(t, func() any {
			got := make([]float64, n)
			Symv(a, x, got, random[float64](rng, Plain, 1, SymvBands*n).Data)
			if !floats.EqualApprox(got, want, 1e-11) {
				t.Errorf("n = %d differs from gonum", n)
			}
			return got
		})
	}
}
