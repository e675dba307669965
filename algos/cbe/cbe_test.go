package cbe

import (
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

func TestObjectiveFalls(t *testing.T) {
	_, trace := toy.Fit[hashing.Linear](t, Method(), toy.Clusters(150, 27, 5), algos.Params{"bits": 10, "iterations": 10})
	trace.Falls(t)
}

// The objective is worked out with R written in full.
func TestFitMinimisesTheDenseObjective(t *testing.T) {
	const size, length, lambda = 16, 5, 0.7
	x, b := toy.Gaussian(40, 13, 1), hashing.Signs(toy.Gaussian(40, length, 2))
	c, err := newCirculant(t.Context(), x, lambda)
	toy.Must(t, err)
	c.rho = make([]complex128, size/2+1)
	c.fit(linalg.MulTN(x, b))
	dense := func(r []float32) float64 {
		rT := linalg.New[float32](size, size)
		for j := range size {
			for k := range size {
				rT.Set(k, j, r[(j-k+size)%size])
			}
		}
		projected := linalg.Mul(x, rT.Slice(0, x.Cols))
		return toy.Gap(linalg.Columns(projected, 0, length), b) + linalg.SumSquares(linalg.Columns(projected, length, size).Data) +
			lambda*toy.Gap(linalg.ColumnGram(rT), linalg.Identity[float32](size))
	}
	r := c.projection(1, size).Data
	least := dense(r)
	squares, penalty := c.sums()
	toy.Near(t, "the objective", 40*length-2*linalg.Dot64(linalg.Mul(x, c.projection(x.Cols, length)).Data, b.Data)+squares+penalty, least, 1e-5)
	for j := range r {
		for _, step := range []float32{-0.005, 0.005} {
			if r[j] += step; dense(r) <= least {
				t.Errorf("moving r[%d] by %g lowers the objective", j, step)
			}
			r[j] -= step
		}
	}
}

// t³ − 7t − 6 = (t + 1)(t + 2)(t − 3), and so on.
func TestLargestRoot(t *testing.T) {
	for _, c := range [][3]float64{{-7, 6, 3}, {1, 10, 2}, {-1, 0, 1}, {2, 0, 0}, {0, 0, 0}} {
		toy.Near(t, "the root", largestRoot(c[0], c[1]), c[2], 1e-12)
	}
}
