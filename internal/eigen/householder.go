package eigen

import (
	"math"

	"ranklab/internal/blas"
	"ranklab/internal/kernels"
)

const (
	// Reflectors are applied to the trailing matrix a panel at a time.
	narrowPanel   = 16
	widePanel     = 32
	widePanelRows = 512
	// backBlock reflectors at a time are applied to more than fewVectors.
	backBlock  = 48
	fewVectors = 8
)

// reduction is A = Q·T·Qᵀ with Q = H₀H₁…, where Hⱼ = I − tau[j]·vvᵀ and v is row
// j of reflectors, which is zero up to the diagonal.
type reduction struct {
	diagonal, beside, tau []float64
	reflectors            matrix
}

// tridiagonalize overwrites a, an upper triangle over zeros, with the reflectors.
func tridiagonalize(a matrix) reduction {
	n := a.Rows
	r := reduction{make([]float64, n), make([]float64, n), make([]float64, n), a}
	// Rows 2p and 2p+1 of pairs hold the v and w of a pending update −vwᵀ − wvᵀ.
	pairs, swapped := blas.New[float64](2*min(n, widePanel), n), blas.New[float64](2*min(n, widePanel), n)
	scratch := make([]float64, blas.SymvBands*n)
	for top := 0; top < n; {
		width := narrowPanel
		if n-top > widePanelRows {
			width = widePanel
		}
		width = min(width, n-top)
		for p := range width {
			r.reduceRow(top+p, pairs.Block(0, top+p, 2*p+2, n-top-p), scratch)
		}
		top += width
		if rest := n - top; rest > 0 {
			for p := range 2 * width {
				copy(swapped.Row(p ^ 1)[top:], pairs.Row(p)[top:])
			}
			blas.Gemm(blas.Upper, blas.Transposed, blas.Plain, -1,
				pairs.Block(0, top, 2*width, rest), swapped.Block(0, top, 2*width, rest), 1, a.Block(top, top, rest, rest))
		}
	}
	return r
}

// reduceRow finds reflector j, and writes its update into the last two rows of
// pairs, whose columns start at j and whose other rows are the pending updates.
func (r reduction) reduceRow(j int, pairs matrix, scratch []float64) {
	var weights, dots [2 * widePanel]float64
	row, pending, rest := r.reflectors.Row(j)[j:], pairs.Rows-2, pairs.Cols-1
	for p := range pending {
		weights[p^1] = -pairs.Data[p*pairs.Stride]
	}
	blas.AddMulVec(blas.Transposed, pairs.Block(0, 0, pending, pairs.Cols), weights[:], row)
	r.diagonal[j], row[0] = row[0], 0
	if rest == 0 {
		return
	}
	v, w := pairs.Row(pending)[1:], pairs.Row(pending + 1)[1:]
	r.beside[j], r.tau[j] = makeReflector(row[1:])
	copy(v, row[1:])
	if r.tau[j] == 0 {
		clear(w)
		return
	}
	blas.Symv(r.reflectors.Block(j+1, j+1, rest, rest), v, w, scratch)
	earlier := pairs.Block(0, 1, pending, rest)
	blas.AddMulVec(blas.Plain, earlier, v, dots[:])
	for p := range pending {
		weights[p^1] = -dots[p]
	}
	blas.AddMulVec(blas.Transposed, earlier, weights[:], w)
	kernels.Axpby(-r.tau[j]*r.tau[j]/2*kernels.Dot(w, v), v, r.tau[j], w)
}

// makeReflector overwrites x with the v for which (I − tau·vvᵀ)x = beta·e₁.
func makeReflector(x []float64) (beta, tau float64) {
	head, tail := x[0], kernels.Dot(x[1:], x[1:])
	if tail < negligible*negligible {
		clear(x)
		return head, 0
	}
	beta = -math.Copysign(math.Sqrt(head*head+tail), head)
	kernels.Scale(1/(head-beta), x)
	x[0] = 1
	return beta, (beta - head) / beta
}

// transformBack turns rows that are eigenvectors of T into those of A.
func (r reduction) transformBack(z matrix) {
	n := z.Cols
	if z.Rows <= fewVectors {
		for j := n - 2; j >= 0; j-- {
			v := r.reflectors.Row(j)[j+1:]
			for i := range z.Rows {
				row := z.Row(i)[j+1:]
				kernels.Axpy(-r.tau[j]*kernels.Dot(v, row), v, row)
			}
		}
		return
	}
	size := min(backBlock, n)
	gram, weighted, dots := blas.New[float64](size, size), blas.New[float64](size, n), blas.New[float64](z.Rows, size)
	for top := (n - 2) / size * size; top >= 0; top -= size {
		// With the block's reflectors as rows of V, z·H_last…H_top = z − (zVᵀ)·U⁻ᵀV,
		// where U is the upper triangle of VVᵀ with 1/tau on its diagonal.
		count, rest := min(size, n-1-top), n-1-top
		v, part := r.reflectors.Block(top, top+1, count, rest), z.Block(0, top+1, z.Rows, rest)
		u, w, zv := gram.Block(0, 0, count, count), weighted.Block(0, 0, count, rest), dots.Block(0, 0, z.Rows, count)
		blas.Gemm(blas.Full, blas.Plain, blas.Transposed, 1, v, v, 0, u)
		for i, tau := range r.tau[top : top+count] {
			u.Row(i)[i] = 1 / max(tau, 1) // tau lies in [1, 2], or is 0 beside a zero v
		}
		blas.Copy(v, w)
		blas.Triangle{View: u, Part: blas.Upper}.Solve(blas.Transposed, w)
		blas.Gemm(blas.Full, blas.Plain, blas.Transposed, 1, part, v, 0, zv)
		blas.Gemm(blas.Full, blas.Plain, blas.Plain, -1, zv, w, 1, part)
	}
}
