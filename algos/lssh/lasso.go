package lssh

import (
	"math"
	"math/rand/v2"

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
		for _, v := range pull.Row(i) {
			weights[i] = max(weights[i], l.Rho*magnitude(v))
		}
	}
	linalg.Scale(l.Step, pull.Data)
	ahead, moved, fitted := s.Clone(), linalg.New[float32](s.Rows, s.Cols), linalg.New[float32](y.Rows, y.Cols)
	t := 1.0
	for range steps {
		if l.Gram.Rows > 0 {
			linalg.Gemm(linalg.Plain, linalg.Plain, -l.Step, ahead, l.Gram, 0, moved)
		} else {
			linalg.Gemm(linalg.Plain, linalg.Plain, 1, ahead, l.Atoms, 0, fitted)
			linalg.Gemm(linalg.Plain, linalg.Transposed, -l.Step, fitted, l.Atoms, 0, moved)
		}
		next := (1 + math.Sqrt(1+4*t*t)) / 2
		for i, weight := range weights {
			shrink(s.Row(i), ahead.Row(i), moved.Row(i), pull.Row(i), weight*l.Step, float32((t-1)/next))
		}
		t = next
	}
	for i, weight := range weights {
		var sum float32
		for _, v := range s.Row(i) {
			sum += magnitude(v)
		}
		penalty += float64(weight * sum)
	}
	return penalty
}

const signBit = 1 << 31

func magnitude(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ signBit) }

// shrink sets the code to the soft threshold of ahead + moved + pull, and ahead to
// the point past it. It has no branch, since the signs are unpredictable.
func shrink(code, ahead, moved, pull []float32, threshold, momentum float32) {
	ahead, moved, pull = ahead[:len(code)], moved[:len(code)], pull[:len(code)]
	for j, old := range code {
		v := math.Float32bits(ahead[j] + moved[j] + pull[j])
		excess := math.Float32bits(math.Float32frombits(v&^signBit) - threshold)
		shrunk := math.Float32frombits((excess | v&signBit) &^ uint32(int32(excess)>>31))
		code[j], ahead[j] = shrunk, shrunk+momentum*(shrunk-old)
	}
}
