package table

import (
	"context"
	"errors"
	"fmt"
	"math"

	"ranklab/data/internal/format/array"
)

// CheckSize refuses a table that is past the limits, or too large for the memory.
func CheckSize(rows, columns int) error {
	switch {
	case rows < 0 || rows > array.MaxRows:
		return fmt.Errorf("it has more than %d rows", array.MaxRows)
	case columns > maxColumns:
		return fmt.Errorf("it has more than %d columns: save it as .npz", maxColumns)
	}
	return array.CheckMemory(int64(rows) * int64(8*columns+256))
}

// FromColumns makes a table of a form that stores its columns with their types. Each
// has an entry for every row: a number or a text, or else a row of a matrix or a cell.
// If none has a name, the table has no header. Known is as for Read.
func FromColumns(ctx context.Context, columns []*array.Variable, known func(name string) bool) (*Table, error) {
	t := &Table{dialect: dialect{width: len(columns)}}
	if len(columns) > 0 {
		t.rows, _ = columns[0].Size(array.ByRows)
	}
	if t.rows == 0 {
		return nil, errors.New("it has no rows")
	}
	if err := CheckSize(t.rows, t.width); err != nil {
		return nil, err
	}
	for _, v := range columns {
		if rows, _ := v.Size(array.ByRows); rows != t.rows {
			return nil, fmt.Errorf("column %q has %d rows, and %q has %d: %w", v.Name, rows, columns[0].Name, t.rows, array.ErrTruncated)
		}
		t.header = append(t.header, v.Name)
	}
	if filled(t.header) == 0 {
		t.header = nil
	}
	if err := t.nameColumns(known); err != nil {
		return nil, err
	}
	t.blocks = [][]float32{make([]float32, t.rows*t.width)}
	for j, v := range columns {
		t.columns[j].source, t.columns[j].kept = v, true
		if err := t.addColumn(ctx, j); err != nil {
			return nil, err
		}
	}
	t.listColumns(ctx)
	return t, nil
}

func (t *Table) addColumn(ctx context.Context, j int) (err error) {
	c, values := &t.columns[j], t.blocks[0]
	switch {
	case c.holdsLists():
		c.count[text] = t.rows
	case c.source.Kind == array.Text:
		c.texts, err = c.source.Strings(ctx)
		for i, cell := range c.texts {
			value, k := parse(cell)
			values[i*t.width+j] = float32(value)
			c.tally(k, i+1, cell)
		}
	default:
		var numbers []float32
		numbers, err = array.Values[float32](ctx, c.source)
		for i, value := range numbers {
			switch values[i*t.width+j] = value; {
			case math.IsNaN(float64(value)):
				c.count[missing]++
			case c.source.Element.IsWhole():
				c.count[whole]++
			default:
				c.count[point]++
			}
		}
	}
	return err
}

// holdsLists reports whether a stored column has anything but one number or text in each row.
func (c *column) holdsLists() bool {
	v := c.source
	return v != nil && (v.Kind != array.Numeric && v.Kind != array.Text || len(v.Shape) > 1 && v.Len() != v.Shape[0])
}

func (c *column) lists() *array.Variable {
	v := c.source.Renamed(c.name)
	v.Column, v.RowsAreSamples = true, true
	return v
}
