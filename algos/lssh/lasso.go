package lssh

import (
	"math"
	"math/rand/v2"
	"slices"

	"ranklab/algos/internal/lanczos"
	"ranklab/internal/linalg"
)

// coldSteps is how many steps a code takes from zero.
const coldSteps = 30

// lasso minimises ½‖y − sE‖² + Rho·‖yEᵀ‖∞·‖s‖₁ over the code s of each row y, by
// accelerated proximal gradient steps.
type lasso struct {
	Atoms linalg.Matrix // E
	Step  float32       // 1/‖E‖₂²
	Rho   float32
	// Gram is EEᵀ, if one product with it costs less than two with E.
	Gram linalg.Matrix
}

func newLasso(atoms linalg.Matrix, rho float64, rng *rand.Rand) (lasso, error) {
	l := lasso{Atoms: atoms, Rho: float32(rho)}
	var gram linalg.Matrix
	if atoms.Rows < 2*atoms.Cols {
		l.Gram = linalg.RowGram(atoms)
		gram = l.Gram
	} else {
		gram = linalg.ColumnGram(atoms)
	}
	top, _, err := lanczos.Top(linalg.Convert[float64](gram), rng)
	l.Step = float32(1 / max(top, 1e-12))
	return l, err
}

// improve takes steps from the codes s of a block of rows y, in place, and returns
// the sum of their ℓ₁ penalties.
func (l lasso) improve(y, s linalg.Matrix, steps int) (penalty float64) {
	pull, weights := linalg.MulNT(y, l.Atoms), make([]float32, y.Rows)
	for i := range weights {
		var largest float32
		for _, v := range pull.Row(i) {
			if v*v > largest*largest {
				largest = max(v, -v)
			}
		}
		weights[i] = l.Rho * largest
	}
	linalg.Scale(l.Step, pull.Data)
	ahead, moved, fitted := s.Clone(), linalg.New[float32](s.Rows, s.Cols), linalg.New[float32](y.Rows, y.Cols)
	soft, t := newShrinker(s.Cols), 1.0
	for range steps {
		if l.Gram.Rows > 0 {
			linalg.Gemm(linalg.Plain, linalg.Plain, -l.Step, ahead, l.Gram, 0, moved)
		} else {
			linalg.Gemm(linalg.Plain, linalg.Plain, 1, ahead, l.Atoms, 0, fitted)
			linalg.Gemm(linalg.Plain, linalg.Transposed, -l.Step, fitted, l.Atoms, 0, moved)
		}
		next := (1 + math.Sqrt(1+4*t*t)) / 2
		momentum := float32((t - 1) / next)
		for i, weight := range weights {
			code, point := s.Row(i), ahead.Row(i)
			linalg.Axpy(1, point, moved.Row(i))
			linalg.Axpy(1, pull.Row(i), moved.Row(i))
			copy(point, code)
			soft.shrink(moved.Row(i), weight*l.Step, code)
			linalg.Axpby(1+momentum, code, -momentum, point)
		}
		t = next
	}
	for i, weight := range weights {
		linalg.Sign(s.Row(i), soft.signs)
		penalty += float64(weight * linalg.Dot(s.Row(i), soft.signs))
	}
	return penalty
}

// shrinker soft-thresholds rows with vector operations alone: several passes of
// those over a row take a fraction of the time of one scalar loop.
type shrinker struct{ ones, signs []float32 }

func newShrinker(width int) shrinker {
	return shrinker{slices.Repeat([]float32{1}, width), make([]float32, width)}
}

// shrink sets dst = sgn(v)·max(0, |v| − threshold), and overwrites v.
func (s shrinker) shrink(v []float32, threshold float32, dst []float32) {
	linalg.Sign(v, s.signs)
	linalg.MulElements(s.signs, v)
	linalg.Axpy(-threshold, s.ones, v)
	linalg.Sign(v, dst)
	linalg.Axpby(0.5, s.ones, 0.5, dst) // 1 where |v| passes the threshold, else 0
	linalg.MulElements(v, dst)
	linalg.MulElements(s.signs, dst)
}
