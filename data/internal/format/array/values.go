package array

import (
	"context"
	"errors"
	"io"
	"strconv"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zlib"
)

func isCorruption(err error) bool {
	if _, ok := errors.AsType[flate.CorruptInputError](err); ok {
		return true
	}
	for _, known := range []error{zip.ErrChecksum, zip.ErrFormat, zlib.ErrChecksum, zlib.ErrHeader, gzip.ErrChecksum, gzip.ErrHeader} {
		if errors.Is(err, known) {
			return true
		}
	}
	return false
}

// Values reads a numeric variable in the order it is stored.
func Values[T number](ctx context.Context, v *Variable) ([]T, error) {
	if v.Kind != Numeric {
		return nil, v.notA("a list of numbers")
	}
	if err := CheckMemory(8 * int64(v.Len())); err != nil {
		return nil, v.Errorf("%w", err)
	}
	values := make([]T, v.Len())
	if len(values) == 0 {
		return values, nil
	}
	return values, v.withReader(func(r io.Reader) error { return readStraight(ctx, r, v.Element, values) })
}

// Strings reads a list of texts, numbers, or cells of one text or number each.
// Whole numbers are spelled alike whatever their type.
func (v *Variable) Strings(ctx context.Context) ([]string, error) {
	if v.Kind != Unreadable && v.Len() > MaxRows {
		return nil, v.Errorf("it has %d entries, and the limit is %d", v.Len(), MaxRows)
	}
	if err := CheckMemory(48 * int64(v.Len())); err != nil {
		return nil, v.Errorf("%w", err)
	}
	switch {
	case v.Kind == Text:
		texts, err := v.Text()
		if err != nil {
			return nil, v.Errorf("%w", Cause(err))
		}
		return texts, nil
	case v.Kind == Cell:
		return v.cellStrings(ctx)
	case v.Kind != Numeric:
		return nil, v.notA("a list of names or numbers")
	case v.Element.Class == 'i':
		return spell(ctx, v, func(n int64) string { return strconv.FormatInt(n, 10) })
	case v.Element.Class == 'u':
		return spell(ctx, v, func(n uint64) string { return strconv.FormatUint(n, 10) })
	}
	return spell(ctx, v, func(x float64) string { return strconv.FormatFloat(x+0, 'f', -1, 64) })
}

func spell[T number](ctx context.Context, v *Variable, format func(T) string) ([]string, error) {
	values, err := Values[T](ctx, v)
	if err != nil {
		return nil, err
	}
	texts := make([]string, len(values))
	for i, value := range values {
		if i > 0 && value == values[i-1] {
			texts[i] = texts[i-1]
		} else {
			texts[i] = format(value)
		}
	}
	return texts, nil
}

func (v *Variable) cellStrings(ctx context.Context) ([]string, error) {
	cells, err := v.Children()
	if err != nil {
		return nil, err
	}
	texts := make([]string, len(cells))
	for i, cell := range cells {
		if cell.Len() > 1 {
			return nil, cell.notA("one name or number")
		}
		list, err := cell.Strings(ctx)
		if err != nil {
			return nil, err
		}
		if len(list) == 1 {
			texts[i] = list[0]
		}
	}
	return texts, nil
}

// Lists reads the Strings of each cell.
func (v *Variable) Lists(ctx context.Context) ([][]string, error) {
	if v.Kind != Cell {
		return nil, v.notA("a cell array")
	}
	cells, err := v.Children()
	if err != nil {
		return nil, err
	}
	lists := make([][]string, len(cells))
	for i, cell := range cells {
		if lists[i], err = cell.Strings(ctx); err != nil {
			return nil, err
		}
	}
	return lists, ctx.Err()
}
