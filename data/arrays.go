package data

import (
	"context"
	"fmt"
	"io"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/disk"
	"ranklab/data/internal/format/array"
	"ranklab/data/internal/format/npy"
	"ranklab/data/internal/importer"
	"ranklab/internal/atomicfile"
	"ranklab/internal/parallel"
)

// WriteNPZ writes the arrays as a NumPy archive that needs no pickle. The file is
// whole or absent. A value is a Matrix, a Sparse, a string, [][]uint8 rows of one
// length, or a slice of int, int32, uint8, float32, float64 or string. A Sparse is
// written out in full up to 2²⁶ entries, and above that as NAME_data, NAME_indices,
// NAME_indptr and NAME_shape, which Open joins again.
func WriteNPZ(path string, arrays map[string]any) error {
	return atomicfile.Write(path, func(w io.Writer) error { return npy.WriteArchive(w, arrays) })
}

// WriteDataset saves a set that has features as a .npz file, which scores as the
// set does. It holds X and labels, and cameras, groups, tags and names where there
// are any; numbers count from 0.
func WriteDataset(path string, d *Dataset) error {
	if d.X.Rows != d.Len() {
		return fmt.Errorf("%s has no features to write: describe it first", d.Name)
	}
	return WriteNPZ(path, importer.ArraysOf(new(mirror[dataset.Set](d))))
}

// Array is a variable of a file, read in full.
type Array struct {
	Variable
	// Matrix holds a numeric variable, with a row for each index of its first axis.
	Matrix Matrix
	// Strings holds text, and also spells out numeric vectors exactly, so that
	// labels can be compared whatever their type.
	Strings []string
	// Err says why a variable has neither.
	Err error
}

// ReadArrays reads every variable of a file in any of the forms that hold
// variables. The fields of a struct are named as in "results/distances", and
// a lone array after its file.
func ReadArrays(path string) (map[string]Array, error) {
	ctx := context.Background()
	f, err := importer.OpenFile(ctx, path)
	if err != nil {
		return nil, disk.InFile(path, err)
	}
	defer f.Close()
	variables, values := f.Variables, 0
	for _, v := range variables {
		if v.CheckMatrix() == nil {
			values += min(v.Len(), array.MaxValues)
		}
	}
	if err := array.CheckMemory(4 * int64(values)); err != nil {
		return nil, disk.InFile(path, err)
	}
	read := make([]Array, len(variables))
	err = parallel.Try(ctx, len(variables), func(i int) (err error) {
		read[i], err = readArray(ctx, variables[i])
		read[i].Err = disk.InFile(path, read[i].Err)
		return err
	})
	if err != nil {
		return nil, disk.InFile(path, err)
	}
	arrays := make(map[string]Array, len(read))
	for _, a := range read {
		arrays[a.Name] = a
	}
	return arrays, nil
}

func readArray(ctx context.Context, v *array.Variable) (a Array, err error) {
	a.Variable = Variable{v.Name, v.Type, v.Shape}
	if v.Kind != array.Numeric && v.Kind != array.Sparse {
		a.Strings, a.Err = v.Strings(ctx)
		return a, nil
	}
	if a.Matrix, err = v.Matrix(ctx, array.ByRows); err == nil && v.Kind == array.Numeric && v.IsVector() {
		a.Strings, err = v.Strings(ctx)
	}
	return a, err
}

// Variable describes a variable of a file, or a column of a table.
type Variable struct {
	Name  string // as a Mapping takes it: "X", or "parti/3/trnSet" inside cells and structs
	Type  string
	Shape []int
}

// Size spells the shape, as in "693×128".
func (v Variable) Size() string { return array.ShapeText(v.Shape) }
