package xcrc

import (
	"math"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

// The codes of a pair solve [a, b]·[[R_a, −I], [−I, R_b]] = [k_a(x), k_b(y)].
func TestScoresAreThoseOfTheJointSystem(t *testing.T) {
	const n, lambda = 10, 0.05
	set := toy.Clusters(2*n, 12, n)
	m, _ := toy.Fit[*model](t, Method(), set, algos.Params{"lambda": lambda})
	z, distances := toy.Encode(t, m, set.X).Vectors, toy.Among(t, m, set.Rows)
	z = linalg.Columns(z, 0, z.Cols-1)
	first, second, minus := m.Sides[0].Anchors, m.Sides[1].Anchors, algos.NewMatrix(n, n)
	linalg.AddDiagonal(minus, -1)
	system := linalg.Stack(linalg.SideBySide(m.kernel(first, first), minus), linalg.SideBySide(minus, m.kernel(second, second)))
	for i := range n {
		for j := n; j < 2*n; j++ {
			known := linalg.SideBySide(m.kernel(z.Slice(i, i+1), first), m.kernel(z.Slice(j, j+1), second))
			codes, err := linalg.SolveRidge(system, 1+lambda, linalg.Transpose(known))
			toy.Must(t, err)
			a, b := codes.Data[:n], codes.Data[n:]
			want := 1 - linalg.Dot64(a, b)/math.Sqrt(linalg.SumSquares(a)*linalg.SumSquares(b))
			toy.Near(t, "a probe from the first camera", float64(distances.At(i, j)), want, 1e-4)
			toy.Near(t, "a probe from the second camera", float64(distances.At(j, i)), want, 1e-4)
		}
	}
}

func TestIdenticalViewsScoreZero(t *testing.T) { toy.IdenticalViews(t, Method(), nil) }
