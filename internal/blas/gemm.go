package blas

import (
	"fmt"
	"runtime"

	"ranklab/internal/kernels"
	"ranklab/internal/parallel"
)

// product is C = alpha·op(A)·op(B) + beta·C, on a part of C.
type product[T Float] struct {
	part         Part
	opA, opB     Op
	alpha, beta  T
	a, b, c      View[T]
	depth        int
	nextA, nextB upcoming[T]
	progress     *parallel.Step
}

// Gemm sets the given part of C to that of alpha·op(A)·op(B) + beta·C, and
// leaves the rest alone. With beta = 0, C is not read. Unless the product is
// AᵀB, the bits of an entry depend only on its row of op(A) and column of op(B).
func Gemm[T Float](part Part, opA, opB Op, alpha T, a, b View[T], beta T, c View[T]) {
	m, k := a.shape(opA)
	inner, n := b.shape(opB)
	if k != inner || c.Rows != m || c.Cols != n {
		panic(fmt.Sprintf("blas: %d×%d times %d×%d into %d×%d", m, k, inner, n, c.Rows, c.Cols))
	}
	p := product[T]{part: part, opA: opA, opB: opB, alpha: alpha, beta: beta, a: a, b: b, c: c, depth: k}
	work := float64(m) * float64(n) * float64(k)
	if part != Full {
		work /= 2
	}
	if p.progress = parallel.Begin("multiplying", work); p.progress != nil {
		defer p.progress.End()
	}
	switch {
	case m == 0 || n == 0:
	case k == 0 || alpha == 0:
		scalePart(part, beta, c)
	case opA == Transposed && opB == Plain && m*n <= splitEntries && k >= 2*splitDepth:
		p.runSplit()
	case m*n*k <= serialWork:
		p.run(0, m, 0, n)
	default:
		p.runTasks()
	}
}

func scalePart[T Float](part Part, beta T, c View[T]) {
	for i := 0; i < c.Rows && beta != 1; i++ {
		from, to := part.span(i, 0, c.Cols)
		if row := c.Row(i)[from:to]; beta == 0 {
			clear(row)
		} else {
			kernels.Scale(beta, row)
		}
	}
}

// runSplit sums a small, deep AᵀB in chunks of its depth.
func (p product[T]) runSplit() {
	m, n := p.c.Rows, p.c.Cols
	chunks := min(splitChunks, p.depth/splitDepth) &^ 1
	size, partial := ceilDiv(p.depth, chunks), make([]T, chunks*m*n)
	parallel.Chunks(p.depth, size, func(from, to int) {
		q := p
		q.a, q.b, q.depth = p.a.Block(from, 0, to-from, m), p.b.Block(from, 0, to-from, n), to-from
		q.beta, q.c = 0, Packed(m, n, partial[from/size*m*n:])
		q.run(0, m, 0, n)
	})
	scalePart(p.part, p.beta, p.c)
	for i := range m {
		from, to := p.part.span(i, 0, n)
		for chunk := range chunks {
			kernels.Axpy(1, partial[(chunk*m+i)*n:][from:to], p.c.Row(i)[from:to])
		}
	}
}

// runTasks shares C among the threads. How it is cut does not affect the result.
func (p product[T]) runTasks() {
	m, n, threads := p.c.Rows, p.c.Cols, runtime.GOMAXPROCS(0)
	full, _ := kernels.TileCols[T]()
	across := ceilDiv(n, blockCols[T]())
	down := max(ceilDiv(m, manyTaskRows), min(m/fewTaskRows, ceilDiv(tasksPerThread*threads, across)))
	switch {
	case p.part != Full && m <= manyTaskRows && n >= 2*threads*stripCols:
		down, across = 1, max(across, min(tasksPerThread*threads, ceilDiv(n, stripCols)))
	case down*across >= tasksPerThread*threads:
	case m < n:
		across = roundUp(across, threads)
	case down*across%threads != 0:
		down = roundUp(down, threads)
	}
	rows, cols := roundUp(ceilDiv(m, down), kernels.TileRows), roundUp(ceilDiv(n, across), full)
	down, across = ceilDiv(m, rows), ceilDiv(n, cols)
	parallel.Each(down*across, func(task int) {
		if p.part == Upper { // the longest strips first
			task = down*across - 1 - task
		}
		top, left := task/across*rows, task%across*cols
		p.run(top, min(m, top+rows), left, min(n, left+cols))
	})
}

