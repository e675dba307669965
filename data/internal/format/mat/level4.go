package mat

import (
	"context"
	"fmt"
	"io"
	"strings"

	"ranklab/data/internal/format/array"
	"ranklab/internal/linalg"
)

func readLevel4(r io.ReaderAt, size int64) ([]*array.Variable, error) {
	var variables []*array.Variable
	for offset := int64(0); offset < size; {
		v, next, err := describeLevel4(r, offset, size)
		if err != nil {
			return nil, fmt.Errorf("the variable at byte %d: %w", offset, array.Cause(err))
		}
		if variables, offset = append(variables, v), next; len(variables) > array.MaxVariables {
			return nil, array.ErrVariables
		}
	}
	return variables, nil
}

// describeLevel4 reads a header of five integers: the type, rows, columns, whether
// there is an imaginary part, and the name's length. The type's decimal digits
// are the byte order, zero, the precision, and numeric, text or sparse.
func describeLevel4(r io.ReaderAt, offset, size int64) (v *array.Variable, next int64, err error) {
	var header [20]byte
	rest := io.NewSectionReader(r, offset, size-offset)
	if _, err := io.ReadFull(rest, header[:]); err != nil {
		return nil, 0, err
	}
	f := file{bigEndian: file{}.uint32(header[:]) >= 1000}
	kind, imaginary, nameLength := f.uint32(header[:]), f.uint32(header[12:]), f.uint32(header[16:])
	precision, form := kind%1000/10, kind%10
	if f.bigEndian != (kind/1000 == 1) || precision > 5 || form > 2 || imaginary > 1 || nameLength > 1<<12 {
		return nil, 0, errDamaged
	}
	name := make([]byte, nameLength)
	if _, err := io.ReadFull(rest, name); err != nil {
		return nil, 0, err
	}
	v = &array.Variable{Name: strings.TrimRight(string(name), "\x00"), Type: "double", Kind: array.Numeric, ColumnMajor: true,
		Shape:   []int{int(f.uint32(header[4:])), int(f.uint32(header[8:]))},
		Element: array.Element{Class: "ffiiuu"[precision], Size: []int{8, 4, 4, 2, 2, 1}[precision], BigEndian: f.bigEndian}}
	if err := array.CheckShape(v.Shape); err != nil {
		return nil, 0, v.Errorf("%w", err)
	}
	start, length := offset+int64(len(header)+len(name)), int64(v.Len())*int64(v.Element.Size)*int64(1+imaginary)
	if err := array.CheckHeld(length, size-start); err != nil {
		return nil, 0, v.Errorf("%w", err)
	}
	v.Open = func() (io.Reader, error) { return io.NewSectionReader(r, start, length), nil }
	switch {
	case imaginary == 1, form == 2 && v.Shape[1] == 4:
		v.Kind, v.Type, v.Problem = array.Unreadable, "complex", array.ComplexProblem
	case form == 1:
		v.AsChars()
	case form == 2:
		err = setTriplets(v)
	}
	return v, start + length, err
}

// setTriplets makes a sparse matrix of a table of rows, columns and values, whose
// last line holds the shape.
func setTriplets(v *array.Variable) error {
	n := v.Shape[0]
	if n == 0 || v.Shape[1] != 3 {
		return errDamaged
	}
	table, err := array.Values[float64](context.Background(), v)
	if err != nil {
		return err
	}
	rows, cols := int(table[n-1]), int(table[2*n-1])
	v.Kind, v.Type, v.Shape = array.Sparse, "sparse", []int{rows, cols}
	v.Sparse = func() (linalg.Sparse, error) {
		row, col, values := make([]int64, n-1), make([]int64, n-1), make([]float32, n-1)
		for k := range values {
			row[k], col[k], values[k] = int64(table[k])-1, int64(table[n+k])-1, float32(table[2*n+k])
		}
		return array.FromTriplets(rows, cols, row, col, values)
	}
	return array.CheckSparseShape(rows, cols)
}
