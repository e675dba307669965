package tprl

import (
	"ranklab/algos"
	"ranklab/internal/linalg"
)

// role is the part that W_M or W_B plays in a variant.
type role int

const (
	absent role = iota
	fixed       // at its starting value
	learned
)

// metric is the distance f(a, b) = ‖(a − b)W_Mᵀ‖² + 2·aW_Bbᵀ. An absent matrix is zero.
type metric struct {
	wm, wb  algos.Matrix
	m       algos.Matrix // W_MᵀW_M
	cross   algos.Matrix // M − W_B
	penalty float64
}

// newMetric returns the starting point, W_M = I and W_B = startB·I.
func newMetric(k int, s settings) metric {
	w := metric{wm: algos.NewMatrix(k, k), wb: algos.NewMatrix(k, k), m: algos.NewMatrix(k, k), cross: algos.NewMatrix(k, k)}
	if s.roleM != absent {
		linalg.AddDiagonal(w.wm, 1)
	}
	if s.roleB != absent {
		linalg.AddDiagonal(w.wb, float32(s.startB))
	}
	w.derive(s)
	return w
}

// derive brings the rest up to date with W_M and W_B.
func (w *metric) derive(s settings) {
	if s.roleM != absent {
		linalg.Gemm(linalg.Transposed, linalg.Plain, 1, w.wm, w.wm, 0, w.m)
	}
	step(w.cross, w.m, 1, w.wb)
	w.penalty = 0
	if s.roleM == learned {
		w.penalty += s.alpha1 * strain(w.wm, s.restM)
	}
	if s.roleB == learned {
		w.penalty += s.alpha2 * strain(w.wb, s.restB)
	}
}

// strain returns ‖W − rest·I‖².
func strain(w algos.Matrix, rest float64) (sum float64) {
	for i := range w.Rows {
		row := w.Row(i)
		off := float64(row[i]) - rest
		sum += linalg.SumSquares(row[:i]) + off*off + linalg.SumSquares(row[i+1:])
	}
	return sum
}

// measure fills in g for its codes. Only a matrix that is learned costs a product.
func (w metric) measure(g geometry, s settings) {
	switch s.roleM {
	case learned:
		linalg.Gemm(linalg.Plain, linalg.Plain, 1, g.a, w.m, 0, g.am)
	case fixed:
		copy(g.am.Data, g.a.Data)
	}
	switch s.roleB {
	case learned:
		linalg.Gemm(linalg.Plain, linalg.Plain, 1, g.a, w.cross, 0, g.cross)
	case fixed:
		step(g.cross, g.am, s.startB, g.a)
	case absent:
		copy(g.cross.Data, g.am.Data)
	}
	linalg.EachRow(g.a, func(i int, a []float32) { g.own[i] = linalg.Dot(g.am.Row(i), a) })
}

func (w metric) distance(s settings) algos.Distance {
	d := algos.Distance{Kind: algos.Quadratic}
	if s.roleM != absent {
		d.M = w.m.Clone()
	}
	if s.roleB != absent {
		d.B = w.wb.Clone()
	}
	return d
}

// step sets dst = from − size·direction.
func step(dst, from algos.Matrix, size float64, direction algos.Matrix) {
	linalg.EachRow(dst, func(i int, row []float32) {
		copy(row, from.Row(i))
		linalg.Axpy(float32(-size), direction.Row(i), row)
	})
}

// symmetrise sets m = (m + mᵀ)/2, which undoes the rounding of a symmetric product.
func symmetrise(m algos.Matrix) {
	for i := range m.Rows {
		row := m.Row(i)[:i]
		for j, v := range row {
			mean := (v + m.Data[j*m.Cols+i]) / 2
			row[j], m.Data[j*m.Cols+i] = mean, mean
		}
	}
}
