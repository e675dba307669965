package pcca

import (
	"math"

	"ranklab/algos"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// panel is how many rows' pairs are measured at a time.
const panel = 64

type problem struct {
	k algos.Matrix
	// pairs holds, below the diagonal, how often each pair was drawn: as it is for a
	// match, and negated for a non-match.
	pairs        algos.Sparse
	rows         []int // the training row of each row of k
	beta, lambda float64
}

// point is a value of A with its embedding E = KA and what follows from it.
type point struct {
	a, e algos.Matrix
	// slopes holds, below the diagonal, the derivative of each pair's loss by its distance.
	slopes      algos.Matrix
	loss, ridge float64
}

func (p problem) newPoint(a algos.Matrix) *point {
	at := &point{a: a.Clone(), e: linalg.Mul(p.k, a), slopes: algos.NewMatrix(a.Rows, a.Rows)}
	p.evaluate(at)
	return at
}

// evaluate takes the distances from the products of E's rows, since there are too
// many pairs to subtract each.
func (p problem) evaluate(at *point) {
	squared := linalg.SquaredNorms(at.e)
	at.ridge = p.lambda * linalg.Dot64(at.a.Data, at.e.Data)
	at.loss = parallel.Sum(at.e.Rows, panel, func(from, to int) (loss float64) {
		products := linalg.MulNT(at.e.Slice(from, to), at.e.Slice(0, to))
		for i := from; i < to; i++ {
			partners, counts := p.pairs.Row(i)
			dots, slopes := products.Row(i-from), at.slopes.Row(i)
			for n, j := range partners {
				count := float64(counts[n])
				value, slope := softplus(math.Copysign(p.beta, count) * float64(squared[i]+squared[j]-2*dots[j]-1))
				loss, slopes[j] = loss+math.Abs(count)*value/p.beta, float32(count*slope)
			}
		}
		return loss
	})
}

// softplus returns ln(1 + eᶻ) and its derivative.
func softplus(z float64) (value, slope float64) {
	if z < -30 { // nothing to add, and the slope would underflow
		return 0, 0
	}
	small := math.Exp(-math.Abs(z))
	if slope = 1 / (1 + small); z < 0 {
		slope *= small
	}
	return max(z, 0) + math.Log(1+small), slope
}

// direction sets dst = ΓE + λA, where Γ is the Laplacian of the slopes. The gradient
// is 2K times that.
func (p problem) direction(dst algos.Matrix, at *point) {
	copy(dst.Data, at.a.Data)
	linalg.Gemm(linalg.Plain, linalg.Plain, -1, at.slopes, at.e, float32(p.lambda), dst)
	linalg.Gemm(linalg.Transposed, linalg.Plain, -1, at.slopes, at.e, 1, dst)
	degrees := make([]float32, dst.Rows)
	for i := range degrees {
		partners, _ := p.pairs.Row(i)
		for _, j := range partners {
			degrees[i] += at.slopes.At(i, int(j))
			degrees[j] += at.slopes.At(i, int(j))
		}
	}
	for i, degree := range degrees {
		linalg.Axpy(degree, at.e.Row(i), dst.Row(i))
	}
}
