package nested

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"ranklab/data/internal/format/array"
	"ranklab/data/internal/format/table"
)

// longestTuple is the most items of a list that are taken for variables, as in (X, y).
const longestTuple = 8

// Read returns what a whole file's value holds: a table, or else variables. A lone
// array takes the name given. Known tells the names that mark a table's columns.
func Read(ctx context.Context, root any, name string, known func(string) bool) ([]*array.Variable, *table.Table, error) {
	columns, err := columnsOf(ctx, root, known)
	if err != nil {
		return nil, nil, err
	}
	if columns != nil {
		t, err := table.FromColumns(ctx, columns, known)
		if err != nil {
			return nil, nil, err
		}
		return t.Columns, t, nil
	}
	if d, ok := root.(Dict); ok {
		variables, err := d.fields("")
		return variables, nil, err
	}
	v := Variable(name, root)
	if v.Kind == array.Unreadable {
		return nil, nil, errors.New(v.Problem)
	}
	if items, _ := root.([]any); v.Kind == array.Cell && len(items) <= longestTuple &&
		slices.ContainsFunc(items, func(item any) bool { return !Variable("", item).IsVector() }) {
		var d Dict
		for i, item := range items {
			d.Add(fmt.Sprint("item ", i+1), item)
		}
		return Read(ctx, d, name, known)
	}
	return []*array.Variable{v}, nil, nil
}

// columnsOf returns the columns of a value that spells a table, in any of the
// orientations that pandas writes, or else nil.
func columnsOf(ctx context.Context, root any, known func(string) bool) ([]*array.Variable, error) {
	if records, ok := root.([]any); ok && len(records) > 0 && all(records, is[Dict]) {
		return ofRecords(records)
	}
	d, ok := root.(Dict)
	if !ok || len(d.Keys) == 0 {
		return nil, nil
	}
	if d.Get("columns") != nil && d.Get("data") != nil {
		return ofHeaderAndRows(ctx, d)
	}
	isRecord := func(value any) bool {
		record, ok := value.(Dict)
		return ok && slices.ContainsFunc(record.Keys, func(key string) bool { return known(key) && isScalar(record.Get(key)) })
	}
	lists := slices.DeleteFunc(slices.Clone(d.Values), func(value any) bool {
		list, _ := value.([]any)
		return len(list) == 0 || !isRecord(list[0]) || !all(list, is[Dict])
	})
	switch {
	case slices.ContainsFunc(d.Keys, known):
		return ofColumns(d), nil
	case len(lists) == 1: // records under a key such as "data"
		return ofRecords(lists[0].([]any))
	case len(d.Keys) > 1 && all(d.Values, isRecord): // records under their rows' names
		return ofRecords(d.Values)
	}
	return nil, nil
}

// ofColumns takes lists of one length, or dictionaries with the same keys, for columns.
// Lists with a matrix among them are left as variables, which have more roles.
func ofColumns(d Dict) []*array.Variable {
	first, keyed := d.Values[0].(Dict)
	columns := make([]*array.Variable, len(d.Keys))
	for j, value := range d.Values {
		if column, ok := value.(Dict); ok != keyed || !slices.Equal(column.Keys, first.Keys) {
			return nil
		} else if keyed {
			value = column.Values
		}
		v := Variable(d.Keys[j], value)
		if columns[j] = v; len(v.Shape) == 0 || v.Shape[0] != columns[0].Shape[0] || !keyed && (len(v.Shape) > 1 || v.Kind != array.Numeric && v.Kind != array.Text) {
			return nil
		}
	}
	// Keys such as train and test hold whole sides, not one row's entry.
	if keyed && !slices.ContainsFunc(d.Values, func(value any) bool { return all(value.(Dict).Values, isScalar) }) || columns[0].Len() < 2 {
		return nil
	}
	return columns
}

func ofHeaderAndRows(ctx context.Context, d Dict) ([]*array.Variable, error) {
	header, err := Variable("columns", d.Get("columns")).Strings(ctx)
	if err != nil {
		return nil, err
	}
	rows, _ := d.Get("data").([]any)
	records := make([]any, len(rows))
	for i, row := range rows {
		cells, _ := row.([]any)
		if vector, ok := row.(*array.Variable); ok {
			if cells, err = Items(ctx, vector); err != nil {
				return nil, err
			}
		}
		if len(cells) != len(header) {
			return nil, nil
		}
		records[i] = Dict{header, cells}
	}
	return ofRecords(records)
}

// Items returns the numbers or texts of a variable as values.
func Items(ctx context.Context, v *array.Variable) ([]any, error) {
	switch {
	case v.Kind != array.Numeric:
		return boxed(v.Strings(ctx))
	case v.Element.IsWhole():
		return boxed(array.Values[int64](ctx, v))
	}
	return boxed(array.Values[float64](ctx, v))
}

func boxed[T any](values []T, err error) ([]any, error) {
	items := make([]any, len(values))
	for i, value := range values {
		items[i] = value
	}
	return items, err
}

// ofRecords makes a column of each key. A dictionary inside a record gives columns
// such as "meta.label".
func ofRecords(records []any) (columns []*array.Variable, err error) {
	var (
		names  []string
		cells  = map[string][]any{}
		filled int
		add    func(row int, prefix string, record Dict) error
	)
	add = func(row int, prefix string, record Dict) error {
		for k, key := range record.Keys {
			name := prefix + key
			if inner, ok := record.Values[k].(Dict); ok {
				if err := add(row, name+".", inner); err != nil {
					return err
				}
				continue
			}
			if filled++; cells[name] == nil {
				if names = append(names, name); len(names)*len(records) > 1<<20 && len(names)*(row+1) > 4*filled {
					return errors.New("its records have few keys in common: give every record the same keys")
				}
				if err := table.CheckSize(len(records), 3*len(names)); err != nil { // a cell is held three times
					return err
				}
				cells[name] = make([]any, len(records))
			}
			cells[name][row] = record.Values[k]
		}
		return nil
	}
	for row, record := range records {
		if err := add(row, "", record.(Dict)); err != nil {
			return nil, err
		}
	}
	for _, name := range names {
		columns = append(columns, Variable(name, cells[name]))
	}
	return columns, nil
}
