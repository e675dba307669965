// Package nested turns the lists and dictionaries of JSON and of pickles into
// variables, or into a table where they spell one.
//
// A value is nil, a bool, an int64, a float64, a string, a []any, a Dict or an
// *array.Variable. The formats see to it that values nest no deeper than the limit.
package nested

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"sync"

	"ranklab/data/internal/format/array"
	"ranklab/internal/linalg"
)

// Dict is a dictionary, in its order.
type Dict struct {
	Keys   []string
	Values []any
}

// Get returns a key's value, or nil.
func (d Dict) Get(key string) any {
	if i := slices.Index(d.Keys, key); i >= 0 {
		return d.Values[i]
	}
	return nil
}

// Add appends an entry.
func (d *Dict) Add(key string, value any) {
	d.Keys, d.Values = append(d.Keys, key), append(d.Values, value)
}

// Variable returns a value as a variable. A dictionary is a struct. A list is a vector
// if it holds numbers or texts, a matrix if it holds vectors of one length, and else
// a cell array.
func Variable(name string, value any) *array.Variable {
	switch value := value.(type) {
	case *array.Variable:
		return value.Renamed(name)
	case Dict:
		return &array.Variable{Name: name, Type: "struct", Shape: []int{1}, Kind: array.Struct,
			Children: sync.OnceValues(func() ([]*array.Variable, error) { return value.fields(name + "/") })}
	case []any:
		return ofList(name, value)
	case nil:
		return ofList(name, nil)
	}
	return ofList(name, []any{value})
}

func (d Dict) fields(prefix string) ([]*array.Variable, error) {
	if len(d.Keys) > array.MaxVariables {
		return nil, array.ErrVariables
	}
	fields, seen := make([]*array.Variable, len(d.Keys)), map[string]bool{}
	for i, key := range d.Keys {
		if seen[key] {
			return nil, fmt.Errorf("it has two entries named %q: rename one", prefix+key)
		}
		fields[i], seen[key] = Variable(prefix+key, d.Values[i]), true
	}
	return fields, nil
}

func isScalar(value any) bool {
	switch value.(type) {
	case nil, bool, int64, float64, string:
		return true
	}
	return false
}

func all(items []any, test func(any) bool) bool {
	return !slices.ContainsFunc(items, func(item any) bool { return !test(item) })
}

func is[T any](value any) bool {
	_, ok := value.(T)
	return ok
}

func ofList(name string, items []any) *array.Variable {
	if numbers := Numbers(items); numbers != nil {
		numbers.Name = name
		return numbers
	}
	if all(items, isScalar) {
		texts := make([]string, len(items))
		for i, item := range items {
			texts[i] = Spell(item)
		}
		return array.OfStrings(name, texts)
	}
	cells := make([]*array.Variable, len(items))
	for i, item := range items {
		cells[i] = Variable(name+"/"+strconv.Itoa(i+1), item)
	}
	return OfRows(name, cells)
}

// OfRows returns vectors of one length as a matrix, and anything else as cells.
func OfRows(name string, rows []*array.Variable) *array.Variable {
	misfit := func(row *array.Variable) bool {
		return row.Kind != array.Numeric || !row.IsVector() || row.Len() != rows[0].Len() || row.Len() == 0
	}
	if len(rows) == 0 || slices.ContainsFunc(rows, misfit) {
		return array.OfChildren(name, array.Cell, []int{len(rows)}, rows)
	}
	v := &array.Variable{Name: name, Kind: array.Numeric, Shape: []int{len(rows), rows[0].Len()}, Element: array.Int64}
	if err := array.CheckShape(v.Shape); err != nil {
		return &array.Variable{Name: name, Type: "list", Problem: err.Error()}
	}
	v.Open = func() (io.Reader, error) { return inTurn[int64](rows), nil }
	if slices.ContainsFunc(rows, func(row *array.Variable) bool { return !row.Element.IsWhole() }) {
		v.Element, v.Open = array.Float64, func() (io.Reader, error) { return inTurn[float64](rows), nil }
	}
	v.Type = v.Element.String()
	return v
}

// inTurn reads one row after another, each as T.
func inTurn[T int64 | float64](rows []*array.Variable) io.Reader {
	return array.Blocks(func() ([]byte, error) {
		if len(rows) == 0 {
			return nil, io.EOF
		}
		values, err := array.Values[T](context.Background(), rows[0])
		rows = rows[1:]
		return linalg.Bytes(values), err
	})
}

// Numbers returns a list of numbers as a vector, with NaN for nil, or else returns nil.
func Numbers(items []any) *array.Variable {
	if !all(items, func(item any) bool { return isScalar(item) && !is[string](item) }) {
		return nil
	}
	if all(items, func(item any) bool { return is[int64](item) || is[bool](item) }) {
		return array.OfNumbers("", []int{len(items)}, convert[int64](items, 0))
	}
	return array.OfNumbers("", []int{len(items)}, convert(items, math.NaN()))
}

func convert[T int64 | float64](items []any, none T) []T {
	values := make([]T, len(items))
	for i, item := range items {
		switch item := item.(type) {
		case int64:
			values[i] = T(item)
		case float64:
			values[i] = T(item)
		case bool:
			if item {
				values[i] = 1
			}
		default:
			values[i] = none
		}
	}
	return values
}

// Spell returns a number or a text as text, and "" for a missing one.
func Spell(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case bool, int64:
		return fmt.Sprint(value)
	case float64:
		if !math.IsNaN(value) {
			return strconv.FormatFloat(value, 'f', -1, 64)
		}
	}
	return ""
}
