package hdf5

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"unsafe"

	"ranklab/data/internal/format/array"
	"ranklab/data/internal/format/nested"
	"ranklab/data/internal/format/pickle"
	"ranklab/data/internal/format/table"
)

const (
	// pandasType starts the Type of a group that pandas wrote.
	pandasType = "pandas "
	// pickleType is the Type of the pickles in which it keeps text and other objects.
	pickleType = "pickle"
)

// Table returns the file as a table if it holds one data frame and nothing else, and
// otherwise nil. Either way, the groups of pandas are then shown as single variables,
// so that their row indices are not taken for data.
func (f *File) Table(ctx context.Context, known func(name string) bool) (t *table.Table, err error) {
	for _, v := range f.Variables {
		kind, isPandas := strings.CutPrefix(v.Type, pandasType)
		if !isPandas {
			continue
		}
		members, err := v.Children()
		if err != nil {
			return nil, err
		}
		v.Kind, v.Problem = array.Unreadable, fmt.Sprintf(`it is a table of pandas that is not read as it stands: `+
			`convert it with pandas.read_hdf(FILE, %q).to_parquet("set.parquet"), with a column named label`, v.Name)
		values := memberCalled(members, "values")
		switch {
		case kind == "frame" && len(f.Variables) == 1 && memberCalled(members, "axis0") != nil:
			columns, err := frameColumns(ctx, members)
			if err != nil {
				return nil, v.Errorf("%w; %s", err, v.Problem)
			}
			return table.FromColumns(ctx, columns, known)
		case len(f.Variables) == 1 && kind != "series":
			return nil, v.Errorf("%s", v.Problem)
		case kind == "frame" && memberCalled(members, "block1_values") == nil:
			values = memberCalled(members, "block0_values")
		}
		if values != nil {
			children := v.Children // a dataset.toml may name them
			*v = *unpickled(values).Renamed(v.Name)
			if v.RowsAreSamples = true; v.Children == nil {
				v.Children = children
			}
		}
	}
	return nil, nil
}

// frameColumns puts together a frame of the "fixed" format: axis0 has the columns'
// names, and each blockN_values the columns of one type that blockN_items names.
func frameColumns(ctx context.Context, members []*array.Variable) ([]*array.Variable, error) {
	names, err := unpickled(memberCalled(members, "axis0")).Strings(ctx)
	if err != nil {
		return nil, err
	}
	byName := map[string]*array.Variable{}
	for n := 0; ; n++ {
		items, block := memberCalled(members, fmt.Sprintf("block%d_items", n)), memberCalled(members, fmt.Sprintf("block%d_values", n))
		if items == nil || block == nil {
			break
		}
		own, err := unpickled(items).Strings(ctx)
		if err != nil {
			return nil, err
		}
		columns, err := blockColumns(ctx, block, len(own))
		if err != nil {
			return nil, err
		}
		for j, name := range own {
			byName[name] = columns[j].Renamed(name)
		}
	}
	columns := make([]*array.Variable, len(names))
	for j, name := range names {
		if columns[j] = byName[name]; columns[j] == nil || len(byName) != len(names) {
			return nil, errDamaged
		}
	}
	return columns, nil
}

// blockColumns cuts a block, which has a row for each of the frame's, into its columns.
func blockColumns(ctx context.Context, block *array.Variable, width int) ([]*array.Variable, error) {
	switch {
	case width == 1:
		return []*array.Variable{unpickled(block)}, nil
	case block.Type == pickleType:
		return objectColumns(block, width)
	case len(block.Shape) != 2 || block.Shape[1] != width:
		return nil, errDamaged
	case block.Kind != array.Numeric:
		return slices.Repeat([]*array.Variable{block}, width), nil
	case block.Element.IsWhole():
		return numberColumns[int64](ctx, block)
	case block.Element == array.Float32:
		return numberColumns[float32](ctx, block)
	}
	return numberColumns[float64](ctx, block)
}

func numberColumns[T int64 | float32 | float64](ctx context.Context, block *array.Variable) (columns []*array.Variable, err error) {
	values, err := array.Values[T](ctx, block)
	rows, width := block.Size(array.ByRows)
	for j := 0; j < width && err == nil; j++ {
		column := make([]T, rows)
		for i := range column {
			column[i] = values[i*width+j]
		}
		columns = append(columns, array.OfNumbers("", []int{rows}, column))
	}
	return columns, err
}

func objectColumns(block *array.Variable, width int) (columns []*array.Variable, err error) {
	value, err := unpickle(block)
	rows, _ := value.([]any)
	for j := 0; j < width && err == nil; j++ {
		column := make([]any, len(rows))
		for i, row := range rows {
			cells, _ := row.([]any)
			if len(cells) != width {
				return nil, errDamaged
			}
			column[i] = cells[j]
		}
		columns = append(columns, nested.Variable("", column))
	}
	return columns, err
}

func unpickle(v *array.Variable) (any, error) {
	r, err := v.Open()
	if err != nil {
		return nil, err
	}
	return pickle.Load(r, r.(*bytes.Reader).Size())
}

// unpickled returns what a pickle holds, and any other variable as it is.
func unpickled(v *array.Variable) *array.Variable {
	if v.Type != pickleType {
		return v
	}
	value, err := unpickle(v)
	if err != nil {
		return &array.Variable{Name: v.Name, Type: v.Type, Problem: err.Error()}
	}
	return nested.Variable(v.Name, value)
}

// readSequence returns the bytes of a dataset of one variable-length sequence.
func (o object) readSequence() (io.Reader, error) {
	var content []byte
	err := o.use(func(s *session, h handle) error {
		var sequence struct {
			length uint64
			start  unsafe.Pointer
		}
		kind := s.keep(s.H5Dget_type(h))
		if s.H5Tget_size(kind) != uint64(unsafe.Sizeof(sequence)) || s.H5Dread(h, kind, 0, 0, 0, unsafe.Pointer(&sequence)) < 0 {
			return errDamaged
		}
		content = bytes.Clone(unsafe.Slice((*byte)(sequence.start), sequence.length))
		s.H5free_memory(sequence.start)
		return nil
	})
	return bytes.NewReader(content), err
}
