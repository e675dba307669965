package pickle

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strconv"

	"github.com/nlpodyssey/gopickle/types"

	"ranklab/data/internal/format/array"
	"ranklab/data/internal/format/dtype"
	"ranklab/data/internal/format/nested"
)

// ndarray builds an array from its state: version, shape, dtype, order and content.
func (in *interpreter) ndarray(c *call) (any, error) {
	state := itemsOf(c.state)
	if len(state) != 5 {
		return nil, errMalformed
	}
	return in.array(state[1], state[2], state[3] == true || state[3] == 1, state[4])
}

// fromBuffer builds an array as protocol 5 has it: content, dtype, shape and order.
func (in *interpreter) fromBuffer(c *call) (any, error) {
	order := c.argument(3)
	if order != "C" && order != "F" {
		return &array.Variable{Type: "array", Problem: "its axes are stored in an order of their own: save its numpy.ascontiguousarray"}, nil
	}
	return in.array(c.argument(2), c.argument(1), order == "F", c.argument(0))
}

func (in *interpreter) scalar(c *call) (any, error) {
	return in.array(&types.Tuple{}, c.argument(0), false, c.argument(1))
}

func (in *interpreter) array(shape, kind any, columnMajor bool, content any) (value any, err error) {
	v := &array.Variable{ColumnMajor: columnMajor}
	if v.Shape, err = wholeNumbers(shape); err == nil {
		err = array.CheckShape(v.Shape)
	}
	if err != nil {
		return nil, err
	}
	described, _ := kind.(*call)
	if described == nil {
		return nil, errMalformed
	}
	code, _ := described.argument(0).(string) // such as "f4"
	if described.argument(0) == class("ml_dtypes.bfloat16") {
		code = "V2"
	}
	if code == "" {
		return described.class.unreadable(), nil
	}
	if code[0] == 'O' {
		return in.objects(v, itemsOf(content))
	}
	raw, state := bytesOf(content), itemsOf(described.state)
	width, _ := strconv.ParseUint(code[1:], 10, 24) // zero, and so unreadable, if it is no number
	v.Open = func() (io.Reader, error) { return bytes.NewReader(raw), nil }
	size := dtype.Set(v, code[:1], int(width), len(state) > 1 && state[1] == ">")
	if err := array.CheckHeld(int64(v.Len())*int64(size), int64(len(raw))); err != nil {
		return nil, err
	}
	return plain(v)
}

// plain returns an array without axes as its one number or text.
func plain(v *array.Variable) (any, error) {
	if len(v.Shape) > 0 || v.Kind == array.Unreadable {
		return v, nil
	}
	items, err := nested.Items(context.Background(), v)
	if err != nil {
		return nil, err
	}
	return items[0], nil
}

// objects builds an object array, whose items are always in row-major order.
func (in *interpreter) objects(v *array.Variable, loaded []any) (any, error) {
	if len(loaded) != v.Len() {
		return nil, errMalformed
	}
	items, err := in.list(loaded)
	switch {
	case err != nil:
		return nil, err
	case len(v.Shape) == 0:
		return items[0], nil
	case v.IsVector() || len(items) == 0:
		return items, nil
	}
	var rows []any
	for row := range slices.Chunk(items, len(items)/v.Shape[0]) {
		rows = append(rows, row)
	}
	return rows, nil
}

// sparse gives a SciPy matrix as the arrays that array.JoinSparse puts together.
func (in *interpreter) sparse(c *call) (any, error) {
	state, err := in.value(c.state)
	attributes, ok := state.(nested.Dict)
	if err != nil || !ok {
		return c.class.unreadable(), err
	}
	parts := nested.Dict{Keys: []string{"format"}, Values: []any{c.class.sparseFormat()}}
	for _, name := range []string{"shape", "data", "indices", "indptr", "row", "col", "coords"} {
		for _, stored := range []string{name, "_" + name} {
			if value := attributes.Get(stored); value != nil {
				parts.Add(name, value)
			}
		}
	}
	return parts, nil
}
