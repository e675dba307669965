package span

import (
	"errors"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/pca"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

// prepared returns x less a mean, with rows of unit length if asked.
func prepared(x algos.Matrix, mean []float32, unit bool) algos.Matrix {
	x = linalg.Centred(x, mean)
	if unit {
		linalg.NormalizeRows(x)
	}
	return x
}

// keepsProducts checks that coordinates have the dot products of the rows themselves.
func keepsProducts(t *testing.T, s Span, x, others algos.Matrix, unit bool) {
	t.Helper()
	mean := linalg.ColumnMeans(x)
	rows := prepared(x, mean, unit)
	toy.Same(t, "training products", linalg.RowGram(s.Coordinates), linalg.RowGram(rows), 2e-3)
	toy.Near(t, "energy", s.Energy, linalg.SumSquares(rows.Data), 1e-4)
	for _, m := range []Map{s.Map, s.Map.Folded()} {
		mapped, err := m.Apply(t.Context(), algos.Rows{X: others})
		toy.Must(t, err)
		toy.Same(t, "new products", linalg.MulNT(mapped, s.Coordinates), linalg.MulNT(prepared(others, mean, unit), rows), 2e-3)
	}
	scatter := linalg.ColumnGram(s.Coordinates)
	for k := 1; k < scatter.Rows; k++ {
		toy.Near(t, "correlation", float64(scatter.At(k, k-1)/scatter.At(0, 0)), 0, 1e-4)
		if scatter.At(k, k) > 1.0001*scatter.At(k-1, k-1) {
			t.Fatalf("direction %d is out of order", k)
		}
	}
}

func TestSpanKeepsDotProductsDespiteALargeMean(t *testing.T) {
	for _, cols := range []int{7, 2*panelWidth + 5} {
		for _, unit := range []bool{false, true} {
			x := toy.Clusters(36, cols, 6).X
			for i := range x.Data {
				x.Data[i] += 30
			}
			s, err := Of(t.Context(), algos.Training{Rows: algos.Rows{X: x.Slice(0, 30)}}, unit, algos.Discard)
			toy.Must(t, err)
			keepsProducts(t, s, x.Slice(0, 30), x.Slice(30, 36), unit)
		}
	}
}

func TestSketchRecoversALowRankSpan(t *testing.T) {
	x := linalg.Mul(toy.Clusters(310, 10, 30).X, toy.Clusters(10, 200, 10).X)
	s, err := bySketch(t.Context(), algos.Training{Rows: algos.Rows{X: x.Slice(0, 300)}}, true, 16, algos.Discard)
	toy.Must(t, err)
	if s.Coordinates.Cols != 10 {
		t.Errorf("rank %d, want 10", s.Coordinates.Cols)
	}
	keepsProducts(t, s, x.Slice(0, 300), x.Slice(300, 310), true)
}

func TestRowsWithoutASpanAreRefused(t *testing.T) {
	for _, cols := range []int{3, 20} {
		huge := toy.Gaussian(8, cols, 1)
		linalg.Scale(1e30, huge.Data)
		for want, x := range map[error]algos.Matrix{pca.ErrNoSpread: algos.NewMatrix(8, cols), pca.ErrTooLarge: huge} {
			if _, err := Of(t.Context(), algos.Training{Rows: algos.Rows{X: x}}, false, algos.Discard); !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
		}
	}
}
