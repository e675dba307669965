package hdf5

import (
	"context"
	"fmt"
	"path"
	"slices"
	"sync"

	"ranklab/data/internal/format/array"
	"ranklab/internal/linalg"
)

// referenceType is the Type of references that have no MATLAB class.
const referenceType = "references"

// asMATLAB shows a dataset as MATLAB does, whose axes are HDF5's in reverse.
func asMATLAB(v *array.Variable, marks attributes) {
	v.Shape, v.ColumnMajor = slices.Clone(v.Shape), true
	slices.Reverse(v.Shape)
	if marks.empty { // the dataset holds the shape, not values
		v.Shape = []int{0, 0}
	}
	switch marks.class {
	case "":
	case "char":
		if v.Kind == array.Numeric {
			v.AsChars()
		}
	case "double", "single", "logical", "cell", "struct", "canonical empty",
		"int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64":
		if v.Type == "compound" {
			v.Type, v.Problem = "complex", array.ComplexProblem
		} else {
			v.Type = marks.class
		}
	default:
		v.Kind, v.Type, v.Problem = array.Unreadable, marks.class, array.ObjectProblem
	}
}

// setSparse joins MATLAB's compressed columns. A matrix of zeros has only jc.
func setSparse(v *array.Variable, rows int, members []*array.Variable) error {
	starts := memberCalled(members, "jc")
	if starts == nil {
		return v.Errorf("%w", errDamaged)
	}
	cols := starts.Len() - 1
	if err := array.CheckSparseShape(rows, cols); err != nil {
		return v.Errorf("%w", err)
	}
	v.Kind, v.Type, v.Shape, v.Children, v.ColumnMajor = array.Sparse, "sparse", []int{rows, cols}, nil, true
	v.Sparse = func() (linalg.Sparse, error) {
		ctx := context.Background()
		var (
			index  []int64
			values []float32
		)
		start, err := array.Values[int64](ctx, starts)
		if ir := memberCalled(members, "ir"); err == nil && ir != nil {
			index, err = array.Values[int64](ctx, ir)
		}
		if data := memberCalled(members, "data"); err == nil && data != nil {
			values, err = array.Values[float32](ctx, data)
		}
		if err != nil {
			return linalg.Sparse{}, err
		}
		return array.FromCompressed(rows, cols, array.ByColumns, start, index, values)
	}
	return nil
}

// setStruct turns an array of structs, which is stored as a list of references for
// each field, into the cell array of structs that earlier versions give.
func setStruct(v *array.Variable, fields []*array.Variable) {
	v.Type, v.Shape = "struct", []int{1, 1}
	if len(fields) == 0 || slices.ContainsFunc(fields, func(f *array.Variable) bool { return f.Type != referenceType || f.Len() != fields[0].Len() }) {
		return
	}
	v.Kind, v.Shape = array.Cell, fields[0].Shape
	v.Children = sync.OnceValues(func() ([]*array.Variable, error) {
		var structs []*array.Variable
		columns := make([][]*array.Variable, len(fields))
		for j, field := range fields {
			var err error
			if columns[j], err = field.Children(); err != nil {
				return nil, err
			}
		}
		for i := range columns[0] {
			name := fmt.Sprintf("%s/%d", v.Name, i+1)
			members := make([]*array.Variable, len(fields))
			for j, field := range fields {
				members[j] = columns[j][i].Renamed(name + "/" + path.Base(field.Name))
			}
			structs = append(structs, array.OfChildren(name, array.Struct, []int{1, 1}, members))
		}
		return structs, nil
	})
}
