package linalg

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"ranklab/internal/kernels/kerneltest"
)

func newRand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

func build(rows, cols int, entry func(i, j int) float64) Matrix64 {
	m := New[float64](rows, cols)
	for i := range m.Data {
		m.Data[i] = entry(i/cols, i%cols)
	}
	return m
}

// near fails unless got and want agree within tolerance, entry by entry.
func near[T Float](t *testing.T, what string, got, want []T, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: %d entries, want %d", what, len(got), len(want))
	}
	for i := range got {
		if !(math.Abs(float64(got[i]-want[i])) <= tolerance) {
			t.Fatalf("%s: entry %d is %v, want %v within %.1g", what, i, got[i], want[i], tolerance)
		}
	}
}

func checkOrthonormal(t *testing.T, what string, q Matrix64) {
	t.Helper()
	near(t, what+": QᵀQ", MulTN(q, q).Data, Identity[float64](q.Cols).Data, 1e-12)
}

func scaleColumns(m Matrix64, by []float64) Matrix64 {
	m = m.Clone()
	EachRow(m, func(_ int, row []float64) { MulElements(by, row) })
	return m
}

// orthonormal returns random orthonormal columns, by Gram–Schmidt done twice.
func orthonormal(rows, cols int, rng *rand.Rand) Matrix64 {
	q := Gaussian[float64](cols, rows, rng)
	for i := range cols {
		for j := range 2 * i {
			Axpy(-Dot(q.Row(j%i), q.Row(i)), q.Row(j%i), q.Row(i))
		}
		Normalize(q.Row(i))
	}
	return Transpose(q)
}

func hardMatrices(n int, rng *rand.Rand) map[string]Matrix64 {
	q := orthonormal(n, n, rng)
	spectrum := func(value func(i int) float64) Matrix64 {
		return MulNT(scaleColumns(q, build(1, n, func(_, j int) float64 { return value(j) }).Data), q)
	}
	banded := func(diagonal, beside func(i int) float64) Matrix64 {
		return build(n, n, func(i, j int) float64 {
			switch i - j {
			case 0:
				return diagonal(i)
			case 1, -1:
				return beside(min(i, j))
			}
			return 0
		})
	}
	constant := func(v float64) func(int) float64 { return func(int) float64 { return v } }
	return map[string]Matrix64{
		"indefinite": spectrum(func(int) float64 { return rng.NormFloat64() }),
		"repeated":   spectrum(func(i int) float64 { return float64(i%3 - 1) }),
		"clustered":  spectrum(func(i int) float64 { return 1 + float64(i)*1e-14 }),
		"graded":     spectrum(func(i int) float64 { return math.Pow(0.5, float64(i)) }),
		"huge":       spectrum(func(i int) float64 { return 1e300 * float64(i) }),
		"tiny":       spectrum(func(i int) float64 { return 1e-300 * float64(i) }),
		"low rank":   RowGram(Gaussian[float64](n, 1+n/10, rng)),
		"zero":       New[float64](n, n),
		"identity":   Identity[float64](n),
		"ones":       build(n, n, func(_, _ int) float64 { return 1 }),
		"Hilbert":    build(n, n, func(i, j int) float64 { return 1 / float64(i+j+1) }),
		"scaled":     build(n, n, func(i, j int) float64 { return math.Cos(float64(i*j)) * math.Pow(0.1, float64(i+j)) }),
		"Laplacian":  banded(constant(2), constant(-1)),
		"Wilkinson":  banded(func(i int) float64 { return math.Abs(float64(i - n/2)) }, constant(1)),
		"glued": banded(func(i int) float64 { return math.Abs(float64(i%21 - 10)) },
			func(i int) float64 { return math.Pow(1e-9, float64(i%21/20)) }),
		"wild": banded(func(int) float64 { return math.Pow(10, -20*rng.Float64()) },
			func(i int) float64 { return math.Pow(10, -float64(i*7%19)) }),
	}
}

// checkEigen checks AV = VΛ and VᵀV = I, and returns the tolerance on values.
func checkEigen(t *testing.T, what string, a Matrix64, k int) (Eigen, float64) {
	t.Helper()
	got, err := EigenTop(a, k)
	if err != nil {
		t.Fatalf("%s: %v", what, err)
	}
	tolerance := 4e-15 * float64(a.Rows) * max(slices.Max(a.Data), -slices.Min(a.Data))
	near(t, what+": AV", Mul(a, got.Vectors).Data, scaleColumns(got.Vectors, got.Values).Data, tolerance)
	checkOrthonormal(t, what, got.Vectors)
	for i := 1; i < k; i++ {
		if got.Values[i] > got.Values[i-1] {
			t.Fatalf("%s: the values do not descend", what)
		}
	}
	return got, tolerance
}

func TestEigenOnHardMatrices(t *testing.T) {
	kerneltest.EachSet(t, func(t *testing.T) {
		for _, n := range []int{1, 2, 3, 9, 24, 25, 49, 50, 130} {
			for name, a := range hardMatrices(n, newRand(uint64(n))) {
				what := fmt.Sprint(name, " of ", n)
				all, tolerance := checkEigen(t, what, a, n)
				for _, k := range []int{0, 1, n / 3} {
					top, _ := checkEigen(t, what, a, k)
					near(t, what+": leading values", top.Values, all.Values[:k], tolerance)
				}
			}
		}
	})
}

// The matrix min(i, j), counted from 1, has the values 1/(4 sin²((2k−1)π/(4n+2))).
func TestLargeEigenMatchesAClosedForm(t *testing.T) {
	const n, k = 790, 40
	a := build(n, n, func(i, j int) float64 { return float64(min(i, j) + 1) })
	want := build(1, k, func(_, j int) float64 { return 0.25 / math.Pow(math.Sin(float64(2*j+1)*math.Pi/(4*n+2)), 2) })
	kerneltest.SameOnAnyThreads(t, func() any {
		got, tolerance := checkEigen(t, "min(i, j)", a, k)
		near(t, "values", got.Values, want.Data, tolerance)
		return got
	})
}

func TestEigenGeneral(t *testing.T) {
	rng := newRand(1)
	a, b := hardMatrices(60, rng)["indefinite"], ColumnGram(Gaussian[float64](90, 60, rng))
	got, err := EigenGeneral(a, b, 12)
	if err != nil {
		t.Fatal(err)
	}
	bv := Mul(b, got.Vectors)
	near(t, "AV", Mul(a, got.Vectors).Data, scaleColumns(bv, got.Values).Data, 1e-12)
	near(t, "VᵀBV", MulTN(got.Vectors, bv).Data, Identity[float64](12).Data, 1e-12)
}
