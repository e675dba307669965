package array

import (
	"context"
	"errors"
	"fmt"
	"io"

	"ranklab/internal/linalg"
)

// SparseRows reads the non-zero entries, with a sample in each row and each
// row's columns ascending.
func (v *Variable) SparseRows(ctx context.Context, axis Axis) (linalg.Sparse, error) {
	if err := v.CheckMatrix(); err != nil {
		return linalg.Sparse{}, err
	}
	if v.Kind == Sparse {
		s, err := v.Sparse()
		if err != nil {
			return linalg.Sparse{}, v.Errorf("%w", Cause(err))
		}
		if axis == ByColumns {
			s = linalg.TransposeSparse(s)
		}
		return s, nil
	}
	if err := CheckSparseShape(v.Size(axis)); err != nil {
		return linalg.Sparse{}, v.Errorf("%w", err)
	}
	if len(v.Shape) != 2 || v.Len() == 0 {
		m, err := v.Matrix(ctx, axis)
		if err != nil {
			return linalg.Sparse{}, err
		}
		return linalg.Sparsify(m), nil
	}
	s, err := v.sparsify(ctx)
	if err == nil && v.ColumnMajor != bool(axis) {
		s = linalg.TransposeSparse(s)
	}
	return s, err
}

// sparsify keeps the non-zero entries of each stored line, never holding the
// dense matrix.
func (v *Variable) sparsify(ctx context.Context) (linalg.Sparse, error) {
	lines, width := v.Size(Axis(v.ColumnMajor))
	s := linalg.Sparse{Rows: lines, Cols: width, Start: make([]int, 1, lines+1)}
	step := min(lines, max(1, blockValues/width))
	block := make([]float32, step*width)
	var buffers scratch[byte]
	err := v.withReader(func(r io.Reader) error {
		return eachBlock(ctx, struct{ io.Reader }{r}, (lines+step-1)/step, 0, func(i int, fill func([]byte) error) error {
			n := min(step, lines-i*step)
			if err := fillDecoded(block[:n*width], v.Element, fill, &buffers); err != nil {
				return err
			}
			for line := range n {
				for j, value := range block[line*width : (line+1)*width] {
					if value != 0 {
						s.Index, s.Value = append(s.Index, int32(j)), append(s.Value, value)
					}
				}
				s.Start = append(s.Start, len(s.Index))
			}
			return CheckMemory(24 * int64(len(s.Index))) // with room to grow and to transpose
		})
	})
	return s, err
}

// CheckSparseShape refuses a sparse matrix whose index alone would be too large.
func CheckSparseShape(rows, cols int) error {
	if rows < 0 || cols < 0 || rows > MaxRows || cols > MaxRows {
		return fmt.Errorf("it claims %d×%d entries, and the limit for a side is %d", rows, cols, MaxRows)
	}
	return nil
}

var errSparseIndex = errors.New("its sparse index does not fit its shape: the file is damaged, so save it again")

// FromTriplets builds a matrix from entries in any order. Repeated entries add up.
func FromTriplets(rows, cols int, row, col []int64, values []float32) (linalg.Sparse, error) {
	if len(row) != len(values) || len(col) != len(values) {
		return linalg.Sparse{}, errSparseIndex
	}
	// With an entry per line, transposing sorts by column and then by row.
	byColumn := linalg.Sparse{Rows: len(values), Cols: cols, Start: make([]int, len(values)+1), Index: make([]int32, len(values)), Value: values}
	for k := range values {
		if row[k] < 0 || row[k] >= int64(rows) || col[k] < 0 || col[k] >= int64(cols) {
			return linalg.Sparse{}, errSparseIndex
		}
		byColumn.Start[k+1], byColumn.Index[k] = k+1, int32(col[k])
	}
	byColumn = linalg.TransposeSparse(byColumn)
	byColumn.Cols = rows
	for k, entry := range byColumn.Index {
		byColumn.Index[k] = int32(row[entry])
	}
	return compact(linalg.TransposeSparse(byColumn)), nil
}

// FromCompressed builds a matrix from compressed rows, or columns if the axis says so.
func FromCompressed(rows, cols int, axis Axis, start, index []int64, values []float32) (linalg.Sparse, error) {
	lines := rows
	if axis == ByColumns {
		lines = cols
	}
	if len(start) != lines+1 || start[0] != 0 || start[lines] > int64(min(len(index), len(values))) {
		return linalg.Sparse{}, errSparseIndex
	}
	var line []int64
	for i := range lines {
		if start[i+1] < start[i] || start[i+1] > start[lines] {
			return linalg.Sparse{}, errSparseIndex
		}
		for range start[i+1] - start[i] {
			line = append(line, int64(i))
		}
	}
	if axis == ByColumns {
		return FromTriplets(rows, cols, index[:len(line)], line, values[:len(line)])
	}
	return FromTriplets(rows, cols, line, index[:len(line)], values[:len(line)])
}

// compact merges the repeated entries of sorted rows and drops stored zeros.
func compact(s linalg.Sparse) linalg.Sparse {
	kept, k := 0, 0
	for i := range s.Rows {
		for end := s.Start[i+1]; k < end; {
			column, sum := s.Index[k], float32(0)
			for ; k < end && s.Index[k] == column; k++ {
				sum += s.Value[k]
			}
			if sum != 0 {
				s.Index[kept], s.Value[kept] = column, sum
				kept++
			}
		}
		s.Start[i+1] = kept
	}
	s.Index, s.Value = s.Index[:kept], s.Value[:kept]
	return s
}