// run computes rows [top, bottom) and columns [left, right) of C.
func (p product[T]) run(top, bottom, left, right int) {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	step, width := depthStep(p.depth, blockDepth), blockCols[T]()
	thin := p.opB == Plain && p.c.Rows <= thinRows
	if thin && p.opA == Transposed {
		step = depthStep(p.depth, thinDepth)
	}
	for j := left; j < right; j += width {
		cols, from, to := min(width, right-j), top, bottom
		switch p.part {
		case Lower:
			from = max(top, j)
		case Upper:
			to = min(bottom, j+cols)
		case Full:
		}
		for k := 0; k < p.depth && from < to; k += step {
			parallel.Check()
			b := p.b.blockOf(p.opB, k, j, min(step, p.depth-k), cols)
			if thin {
				p.nextB = upcoming[T](p.b.Block(k+step, j, min(step, p.depth-k-step), cols))
			}
			if _, lanes := kernels.TileCols[T](); p.opB == Plain && to-from <= inPlaceRows && cols%lanes == 0 {
				p.runBlock(w, from, to, j, k, block[T]{b, 1})
			} else {
				p.runBlock(w, from, to, j, k, pack(p.opB, b, elements[T](w.block[:])))
			}
			p.progress.Count(float64((to - from) * cols * min(step, p.depth-k)))
		}
	}
}

// block is a block of op(B) in panels as wide as a tile. The panel that starts
// at column j is a matrix with the view's stride, at Data[j·pitch:].
type block[T Float] struct {
	View[T]
	pitch int
}

// pack copies op(b) into buffer, padded with zeros to a width that a tile can have.
func pack[T Float](op Op, b View[T], buffer []T) block[T] {
	depth, cols := b.shape(op)
	full, lanes := kernels.TileCols[T]()
	stride := min(full, roundUp(cols, lanes))
	for j := 0; j < cols; j += full {
		panel := View[T]{depth, min(full, cols-j), stride, buffer[j*depth:]}
		if panel.Cols%lanes != 0 {
			clear(panel.Data[:depth*stride])
		}
		if source := b.blockOf(op, 0, j, depth, panel.Cols); op == Transposed {
			transposeBlock(source, panel)
		} else {
			Copy(source, panel)
		}
	}
	return block[T]{View[T]{depth, cols, stride, buffer}, depth}
}

// runBlock multiplies rows [top, bottom) of op(A) by the block of op(B) at (k, left).
func (p *product[T]) runBlock(w *workspace, top, bottom, left, k int, b block[T]) {
	beta := p.beta
	if k > 0 {
		beta = 1
	}
	for i := top; i < bottom; i += slabRows {
		rows := min(slabRows, bottom-i)
		a := p.a.blockOf(p.opA, i, k, rows, b.Rows)
		if p.opA == Transposed {
			slab := View[T]{rows, b.Rows, slabStride, elements[T](w.slab[:])}
			transposeBlock(a, slab)
			a = slab
			nextK, nextI := k, i+rows
			if nextI == bottom {
				nextK, nextI = k+b.Rows, top
			}
			p.nextA = upcoming[T](p.a.Block(nextK, nextI, min(b.Rows, p.depth-nextK), min(slabRows, bottom-nextI)))
		}
		p.runSlab(w, a, b, beta, i, left)
	}
}

// prefetch returns what a tile should fetch ahead, or else a line that is cached.
func (p *product[T]) prefetch(cached []T) (first *T, stride int) {
	if first, stride = p.nextA.take(); first != nil {
		return first, stride
	}
	if first, stride = p.nextB.take(); first != nil {
		return first, stride
	}
	return &cached[0], 0
}

// runSlab multiplies a plain a by b, into C from (top, left) on.
func (p *product[T]) runSlab(w *workspace, a View[T], b block[T], beta T, top, left int) {
	full, lanes := kernels.TileCols[T]()
	for i := 0; i < a.Rows; i += kernels.TileRows {
		rows, strip := min(kernels.TileRows, a.Rows-i), a.Data[i*a.Stride:]
		for j := 0; j < b.Cols; j += full {
			cols, panel := min(full, b.Cols-j), b.Data[j*b.pitch:]
			c := p.c.Data[(top+i)*p.c.Stride+left+j:]
			firstFrom, firstTo := p.part.span(top+i, left+j, cols)
			lastFrom, lastTo := p.part.span(top+i+rows-1, left+j, cols)
			switch {
			case firstFrom == lastTo:
			case lastFrom == 0 && firstTo == cols && cols&(lanes-1) == 0:
				next, ldn := p.prefetch(panel)
				kernels.Tile(rows, cols, b.Rows, p.alpha, strip, a.Stride, panel, b.Stride, beta, c, p.c.Stride, next, ldn)
			default: // a ragged tile, or one across the diagonal, goes through a buffer
				edge, padded := elements[T](w.edge[:]), (lastTo+lanes-1)&^(lanes-1)
				for r := 0; r < rows && beta != 0; r++ {
					from, to := p.part.span(top+i+r, left+j, cols)
					clear(edge[r*full:][:padded])
					copy(edge[r*full:][from:to], c[r*p.c.Stride+from:])
				}
				next, ldn := p.prefetch(panel)
				kernels.Tile(rows, padded, b.Rows, p.alpha, strip, a.Stride, panel, b.Stride, beta, edge, full, next, ldn)
				for r := range rows {
					from, to := p.part.span(top+i+r, left+j, cols)
					copy(c[r*p.c.Stride+from:], edge[r*full:][from:to])
				}
			}
		}
	}
}
