package linalg

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"ranklab/internal/kernels/kerneltest"
)

func TestCholeskySolves(t *testing.T) {
	kerneltest.EachSet(t, func(t *testing.T) {
		rng := newRand(2)
		for _, n := range []int{1, 5, 33, 100, 211} {
			a, b := ColumnGram(Gaussian[float64](2*n, n, rng)), Gaussian[float64](n, 1+n*3%290, rng)
			factor, err := NewCholesky(a)
			if err != nil {
				t.Fatal(err)
			}
			near(t, "A·A⁻¹B", Mul(a, factor.Solve(b)).Data, b.Data, 1e-11)
			near(t, "G⁻¹AG⁻ᵀ", factor.SolveLower(Mul(a, factor.SolveUpper(Identity[float64](n)))).Data, Identity[float64](n).Data, 1e-12)
			kerneltest.SameOnAnyThreads(t, func() any {
				x, err := SolveRidge(a, 3, b)
				if err != nil {
					t.Fatal(err)
				}
				back := Mul(a, x)
				Axpy(3, x.Data, back.Data)
				near(t, "(A + 3I)X", back.Data, b.Data, 1e-11)
				return x
			})
		}
	})
}

func TestCholeskyRefusesAnIndefiniteMatrix(t *testing.T) {
	for _, at := range []int{0, 40, 99} {
		a := Identity[float64](100)
		a.Set(at, at, -1e-9)
		if _, err := NewCholesky(a); !errors.Is(err, ErrNotPositiveDefinite) {
			t.Errorf("with a negative pivot at %d: %v", at, err)
		}
	}
}

func TestFactorisationsRefuseWhatIsNotFinite(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		for _, at := range [][2]int{{0, 0}, {3, 47}, {49, 49}} {
			a := Identity[float64](50)
			a.Set(at[0], at[1], bad)
			a.Set(at[1], at[0], bad)
			_, eigenErr := EigenSym(a)
			_, svdErr := NewSVD(a)
			_, polarErr := Polar(a)
			_, choleskyErr := NewCholesky(a)
			if eigenErr == nil || svdErr == nil || polarErr == nil || choleskyErr == nil {
				t.Errorf("%v at %v: %v; %v; %v; %v", bad, at, eigenErr, svdErr, polarErr, choleskyErr)
			}
		}
	}
}

// Each matrix is built from its own decomposition, which is the expected result.
func TestSVDAndPolar(t *testing.T) {
	rng := newRand(3)
	for _, shape := range [][2]int{{1, 1}, {7, 1}, {1, 7}, {2, 2}, {16, 16}, {70, 33}, {33, 70}, {190, 170}} {
		m, n, k := shape[0], shape[1], min(shape[0], shape[1])
		u, v := orthonormal(m, k, rng), orthonormal(n, k, rng)
		for _, c := range []struct{ scale, ratio float64 }{{1, 1}, {1, 0.04}, {1e200, 1e-2}, {1e-200, 2e-5}, {1, 1e-9}, {1, 0}, {0, 1}} {
			what := fmt.Sprint(shape, c)
			values := build(1, k, func(_, j int) float64 { return c.scale * math.Pow(c.ratio, float64(j)/float64(max(1, k-1))) }).Data
			a := MulNT(scaleColumns(u, values), v)
			svd, err := NewSVD(a)
			if err != nil {
				t.Fatal(what, err)
			}
			near(t, what+": values", svd.Values, values, 1e-13*c.scale)
			near(t, what+": UΣVᵀ", MulNT(scaleColumns(svd.U, svd.Values), svd.V).Data, a.Data, 1e-13*c.scale)
			checkOrthonormal(t, what+": U", svd.U)
			checkOrthonormal(t, what+": V", svd.V)

			polar, err := Polar(a)
			if err != nil {
				t.Fatal(what, err)
			}
			if c.scale*c.ratio > 0 {
				near(t, what+": polar factor", polar.Data, MulNT(u, v).Data, 1e-11/c.ratio)
			}
			near(t, what+": UᵀPVΣ", scaleColumns(MulTN(u, Mul(polar, v)), values).Data, scaleColumns(Identity[float64](k), values).Data, 1e-10*c.scale)
			if m < n {
				polar = Transpose(polar)
			}
			checkOrthonormal(t, what+": polar factor", polar)
		}
	}
}

func TestSVDOfHardMatrices(t *testing.T) {
	for _, n := range []int{2, 3, 10, 64} {
		matrices := hardMatrices(n, newRand(uint64(n)))
		matrices["shift"] = build(n, n, func(i, j int) float64 { return float64(max(0, 1-(j-i-1)*(j-i-1))) })
		for name, a := range matrices {
			what := fmt.Sprint(name, " of ", n)
			svd, err := NewSVD(a)
			if err != nil {
				t.Fatal(what, err)
			}
			near(t, what+": UΣVᵀ", MulNT(scaleColumns(svd.U, svd.Values), svd.V).Data, a.Data, 1e-13*svd.Values[0])
			checkOrthonormal(t, what+": U", svd.U)
			checkOrthonormal(t, what+": V", svd.V)
		}
	}
}
