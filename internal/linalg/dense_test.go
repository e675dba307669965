package linalg

import (
	"math"
	"reflect"
	"testing"

	"ranklab/internal/kernels/kerneltest"
)

func same(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// The expected values are worked by hand.
func TestRowHelpers(t *testing.T) {
	m := Matrix{3, 2, []float32{3, 4, 0, 0, -6, 8}}
	same(t, "Gather", Gather(m, []int{2, 0}), Matrix{2, 2, []float32{-6, 8, 3, 4}})
	same(t, "Columns", Columns(m, 1, 2), Matrix{3, 1, []float32{4, 0, 8}})
	same(t, "Stack", Stack(m.Slice(0, 1), m.Slice(1, 3)), m)
	same(t, "Transpose", Transpose(m), Matrix{2, 3, []float32{3, 0, -6, 4, 0, 8}})
	same(t, "ColumnMeans", ColumnMeans(m), []float32{-1, 4})
	same(t, "Centred", Centred(m, []float32{-1, 4}).Data, []float32{4, 0, 1, -4, -5, 4})
	same(t, "SquaredNorms", SquaredNorms(m), []float32{25, 0, 100})
	same(t, "ColumnGram", ColumnGram(m).Data, []float32{45, -36, -36, 80})
	same(t, "Trace", Trace(RowGram(m)), 125.0)
	NormalizeRows(m)
	near(t, "NormalizeRows", m.Data, []float32{0.6, 0.8, 0, 0, -0.6, 0.8}, 1e-7)
}

func TestFirstNonFinite(t *testing.T) {
	m := Matrix{3, 2, []float32{1, 2, 3e38, 3e38, 5, 6}}
	same(t, "with a norm that overflows", FirstNonFinite(m), -1)
	for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
		m.Set(2, 1, float32(bad))
		same(t, "with a bad entry", FirstNonFinite(m), 2)
	}
}

func TestLongSumsStayAccurate(t *testing.T) {
	m := New[float32](1<<21, 1)
	for i := range m.Data {
		m.Data[i] = 0.1
	}
	near(t, "mean", ColumnMeans(m), []float32{0.1}, 1e-6)
	near(t, "mean square", []float64{SumSquares(m.Data) / (1 << 21)}, []float64{0.01}, 1e-7)
}

func TestGramsAreExactlySymmetric(t *testing.T) {
	kerneltest.EachSet(t, func(t *testing.T) {
		for _, shape := range [][2]int{{0, 4}, {70, 300}, {4500, 30}} {
			a := Gaussian[float32](shape[0], shape[1], newRand(8))
			want := MulTN(a, a)
			for _, got := range []Matrix{ColumnGram(a), RowGram(Transpose(a))} {
				near(t, "Gram", got.Data, want.Data, 1e-5*float64(a.Rows))
				near(t, "its transpose", Transpose(got).Data, got.Data, 0)
			}
		}
	})
}

func TestSparseAgreesWithDense(t *testing.T) {
	rng := newRand(9)
	dense, b := lattice[float32](300, 40, rng), lattice[float32](40, 77, rng)
	clear(dense.Row(5))
	s := Sparsify(dense)
	same(t, "Dense", s.Dense(), dense)
	same(t, "TransposeSparse", TransposeSparse(s), Sparsify(Transpose(dense)))
	same(t, "GatherSparse", GatherSparse(s, []int{7, 5, 7}).Dense(), Gather(dense, []int{7, 5, 7}))
	kerneltest.EachSet(t, func(t *testing.T) {
		dirty := lattice[float32](300, 77, rng)
		SparseMulTo(dirty, s, b)
		near(t, "SparseMulTo", dirty.Data, Mul(dense, b).Data, 0)
		near(t, "SparseMul", SparseMul(s, b).Data, dirty.Data, 0)
	})
}

func TestStoredMatrices(t *testing.T) {
	stored := []byte{1, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x80, 0x3f, 0, 0, 0, 0xc0}
	var m Matrix
	same(t, "error", m.UnmarshalBinary(stored), nil)
	same(t, "matrix", m, Matrix{1, 2, []float32{1, -2}})
	again, err := m.MarshalBinary()
	same(t, "bytes", []any{again, err}, []any{stored, nil})
	for cut := range stored {
		if m.UnmarshalBinary(stored[:cut]) == nil {
			t.Errorf("%d bytes were accepted", cut)
		}
	}
}
