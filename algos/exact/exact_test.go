package exact

import (
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
)

// (3, 4) and (6, 0) are 5 apart, and the cosine of their angle is 3/5.
func TestWorkedDistances(t *testing.T) {
	x := algos.Matrix{Rows: 2, Cols: 2, Data: []float32{3, 4, 6, 0}}
	for want, method := range map[float64]algos.Method{25: Euclidean(), 0.4: Cosine()} {
		fitted, _ := toy.Fit[model](t, method, algos.Training{Rows: algos.Rows{X: x}}, nil)
		encoding := toy.Encode(t, fitted, x)
		toy.Near(t, method.Name, float64(fitted.Distance().Between(encoding, encoding).At(0, 1)), want, 1e-6)
	}
}
