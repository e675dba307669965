package dhpe

import (
	"context"
	"math"

	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// tagTerm is the side of the solver that enforces A = Y − ZU.
//
// Both norms make A a column scaling of T = Y − ZU + E_y/β. With A = T(I − Θ),
// R = Y − A + E_y/β = ZU + TΘ, so neither A nor R is ever formed: an iteration is
// three products and one fused pass over two N×c matrices.
type tagTerm struct {
	y *targets
	// kept returns Θ_j, the share of a column of T of that length that A does not absorb.
	kept    func(length float64) float64
	shifted linalg.Matrix // Y + E_y/β
	t       linalg.Matrix
	u       linalg.Matrix
	minusA  []float32 // Θ − 1, which turns T into −A
	theta   []float32
	lanes   []lane
	step    linalg.Matrix // l×c scratch
	mixing  linalg.Matrix // l×l scratch
}

// lane is a fixed range of rows that one goroutine sweeps, with its sums.
type lane struct {
	from, to int
	fitted   linalg.Matrix // a block of ZU
	squares  []float32     // of T's columns
	residual float64       // ‖Y − ZU − A‖²
}

const (
	blockRows = 192 // a block of ZU stays in cache
	mostLanes = 32
)

// shrinkL21 is Θ for the ℓ2,1 norm: A takes all of a column beyond the length 1/β.
func shrinkL21(beta float64) func(float64) float64 {
	return func(length float64) float64 { return min(1, 1/(beta*length)) }
}

// shrinkFrobenius is Θ for ‖A‖²/2c̄, which gives A = T·β/(β + 1/c̄).
func shrinkFrobenius(beta, meanLength float64) func(float64) float64 {
	return func(float64) float64 { return 1 / (1 + beta*meanLength) }
}

// newTagTerm starts from U = ZᵀY/N and E_y = 0.
func newTagTerm(ctx context.Context, y *targets, z linalg.Matrix, kept func(float64) float64) (*tagTerm, error) {
	n, tags := z.Rows, len(y.tags)
	term := &tagTerm{
		y: y, kept: kept, shifted: linalg.New[float32](n, tags), t: linalg.New[float32](n, tags),
		u:      y.correlate(z, linalg.New[float32](y.members.Rows, z.Cols)),
		minusA: make([]float32, tags), theta: make([]float32, tags),
		step: linalg.New[float32](z.Cols, tags), mixing: linalg.New[float32](z.Cols, z.Cols),
	}
	linalg.Scale(1/float32(n), term.u.Data)
	size := blockRows * (1 + n/(blockRows*mostLanes))
	for from := 0; from < n; from += size {
		term.lanes = append(term.lanes, lane{from: from, to: min(n, from+size),
			fitted: linalg.New[float32](min(n, blockRows), tags), squares: make([]float32, tags)})
	}
	return term, term.sweep(ctx, z, func(i int, _, shifted, _ []float32) float32 {
		y.addRow(i, shifted)
		return 0
	})
}

// sweep lets update change each row of Y + E_y/β, given that row of ZU, and then
// sets T and its columns' squares. Update returns the row's squared residual.
func (term *tagTerm) sweep(ctx context.Context, z linalg.Matrix, update func(i int, fitted, shifted, t []float32) float32) error {
	return parallel.Try(ctx, len(term.lanes), func(index int) error {
		lane, residual := &term.lanes[index], 0.0
		clear(lane.squares)
		for top := lane.from; top < lane.to; top += blockRows {
			block := lane.fitted.Slice(0, min(blockRows, lane.to-top))
			linalg.Gemm(linalg.Plain, linalg.Plain, 1, z.Slice(top, top+block.Rows), term.u, 0, block)
			for i := top; i < top+block.Rows; i++ {
				fitted, shifted, t := block.Row(i-top), term.shifted.Row(i), term.t.Row(i)
				residual += float64(update(i, fitted, shifted, t))
				copy(t, shifted)
				linalg.Axpy(-1, fitted, t)
				linalg.AddProducts(t, t, lane.squares)
			}
		}
		lane.residual = residual
		return nil
	})
}

// pull takes the steps in A and U, and adds weight·RUᵀ to c.
func (term *tagTerm) pull(z linalg.Matrix, weight float32, c linalg.Matrix) {
	for j := range term.theta {
		squared := 0.0
		for _, lane := range term.lanes {
			squared += float64(lane.squares[j])
		}
		theta := term.kept(math.Sqrt(squared))
		term.theta[j], term.minusA[j] = float32(theta), float32(theta-1)
	}
	// As ZᵀZ = N·I, the new U' = ZᵀR/N is U + ZᵀTΘ/N.
	next := term.step
	linalg.Gemm(linalg.Transposed, linalg.Plain, 1/float32(z.Rows), z, term.t, 0, next)
	scaleColumns(next, term.theta)
	linalg.Axpy(1, term.u.Data, next.Data)
	// RU'ᵀ = Z(UU'ᵀ) + T(U'Θ)ᵀ
	linalg.Gemm(linalg.Plain, linalg.Transposed, 1, term.u, next, 0, term.mixing)
	linalg.Gemm(linalg.Plain, linalg.Plain, weight, z, term.mixing, 1, c)
	copy(term.u.Data, next.Data)
	scaleColumns(next, term.theta)
	linalg.Gemm(linalg.Plain, linalg.Transposed, weight, term.t, next, 1, c)
}

// ascend takes the step E_y += β(Y − ZU − A) at the new Z, and returns ‖Y − ZU − A‖.
func (term *tagTerm) ascend(ctx context.Context, z linalg.Matrix) (float64, error) {
	err := term.sweep(ctx, z, func(i int, fitted, shifted, t []float32) float32 {
		linalg.MulElements(term.minusA, t)
		term.y.addRow(i, t)
		linalg.Axpy(-1, fitted, t)
		linalg.Axpy(1, t, shifted)
		return linalg.Dot(t, t)
	})
	squared := 0.0
	for _, lane := range term.lanes {
		squared += lane.residual
	}
	return math.Sqrt(squared), err
}
