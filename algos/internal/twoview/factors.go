package twoview

import (
	"context"
	"math"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/pca"
	"ranklab/internal/linalg"
)

const (
	mostRepeats = 1000
	// vanished is the share of a kernel's size below which its residual is rounding.
	vanished = 1e-6
)

// Residuals is what is left of the two centred kernels, as factors are taken out.
type Residuals [2]linalg.Matrix64

// Factors takes up to r factors out of the kernels, one after another, and returns
// them as columns. Next finds a unit vector for each view in what is left.
func Factors(ctx context.Context, centred [2]linalg.Matrix64, r int, observer algos.Observer, next func(Residuals) [2][]float64) (factors [2]linalg.Matrix64, err error) {
	left, n := Residuals{centred[0].Clone(), centred[1].Clone()}, centred[0].Rows
	var found [2][]float64
	for count := 0; count < r && !left.gone(centred); count++ {
		if err := ctx.Err(); err != nil {
			return factors, err
		}
		observer.Progress("factors", count, r)
		pair := next(left)
		if min(linalg.SumSquares(pair[0]), linalg.SumSquares(pair[1])) < 0.5 {
			break // the views have nothing more in common
		}
		for v, t := range pair {
			row := linalg.Matrix64{Rows: 1, Cols: n, Data: t}
			linalg.Gemm(linalg.Transposed, linalg.Plain, -1, row, linalg.Mul(row, left[v]), 1, left[v])
			found[v] = append(found[v], t...)
		}
	}
	if found[0] == nil {
		return factors, pca.ErrNoSpread
	}
	for v := range factors {
		factors[v] = linalg.Transpose(linalg.Matrix64{Rows: len(found[v]) / n, Cols: n, Data: found[v]})
	}
	return factors, nil
}

func (left Residuals) gone(whole [2]linalg.Matrix64) bool {
	share := func(v int) float64 {
		return math.Sqrt(linalg.SumSquares(left[v].Data) / linalg.SumSquares(whole[v].Data))
	}
	return !(min(share(0), share(1)) > vanished)
}

// Start returns the direction of the first column of a view's residual, or of the
// longest if the first has vanished.
func (left Residuals) Start(v int) []float64 {
	columns := linalg.Transpose(left[v])
	lengths, j := linalg.SquaredNorms(columns), 0
	if longest := slices.Max(lengths); lengths[0] < vanished*longest {
		j = slices.Index(lengths, longest)
	}
	linalg.Normalize(columns.Row(j))
	return columns.Row(j)
}

// Towards returns the direction of R·x for a view's residual R.
func (left Residuals) Towards(v int, x []float64) []float64 {
	out := make([]float64, len(x))
	for i := range out {
		out[i] = linalg.Dot(left[v].Row(i), x)
	}
	linalg.Normalize(out)
	return out
}

// Settle applies step to x until it moves by less than the tolerance.
func Settle(x []float64, tolerance float64, step func([]float64) []float64) []float64 {
	for range mostRepeats {
		before := slices.Clone(x)
		x = step(x)
		if linalg.Axpy(-1, x, before); linalg.SumSquares(before) < tolerance*tolerance {
			break
		}
	}
	return x
}

// OverGram returns P·G⁻¹, for a G that is positive definite but for rounding.
func OverGram(p, g linalg.Matrix64) (linalg.Matrix64, error) {
	solved, err := linalg.SolveRidge(g, 1e-7*linalg.Trace(g)/float64(g.Rows), linalg.Transpose(p))
	return linalg.Transpose(solved), err
}
