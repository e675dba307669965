package blas

import (
	"fmt"

	"ranklab/internal/kernels"
	"ranklab/internal/parallel"
)

const (
	// substitutionRows is the size up to which a triangle is solved row by row.
	substitutionRows = 24
	// solveCols is the most right-hand sides in a unit of parallel work.
	solveCols = 256
)

// Triangle is the lower or upper part of a square view.
type Triangle struct {
	View[float64]
	Part Part
	Unit bool // the diagonal is taken to be ones
}

func (t Triangle) corner(from, to int) Triangle {
	return Triangle{t.Block(from, from, to-from, to-from), t.Part, t.Unit}
}

// Solve overwrites b with op(T)⁻¹·B.
func (t Triangle) Solve(op Op, b View[float64]) {
	if t.Rows != b.Rows {
		panic(fmt.Sprintf("blas: solving %d equations with %d rows", t.Rows, b.Rows))
	}
	width := solveCols
	if t.Rows*t.Rows*b.Cols > serialWork {
		width = min(width, roundUp(ceilDiv(b.Cols, 2), 32))
	}
	parallel.Chunks(b.Cols, width, func(from, to int) { t.solve(op, b.Block(0, from, b.Rows, to-from)) })
}

// solve halves the triangle, so that nearly all of the work is in products.
func (t Triangle) solve(op Op, b View[float64]) {
	n, forward := t.Rows, (t.Part == Lower) == (op == Plain)
	if n <= substitutionRows {
		t.substitute(op, forward, b)
		return
	}
	half := roundUp(n/2, kernels.TileRows)
	first, second := [2]int{0, half}, [2]int{half, n}
	if !forward {
		first, second = second, first
	}
	known, rest := b.Block(first[0], 0, first[1]-first[0], b.Cols), b.Block(second[0], 0, second[1]-second[0], b.Cols)
	t.corner(first[0], first[1]).solve(op, known)
	Gemm(Full, op, Plain, -1, t.blockOf(op, second[0], first[0], rest.Rows, known.Rows), known, 1, rest)
	t.corner(second[0], second[1]).solve(op, rest)
}

func (t Triangle) substitute(op Op, forward bool, b View[float64]) {
	down, across := t.Stride, 1
	if op == Transposed {
		down, across = across, down
	}
	var weights [substitutionRows]float64
	for solved := range t.Rows {
		i, from := solved, 0
		if !forward {
			i, from = t.Rows-1-solved, t.Rows-solved
		}
		for j := range solved {
			weights[j] = -t.Data[i*down+(from+j)*across]
		}
		AddMulVec(Transposed, b.Block(from, 0, solved, b.Cols), weights[:], b.Row(i))
		if !t.Unit {
			kernels.Scale(1/t.Row(i)[i], b.Row(i))
		}
	}
}

// dense returns a copy of t with its zeros written out.
func (t Triangle) dense() View[float64] {
	out := New[float64](t.Rows, t.Rows)
	for i := range t.Rows {
		from, to := t.Part.span(i, 0, t.Cols)
		copy(out.Row(i)[from:to], t.Row(i)[from:to])
		if t.Unit {
			out.Row(i)[i] = 1
		}
	}
	return out
}
