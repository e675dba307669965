// Package dictionary solves min ‖Y − SD‖² over dictionaries D whose rows, the
// atoms, have length at most 1.
package dictionary

import (
	"math"

	"ranklab/internal/linalg"
)

// block is how many atoms take their residuals from one matrix product.
const block = 24

// Step improves D in place by block coordinate descent, given G = SᵀS and
// H = SᵀY. A sweep replaces each atom in turn by its exact minimiser,
// w/max(1, ‖w‖) with w = D_j + (H_j − G_jD)/G_jj, so the objective never rises.
// An atom that no row uses (G_jj = 0) stays as it is.
func Step[T linalg.Float](d, g, h linalg.Dense[T], sweeps int) {
	buffer := linalg.New[T](min(block, d.Rows), d.Cols)
	for range sweeps {
		for from := 0; from < d.Rows; from += block {
			to := min(from+block, d.Rows)
			residuals := buffer.Slice(0, to-from)
			copy(residuals.Data, h.Slice(from, to).Data)
			linalg.Gemm(linalg.Plain, linalg.Plain, -1, g.Slice(from, to), d, 1, residuals)
			for j := from; j < to; j++ {
				if g.At(j, j) <= 0 {
					continue
				}
				change := residuals.Row(j - from)
				moveAtom(d.Row(j), change, g.At(j, j))
				for later := j + 1; later < to; later++ {
					linalg.Axpy(-g.At(later, j), change, residuals.Row(later-from))
				}
			}
		}
	}
}

// moveAtom moves an atom to its minimiser, and overwrites its residual
// H_j − G_jD with the change. It scales G_jj·w rather than w, which would
// overflow for an atom that is hardly used.
func moveAtom[T linalg.Float](atom, residual []T, usage T) {
	linalg.Axpy(usage, atom, residual)
	scale := 1 / max(float64(usage), math.Sqrt(linalg.SumSquares(residual)))
	if scale > 1e18 { // the squares have underflowed, so the length is unknown
		clear(residual)
		return
	}
	linalg.Axpby(-1, atom, T(scale), residual)
	linalg.Axpy(1, residual, atom)
}

// Error returns ‖Y − SD‖², given G = SᵀS, H = SᵀY and ‖Y‖².
func Error[T linalg.Float](d, g, h linalg.Dense[T], targetSquares float64) float64 {
	return max(0, targetSquares-2*linalg.Dot64(h.Data, d.Data)+linalg.Dot64(linalg.Mul(g, d).Data, d.Data))
}
