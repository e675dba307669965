package array

import (
	"bytes"
	"io"
	"math"
	"slices"
	"testing"

	"ranklab/internal/linalg"
)

// Each entry holds its own row-major position, so any layout must read as a count.
func TestMatrixInEveryLayout(t *testing.T) {
	for _, shape := range [][]int{{7, 3}, {9000, 37}, {5, 3, 4}} {
		for layout := range 8 {
			v := &Variable{Shape: shape, Kind: Numeric, Element: Float64, ColumnMajor: layout&1 != 0}
			axis, streamed := Axis(layout&2 != 0), layout&4 != 0
			stored := make([]float64, v.Len())
			for k := range stored {
				at := k
				if v.ColumnMajor {
					at = columnMajorPosition(k, shape)
				}
				stored[at] = float64(k)
			}
			v.Open = func() (io.Reader, error) {
				if streamed {
					return bytes.NewBuffer(linalg.Bytes(stored)), nil
				}
				return bytes.NewReader(linalg.Bytes(stored)), nil
			}
			m, err := v.Matrix(t.Context(), axis)
			s, sparseErr := v.SparseRows(t.Context(), axis)
			if err != nil || sparseErr != nil || !slices.Equal(s.Dense().Data, m.Data) {
				t.Fatalf("%v, layout %d: sparse and dense differ (%v, %v)", shape, layout, err, sparseErr)
			}
			if axis == ByColumns {
				m = linalg.Transpose(m)
			}
			for k, got := range m.Data {
				if got != float32(k) {
					t.Fatalf("%v, layout %d: entry %d is %v", shape, layout, k, got)
				}
			}
		}
	}
}

func columnMajorPosition(k int, shape []int) (at int) {
	for _, size := range slices.Backward(shape) {
		at, k = at*size+k%size, k/size
	}
	return at
}

// The values are those of the IEEE 754 binary16 format.
func TestHalf(t *testing.T) {
	for bits, want := range map[uint16]float64{0x3c00: 1, 0xc000: -2, 0x7bff: 65504, 0x0001: 0x1p-24, 0xfc00: math.Inf(-1)} {
		if got := half(bits); float64(got) != want {
			t.Errorf("%#x: got %v, want %v", bits, got, want)
		}
	}
}

func TestTripletsAddUp(t *testing.T) {
	s, err := FromTriplets(2, 3, []int64{1, 0, 1, 1, 0}, []int64{2, 1, 0, 2, 0}, []float32{1, 5, 7, 2, 0})
	if err != nil || !slices.Equal(s.Index, []int32{1, 0, 2}) || !slices.Equal(s.Dense().Data, []float32{0, 5, 0, 7, 0, 3}) {
		t.Errorf("got %v, %v", s, err)
	}
}
