package linalg

import (
	"slices"

	"ranklab/internal/kernels"
	"ranklab/internal/parallel"
)

// Sparse is a matrix in compressed sparse row form: row i has the entries
// Value[Start[i]:Start[i+1]] in the columns Index[Start[i]:Start[i+1]].
// Sparse{Cols: c} is a matrix without rows, ready for AppendRow.
type Sparse struct {
	Rows, Cols int
	Start      []int
	Index      []int32
	Value      []float32
}

// Row returns the columns and values of row i, sharing their storage.
func (s Sparse) Row(i int) ([]int32, []float32) {
	return s.Index[s.Start[i]:s.Start[i+1]], s.Value[s.Start[i]:s.Start[i+1]]
}

// AppendRow adds a row at the bottom.
func (s *Sparse) AppendRow(columns []int32, values []float32) {
	if s.Start == nil {
		s.Start = []int{0}
	}
	s.Index, s.Value = append(s.Index, columns...), append(s.Value, values...)
	s.Start = append(s.Start, len(s.Index))
	s.Rows++
}

// Dense returns the matrix with its zeros written out.
func (s Sparse) Dense() Matrix {
	m := New[float32](s.Rows, s.Cols)
	EachRow(m, func(i int, row []float32) {
		columns, values := s.Row(i)
		for k, j := range columns {
			row[j] += values[k]
		}
	})
	return m
}

// Sparsify returns the non-zero entries of m.
func Sparsify(m Matrix) Sparse {
	s := Sparse{Rows: m.Rows, Cols: m.Cols, Start: make([]int, m.Rows+1)}
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			if v != 0 {
				s.Index, s.Value = append(s.Index, int32(j)), append(s.Value, v)
			}
		}
		s.Start[i+1] = len(s.Index)
	}
	return s
}

// GatherSparse returns a copy of the listed rows.
func GatherSparse(s Sparse, rows []int) Sparse {
	out := Sparse{Cols: s.Cols}
	for _, i := range rows {
		out.AppendRow(s.Row(i))
	}
	return out
}

// TransposeSparse returns Sᵀ, each row's columns ascending.
func TransposeSparse(s Sparse) Sparse {
	t := Sparse{s.Cols, s.Rows, make([]int, s.Cols+1), make([]int32, len(s.Index)), make([]float32, len(s.Index))}
	for _, j := range s.Index {
		t.Start[j+1]++
	}
	for j := range s.Cols {
		t.Start[j+1] += t.Start[j]
	}
	next := slices.Clone(t.Start)
	for i := range s.Rows {
		columns, values := s.Row(i)
		for k, j := range columns {
			t.Index[next[j]], t.Value[next[j]] = int32(i), values[k]
			next[j]++
		}
	}
	return t
}

// SparseMulTo sets dst = S·B.
func SparseMulTo(dst Matrix, s Sparse, b Matrix) {
	if dst.Cols != b.Cols {
		panic("linalg: a sparse product and its factor differ in width")
	}
	parallel.Chunks(s.Rows, rowChunk(b.Cols*(1+len(s.Index)/max(s.Rows, 1))), func(from, to int) {
		for i := from; i < to; i++ {
			columns, values := s.Row(i)
			kernels.CombineRows(columns, values, b.Data, b.Rows, dst.Row(i))
		}
	})
}

// SparseMul returns S·B.
func SparseMul(s Sparse, b Matrix) Matrix {
	dst := New[float32](s.Rows, b.Cols)
	SparseMulTo(dst, s, b)
	return dst
}
