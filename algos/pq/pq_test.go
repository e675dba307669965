package pq

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

func row(values ...float32) algos.Matrix {
	return algos.Matrix{Rows: 1, Cols: len(values), Data: values}
}

func distances(t *testing.T, m model, queries algos.Matrix, gallery algos.Encoding) algos.Matrix {
	encoded, err := m.EncodeQueries(t.Context(), algos.Rows{X: queries})
	toy.Must(t, err)
	return toy.Distances(t, m, encoded, gallery)
}

// (9, 1) is kept as (10, 0), which lies at 3² + 2² from (7, 2).
func TestWorkedCase(t *testing.T) {
	m := model{Mean: []float32{0, 0}, Centres: []linalg.Matrix{linalg.Transpose(row(0, 10)), linalg.Transpose(row(0, 4))}}
	item := toy.Encode(t, m, row(9, 1))
	if code := linalg.Bytes(item.Codes.Row(0))[:2]; code[0] != 1 || code[1] != 0 {
		t.Errorf("the code is %v", code)
	}
	toy.Same(t, "the distance", distances(t, m, row(7, 2), item), row(13), 0)
}

// Nine blocks are of unequal widths, and take more than one word.
func TestDistancesAreThoseToTheReconstructions(t *testing.T) {
	set := toy.Clusters(400, 31, 5)
	for _, method := range []algos.Method{Method(), Optimised()} {
		m, trace := toy.Fit[model](t, method, set, algos.Params{"bits": 72, "centres": 20})
		trace.Falls(t)
		gallery := toy.Encode(t, m, set.X)
		exact, err := m.EncodeQueries(t.Context(), set.Rows)
		toy.Must(t, err)
		rebuilt := algos.Matrix{Rows: set.X.Rows, Cols: exact.Vectors.Cols}
		for i := range set.X.Rows {
			for b, centres := range m.Centres {
				rebuilt.Data = append(rebuilt.Data, centres.Row(int(linalg.Bytes(gallery.Codes.Row(i))[b]))...)
			}
		}
		toy.Same(t, method.Name, distances(t, m, set.X.Slice(0, 60), gallery), linalg.SquaredDistances(exact.Vectors.Slice(0, 60), rebuilt), 1e-5)
		toy.Near(t, "the objective", trace.Last(), toy.Gap(exact.Vectors, rebuilt), 1e-4)
		if m.Map.Rows > 0 {
			toy.Orthonormal(t, "the map", m.Map)
		}
	}
}

func TestBlocksGetEqualProductsOfVariances(t *testing.T) {
	if order := allocate([]float64{8, 4, 2, 1}, 2); !slices.Equal(order, []int{0, 3, 1, 2}) {
		t.Errorf("the order is %v, not 8, 1 and 4, 2", order)
	}
}

func TestLimitsMarkACell(t *testing.T) {
	for _, c := range []struct{ rows, bits int }{{300, 12}, {300, 8 * 13}, {255, 16}} {
		if _, _, err := Method().Fit(t.Context(), toy.Clusters(c.rows, 12, 5), algos.Params{"bits": c.bits}, nil); !errors.As(err, new(*algos.LimitError)) {
			t.Errorf("%+v gave the error %v", c, err)
		}
	}
}

func BenchmarkTraining(b *testing.B) {
	for _, c := range []struct{ rows, cols, bits int }{{10000, 784, 32}, {50000, 128, 128}} {
		set := algos.Training{Rows: algos.Rows{X: toy.Gaussian(c.rows, c.cols, 1)}}
		b.Run(fmt.Sprintf("%dx%d", c.rows, c.cols), func(b *testing.B) {
			for b.Loop() {
				toy.Fit[model](b, Method(), set, algos.Params{"bits": c.bits})
			}
		})
	}
}
