package array

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"ranklab/internal/linalg"
)

// Find returns the variable of that full name, looking inside cells and structs,
// or nil if there is none. A "*" stands for every cell, as in "parti/*/trnSet",
// and gives a cell array of what it finds.
func Find(variables []*Variable, name string) (*Variable, error) {
	if i := slices.IndexFunc(variables, func(v *Variable) bool { return v.Name == name }); i >= 0 {
		return variables[i], nil
	}
	for _, v := range variables {
		rest, inside := strings.CutPrefix(name, v.Name+"/")
		if !inside || v.Children == nil {
			continue
		}
		children, err := v.Children()
		if err != nil {
			return nil, err
		}
		rest, every := strings.CutPrefix(rest, "*")
		if !every {
			return Find(children, name)
		}
		found := make([]*Variable, len(children))
		for i, child := range children {
			if found[i], err = Find(children[i:i+1], child.Name+rest); found[i] == nil {
				return nil, err
			}
		}
		return OfChildren(name, Cell, []int{len(found)}, found), nil
	}
	return nil, nil
}

// Flatten replaces each struct by its fields.
func Flatten(variables []*Variable) ([]*Variable, error) {
	var (
		flat    []*Variable
		visited int
		visit   func([]*Variable) error
	)
	visit = func(variables []*Variable) error {
		for _, v := range variables {
			if visited++; visited > MaxVariables {
				return ErrVariables
			}
			if v.Kind != Struct {
				flat = append(flat, v)
				continue
			}
			fields, err := v.Children()
			if err == nil {
				err = visit(fields)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	err := visit(variables)
	return flat, err
}

// OfChildren returns a cell array or a struct of variables that are at hand.
func OfChildren(name string, kind Kind, shape []int, children []*Variable) *Variable {
	v := &Variable{Name: name, Type: "cell", Shape: shape, Kind: kind, Children: func() ([]*Variable, error) { return children, nil }}
	if kind == Struct {
		v.Type = "struct"
	}
	return v
}

// OfStrings returns a variable for text that is already in memory.
func OfStrings(name string, texts []string) *Variable {
	return &Variable{Name: name, Type: "text", Shape: []int{len(texts)}, Kind: Text,
		Text: func() ([]string, error) { return texts, nil }}
}

// OfBytes returns a variable for row-major numbers that are already in memory.
func OfBytes(name string, e Element, shape []int, content []byte) *Variable {
	return &Variable{Name: name, Type: e.String(), Shape: shape, Kind: Numeric, Element: e,
		Open: func() (io.Reader, error) { return bytes.NewReader(content), nil }}
}

// Of returns a variable for a Matrix, a Sparse, []int, []string or a string in memory.
func Of(name string, value any) *Variable {
	switch value := value.(type) {
	case linalg.Matrix:
		return OfBytes(name, Float32, []int{value.Rows, value.Cols}, linalg.Bytes(value.Data))
	case linalg.Sparse:
		return &Variable{Name: name, Type: "sparse", Shape: []int{value.Rows, value.Cols}, Kind: Sparse, Sparse: func() (linalg.Sparse, error) {
			if err := CheckSparseShape(value.Rows, value.Cols); err != nil {
				return linalg.Sparse{}, err
			}
			return FromCompressed(value.Rows, value.Cols, ByRows, widened(value.Start), widened(value.Index), value.Value)
		}}
	case []int:
		return OfBytes(name, Element{Class: 'i', Size: 8}, []int{len(value)}, linalg.Bytes(widened(value)))
	case []string:
		return OfStrings(name, slices.Clone(value))
	}
	return OfStrings(name, []string{fmt.Sprint(value)})
}

func widened[T int | int32](numbers []T) []int64 {
	wide := make([]int64, len(numbers))
	for i, n := range numbers {
		wide[i] = int64(n)
	}
	return wide
}

// OfNumbers returns a variable for row-major numbers that are already decoded.
func OfNumbers[T int64 | float32 | float64](name string, shape []int, values []T) *Variable {
	e := Int64
	switch any(values).(type) {
	case []float32:
		e = Float32
	case []float64:
		e = Float64
	}
	return OfBytes(name, e, shape, linalg.Bytes(values))
}

// Renamed returns a copy of v, and in time of its children, under another name.
func (v *Variable) Renamed(name string) *Variable {
	c := *v
	if c.Name = name; v.Children != nil {
		c.Children = func() ([]*Variable, error) {
			children, err := v.Children()
			children = slices.Clone(children)
			for i, child := range children {
				children[i] = child.Renamed(name + strings.TrimPrefix(child.Name, v.Name))
			}
			return children, err
		}
	}
	return &c
}

// ErrRagged is the cause when cells do not stack.
var ErrRagged = errors.New("its cells are not vectors of one length, so it is not clear which holds the features")

// Stacked returns a cell array with a vector of features in each cell as a
// matrix, and any other variable as it is.
func (v *Variable) Stacked(ctx context.Context) (*Variable, error) {
	if v.Kind != Cell || v.Len() == 0 {
		return v, nil
	}
	cells, err := v.Children()
	if err != nil {
		return nil, err
	}
	for i, cell := range cells {
		if cell.Kind == Unreadable {
			return nil, cell.notA("a vector")
		}
		if cell.Kind != Numeric || !cell.IsVector() || cell.Len() != cells[0].Len() {
			if v.Column {
				return nil, v.Errorf("%s holds %s values and the first row %d: give every row a whole vector", v.Place(i), ShapeText(cell.Shape), cells[0].Len())
			}
			return nil, v.Errorf("%w", ErrRagged)
		}
	}
	m, err := NewMatrix(len(cells), cells[0].Len())
	if err != nil {
		return nil, v.Errorf("%w", err)
	}
	for i, cell := range cells {
		row, err := Values[float32](ctx, cell)
		if err != nil {
			return nil, err
		}
		copy(m.Row(i), row)
	}
	stacked := OfBytes(v.Name, Float32, []int{m.Rows, m.Cols}, linalg.Bytes(m.Data))
	stacked.RowsAreSamples = true
	return stacked, nil
}

// Blocks returns a reader of the blocks that next gives, up to the first error.
func Blocks(next func() ([]byte, error)) io.Reader { return &blocks{next: next} }

type blocks struct {
	next func() ([]byte, error)
	rest []byte
}

func (b *blocks) Read(p []byte) (n int, err error) {
	if len(b.rest) == 0 {
		if b.rest, err = b.next(); err != nil {
			return 0, err
		}
	}
	n = copy(p, b.rest)
	b.rest = b.rest[n:]
	return n, nil
}
