package ksh

import (
	"context"
	"fmt"
	"math"
	"slices"

	"ranklab/internal/blas"
	"ranklab/internal/linalg"
)

// residual stands for E = L·S − BBᵀ, which is never formed. Rows with the same labels
// make one group, so that a product with S costs about as much as a pass over the rows.
type residual struct {
	length  float64         // L
	group   []int           // of each row
	related [][]int         // for each group, those that share a label with it
	bits    linalg.Matrix64 // Bᵀ so far
}

func newResidual(y linalg.Sparse, length int) *residual {
	e := &residual{length: float64(length), bits: linalg.Matrix64{Cols: y.Rows}}
	numbers, groupsOf := map[string]int{}, make([][]int, y.Cols)
	var labelsOf [][]int32
	for i := range y.Rows {
		labels, _ := y.Row(i)
		key := fmt.Sprint(labels)
		if _, seen := numbers[key]; !seen {
			numbers[key] = len(labelsOf)
			labelsOf = append(labelsOf, labels)
			for _, label := range labels {
				groupsOf[label] = append(groupsOf[label], numbers[key])
			}
		}
		e.group = append(e.group, numbers[key])
	}
	for _, labels := range labelsOf {
		var related []int
		for _, label := range labels {
			related = append(related, groupsOf[label]...)
		}
		slices.Sort(related)
		e.related = append(e.related, slices.Compact(related))
	}
	return e
}

// times returns Eh.
func (e *residual) times(h []float64) []float64 {
	sums, similar, total := make([]float64, len(e.related)), make([]float64, len(e.related)), 0.0
	for i, g := range e.group {
		sums[g] += h[i]
		total += h[i]
	}
	for g, related := range e.related {
		for _, other := range related {
			similar[g] += sums[other]
		}
	}
	product := transposeTimes(e.bits, times(e.bits, h))
	for i, g := range e.group {
		product[i] = e.length*(2*similar[g]-total) - product[i]
	}
	return product
}

// between returns KᵀEK.
func (e *residual) between(k linalg.Matrix64) linalg.Matrix64 {
	columns := linalg.Transpose(k)
	linalg.EachRow(columns, func(_ int, column []float64) { copy(column, e.times(column)) })
	return linalg.Mul(columns, k)
}

// remove takes bbᵀ from E.
func (e *residual) remove(b []float64) {
	e.bits.Rows, e.bits.Data = e.bits.Rows+1, append(e.bits.Data, b...)
}

// better returns the weights a whose bit b = sgn(Ka) has the largest bᵀEb, that bit, and that value.
func (e *residual) better(k linalg.Matrix64, candidates ...[]float64) (a, b []float64, explained float64) {
	for _, candidate := range candidates {
		signs := times(k, candidate)
		linalg.Sign(signs, signs)
		if value := linalg.Dot(signs, e.times(signs)); a == nil || value > explained {
			a, b, explained = candidate, signs, value
		}
	}
	return a, b, explained
}

// smoothLoss returns g = −hᵀEh with h = tanh(Ka/2), and its gradient with respect to Ka.
func (e *residual) smoothLoss(ka []float64) (loss float64, gradient []float64) {
	h := make([]float64, len(ka))
	for i, v := range ka {
		h[i] = math.Tanh(v / 2)
	}
	gradient = e.times(h)
	loss = -linalg.Dot(h, gradient)
	for i, v := range h {
		gradient[i] *= v*v - 1
	}
	return loss, gradient
}

// point is a vector of weights a followed by Ka, so that a linear step moves both.
type point []float64

// plus returns p + factor·q.
func (p point) plus(factor float64, q point) point {
	sum := slices.Clone(p)
	linalg.Axpy(factor, q, sum)
	return sum
}

// descend minimises smoothLoss from start, by Nesterov's method with backtracking.
func (e *residual) descend(ctx context.Context, k linalg.Matrix64, start []float64, steps int) []float64 {
	const mostDoublings = 50
	m, at := k.Cols, func(a []float64) point { return slices.Concat(a, times(k, a)) }
	current := at(start)
	previous, t, earlierT, beta := current, 1.0, 1.0, 1.0
	loss, _ := e.smoothLoss(current[m:])
	for step := 0; step < steps && ctx.Err() == nil; step++ {
		ahead := current.plus((earlierT-1)/t, current.plus(-1, previous))
		lossAhead, slope := e.smoothLoss(ahead[m:])
		gradient, before := at(transposeTimes(k, slope)), loss
		previous = current
		for range mostDoublings {
			current = ahead.plus(-1/beta, gradient)
			if loss, _ = e.smoothLoss(current[m:]); loss <= lossAhead-linalg.SumSquares(gradient[:m])/(2*beta) {
				break
			}
			beta *= 2
		}
		earlierT, t = t, (1+math.Sqrt(1+4*t*t))/2
		if math.Abs(loss-before) <= 0.01*float64(k.Rows) {
			break
		}
	}
	return current[:m]
}

func times(a linalg.Matrix64, x []float64) []float64 {
	y := make([]float64, a.Rows)
	blas.AddMulVec(blas.Plain, blas.Packed(a.Rows, a.Cols, a.Data), x, y)
	return y
}

func transposeTimes(a linalg.Matrix64, x []float64) []float64 {
	y := make([]float64, a.Cols)
	blas.AddMulVec(blas.Transposed, blas.Packed(a.Rows, a.Cols, a.Data), x, y)
	return y
}
