package array

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"ranklab/internal/linalg"
)

// JoinSparse replaces the arrays NAME_data, NAME_shape, NAME_indices and
// NAME_indptr (or NAME_row and NAME_col, and perhaps NAME_format) by the matrix
// NAME. A dot or a slash may stand for the underscore. Parts without a
// prefix, as scipy.sparse.save_npz writes them, make a matrix called lone.
func JoinSparse(ctx context.Context, variables []*Variable, lone string) ([]*Variable, error) {
	byName := map[string]*Variable{}
	for _, v := range variables {
		byName[v.Name] = v
	}
	var joined []*Variable
	used := map[*Variable]bool{}
	for _, v := range variables {
		prefix, ok := strings.CutSuffix(v.Name, "shape")
		part := func(name string) *Variable { return byName[prefix+name] }
		if !ok || v.Len() != 2 || part("data") == nil || !hasIndex(part) {
			continue
		}
		name := strings.TrimRight(prefix, "_./")
		if name == "" {
			name = lone
		}
		matrix, err := sparseVariable(ctx, name, part)
		if err != nil {
			return nil, err
		}
		joined = append(joined, matrix)
		for _, name := range []string{"data", "shape", "indices", "indptr", "row", "col", "coords", "format", "_is_array"} {
			used[part(name)] = true
		}
	}
	return append(slices.DeleteFunc(variables, func(v *Variable) bool { return used[v] }), joined...), nil
}

func hasIndex(part func(string) *Variable) bool {
	return part("indptr") != nil && part("indices") != nil || part("row") != nil && part("col") != nil || part("coords") != nil
}

func sparseVariable(ctx context.Context, name string, part func(string) *Variable) (*Variable, error) {
	shape, err := Values[int64](ctx, part("shape"))
	if err != nil {
		return nil, err
	}
	rows, cols := int(shape[0]), int(shape[1])
	v := &Variable{Name: name, Type: "sparse", Kind: Sparse, Shape: []int{rows, cols}}
	if err := CheckSparseShape(rows, cols); err != nil {
		return nil, v.Errorf("%w", err)
	}
	format := "csr"
	if part("indptr") == nil || part("indices") == nil {
		format = "coo"
	} else if part("format") != nil {
		if texts, err := part("format").Strings(ctx); err == nil && len(texts) == 1 && texts[0] != "coo" {
			format = texts[0]
		}
	} else if part("indptr").Len() != rows+1 {
		format = "csc"
	}
	if format != "csr" && format != "csc" && format != "coo" {
		v.Kind, v.Problem = Unreadable, fmt.Sprintf("it is a sparse matrix in the format %q: save its .tocsr()", format)
	}
	v.Sparse = func() (linalg.Sparse, error) { return readSparse(ctx, rows, cols, format, part) }
	return v, nil
}

func readSparse(ctx context.Context, rows, cols int, format string, part func(string) *Variable) (linalg.Sparse, error) {
	values, err := Values[float32](ctx, part("data"))
	integers := func(name string) (list []int64) {
		if err == nil {
			list, err = Values[int64](ctx, part(name))
		}
		return list
	}
	var first, second []int64
	switch {
	case format != "coo":
		first, second = integers("indptr"), integers("indices")
	case part("coords") != nil:
		both := integers("coords")
		first, second = both[:len(both)/2], both[len(both)/2:]
	default:
		first, second = integers("row"), integers("col")
	}
	if err != nil {
		return linalg.Sparse{}, err
	}
	if format == "coo" {
		return FromTriplets(rows, cols, first, second, values)
	}
	return FromCompressed(rows, cols, format == "csc", first, second, values)
}
