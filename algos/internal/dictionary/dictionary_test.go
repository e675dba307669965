package dictionary

import (
	"math"
	"testing"

	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

// plainSweep is the textbook update, one atom at a time.
func plainSweep(d, g, h linalg.Matrix) {
	for j := range d.Rows {
		if g.At(j, j) == 0 {
			continue
		}
		atom, fitted := d.Row(j), linalg.Mul(g.Slice(j, j+1), d).Data
		for c := range atom {
			atom[c] += (h.At(j, c) - fitted[c]) / g.At(j, j)
		}
		linalg.Scale(float32(1/max(1, math.Sqrt(linalg.SumSquares(atom)))), atom)
	}
}

func TestStepMatchesThePlainSweep(t *testing.T) {
	s, y, d := toy.Gaussian(90, 60, 1), toy.Gaussian(90, 70, 2), toy.Gaussian(60, 70, 3)
	linalg.EachRow(s, func(_ int, row []float32) { row[7] = 0 })
	linalg.NormalizeRows(d)
	g, h, want := linalg.ColumnGram(s), linalg.MulTN(s, y), d.Clone()
	for range 4 {
		before := toy.Gap(y, linalg.Mul(s, d))
		Step(d, g, h, 2)
		plainSweep(want, g, h)
		plainSweep(want, g, h)
		toy.Same(t, "the dictionary", d, want, 1e-4)
		after := toy.Gap(y, linalg.Mul(s, d))
		toy.Near(t, "Error", Error(d, g, h, linalg.SumSquares(y.Data)), after, 1e-4)
		if after > before {
			t.Errorf("the error rose from %g to %g", before, after)
		}
	}
}

func BenchmarkStep(b *testing.B) {
	s, y, d := toy.Gaussian(632, 250, 1), toy.Gaussian(632, 632, 2), toy.Gaussian(250, 632, 3)
	g, h := linalg.ColumnGram(s), linalg.MulTN(s, y)
	for b.Loop() {
		Step(d, g, h, 2)
	}
}
