package parquet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"slices"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"ranklab/data/internal/format/array"
)

// column is a leaf of the schema, with the numbers of rows and values that the footer claims.
type column struct {
	*parquet.Column
	name          string
	rows, claimed int
}

func (c column) read(ctx context.Context) (*array.Variable, error) {
	var logical any
	if annotation := c.Type().LogicalType(); annotation != nil {
		logical = annotation.Value
	}
	switch logical := logical.(type) {
	case *format.DateType, *format.TimeType, *format.TimestampType:
		return c.unreadable("time"), nil
	case *format.Float16Type:
		return readNumbers(ctx, c, float32(math.NaN()), func(v parquet.Value) float32 {
			var value [1]float32
			array.Decode(value[:], v.ByteArray(), array.Element{Class: 'f', Size: 2})
			return value[0]
		})
	case *format.DecimalType:
		return readNumbers(ctx, c, math.NaN(), func(v parquet.Value) float64 { return unscaled(v) / math.Pow10(int(logical.Scale)) })
	case *format.UUIDType:
		return c.readTexts(ctx, func(v parquet.Value) string { return fmt.Sprintf("%x", v.ByteArray()) })
	case *format.IntType:
		if !logical.IsSigned && logical.BitWidth == 32 {
			return c.readWhole(ctx, func(v parquet.Value) int64 { return int64(v.Uint32()) })
		}
	}
	switch c.Type().Kind() {
	case parquet.Boolean, parquet.Int64:
		return c.readWhole(ctx, parquet.Value.Int64)
	case parquet.Int32:
		return c.readWhole(ctx, func(v parquet.Value) int64 { return int64(v.Int32()) })
	case parquet.Float:
		return readNumbers(ctx, c, float32(math.NaN()), parquet.Value.Float)
	case parquet.Double:
		return readNumbers(ctx, c, math.NaN(), parquet.Value.Double)
	case parquet.Int96:
		return c.unreadable("time"), nil
	}
	// Rows that repeat a text share it, as they do in the file's dictionary.
	distinct := map[string]string{}
	v, err := c.readTexts(ctx, func(v parquet.Value) string {
		text, seen := distinct[string(v.ByteArray())]
		if !seen {
			if distinct == nil || !utf8.Valid(v.ByteArray()) {
				distinct = nil
				return ""
			}
			text = string(v.ByteArray())
			distinct[text] = text
		}
		return text
	})
	if distinct == nil {
		return c.unreadable("bytes"), err
	}
	return v, err
}

func (c column) unreadable(kind string) *array.Variable {
	return &array.Variable{Name: c.name, Type: kind, Shape: []int{c.rows}, Problem: "it holds " + kind + " values: convert them to numbers or text"}
}

// unscaled returns the digits of a decimal, which may be stored in two's complement bytes.
func unscaled(v parquet.Value) float64 {
	switch v.Kind() {
	case parquet.Int32:
		return float64(v.Int32())
	case parquet.Int64:
		return float64(v.Int64())
	}
	raw := v.ByteArray()
	digits := new(big.Int).SetBytes(raw)
	if len(raw) > 0 && raw[0] >= 0x80 {
		digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
	}
	value, _ := digits.Float64()
	return value
}

// readWhole reads integers exactly, or as floats if it takes NaN to mark missing ones.
func (c column) readWhole(ctx context.Context, convert func(parquet.Value) int64) (*array.Variable, error) {
	const missing = math.MinInt64
	values, starts, err := readValues(ctx, c, missing, convert)
	if err != nil || !slices.Contains(values, missing) {
		return numbers(c, values, starts), err
	}
	return readNumbers(ctx, c, math.NaN(), func(v parquet.Value) float64 { return float64(convert(v)) })
}

func readNumbers[T float32 | float64](ctx context.Context, c column, missing T, convert func(parquet.Value) T) (*array.Variable, error) {
	values, starts, err := readValues(ctx, c, missing, convert)
	return numbers(c, values, starts), err
}

func numbers[T int64 | float32 | float64](c column, values []T, starts []int) *array.Variable {
	if starts == nil {
		return array.OfNumbers(c.name, []int{len(values)}, values)
	}
	width, even := starts[1], starts[1] > 0
	for row, start := range starts {
		even = even && start == row*width
	}
	if even {
		return array.OfNumbers(c.name, []int{c.rows, width}, values)
	}
	return cells(c, starts, func(name string, from, to int) *array.Variable {
		return array.OfNumbers(name, []int{to - from}, values[from:to])
	})
}

func (c column) readTexts(ctx context.Context, convert func(parquet.Value) string) (*array.Variable, error) {
	texts, starts, err := readValues(ctx, c, "", convert)
	if starts == nil {
		return array.OfStrings(c.name, texts), err
	}
	return cells(c, starts, func(name string, from, to int) *array.Variable { return array.OfStrings(name, texts[from:to]) }), err
}

func cells(c column, starts []int, cell func(name string, from, to int) *array.Variable) *array.Variable {
	rows := make([]*array.Variable, c.rows)
	for i := range rows {
		rows[i] = cell(fmt.Sprintf("%s/%d", c.name, i+1), starts[i], starts[i+1])
	}
	return array.OfChildren(c.name, array.Cell, []int{c.rows}, rows)
}

// readValues returns a column's values. For lists, starts has where each row's begin,
// and the end of the last.
func readValues[T any](ctx context.Context, c column, missing T, convert func(parquet.Value) T) (values []T, starts []int, err error) {
	lists, rows := c.MaxRepetitionLevel() > 0, 0
	// A null below this level marks an empty or missing list, not a missing item.
	itemLevel := c.MaxDefinitionLevel()
	if c.Optional() {
		itemLevel--
	}
	values = make([]T, 0, c.claimed)
	err = c.eachValue(ctx, func(v parquet.Value) {
		if v.RepetitionLevel() == 0 {
			if rows++; lists {
				starts = append(starts, len(values))
			}
		}
		if !v.IsNull() {
			values = append(values, convert(v))
		} else if !lists || v.DefinitionLevel() >= itemLevel {
			values = append(values, missing)
		}
	})
	if err == nil && rows != c.rows {
		err = fmt.Errorf("it has %d rows where the footer claims %d", rows, c.rows)
	}
	if err != nil {
		return nil, nil, damaged(err)
	}
	if starts != nil {
		starts = append(starts, len(values))
	}
	return values, starts, nil
}

func (c column) eachValue(ctx context.Context, do func(parquet.Value)) error {
	pages, buffer, left := c.Pages(), make([]parquet.Value, 1024), int64(c.claimed)
	defer pages.Close()
	for ctx.Err() == nil {
		page, err := pages.ReadPage()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if left -= page.NumValues(); left < 0 {
			return errors.New("it has more values than the footer claims")
		}
		for reader, n := page.Values(), 1; err == nil && n > 0; {
			n, err = reader.ReadValues(buffer)
			for _, v := range buffer[:n] {
				do(v)
			}
		}
		if parquet.Release(page); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
	}
	return ctx.Err()
}
