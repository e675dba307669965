package format

import (
	"context"
	"path/filepath"

	"ranklab/data/internal/disk"
	"ranklab/data/internal/format/array"
	"ranklab/data/internal/format/hdf5"
	"ranklab/data/internal/format/idx"
	"ranklab/data/internal/format/jsonfile"
	"ranklab/data/internal/format/mat"
	"ranklab/data/internal/format/nested"
	"ranklab/data/internal/format/npy"
	"ranklab/data/internal/format/parquet"
	"ranklab/data/internal/format/pickle"
	"ranklab/data/internal/format/safetensors"
	"ranklab/data/internal/format/table"
	"ranklab/data/internal/format/vecs"
	"ranklab/data/internal/format/workbook"
)

// reader fills in a file's Variables, by the package of its format.
type reader = func(ctx context.Context, f *File) error

func readNPY(_ context.Context, f *File) error {
	return f.setArray(npy.Read(f.content, f.size, filepath.Base(f.Path)))
}

func readVecs(_ context.Context, f *File) error {
	return f.setArray(vecs.Read(f.content, f.size, filepath.Base(f.Path), vecs.Elements[disk.Ending(f.Path)]))
}

func readIDX(_ context.Context, f *File) error {
	return f.setArray(idx.Read(f.content, f.size, filepath.Base(f.Path)))
}

func readNPZ(_ context.Context, f *File) error {
	return f.setArrays(npy.ReadArchive(f.content, f.size))
}

func readMAT(_ context.Context, f *File) error { return f.setArrays(mat.Read(f.content, f.size)) }

func readSafetensors(_ context.Context, f *File) error {
	return f.setArrays(safetensors.Read(f.content, f.size))
}

func readText(ctx context.Context, f *File) error {
	return f.setTable(table.Read(ctx, f.content, f.size, f.isHeader))
}

func readParquet(ctx context.Context, f *File) error {
	return f.setTable(parquet.Read(ctx, f.content, f.size, f.isHeader))
}

func readWorkbook(ctx context.Context, f *File) error {
	return f.setTable(workbook.Read(ctx, f.content, f.size, f.isHeader))
}

func readJSON(ctx context.Context, f *File) error {
	root, err := jsonfile.Load(ctx, f.content, f.size)
	if err == nil {
		f.Variables, f.Table, err = nested.Read(ctx, root, filepath.Base(f.Path), f.isHeader)
	}
	return err
}

func readPickle(ctx context.Context, f *File) error {
	root, err := follow(ctx, f, "reading", 1, pickle.LoadFile)
	if err == nil {
		f.Variables, f.Table, err = nested.Read(ctx, root, filepath.Base(f.Path), f.isHeader)
	}
	return err
}

// hdf5Or reads a file that has the HDF5 signature as HDF5, and any other as given.
func hdf5Or(other reader) reader {
	return func(ctx context.Context, f *File) error {
		if !hdf5.Is(f.content, f.size) {
			return other(ctx, f)
		}
		opened, err := hdf5.Open(f.Path, f.content, f.size)
		if err != nil {
			return err
		}
		f.Variables, f.release, f.linked = opened.Variables, opened.Close, opened.Linked
		if f.Table, err = opened.Table(ctx, f.isHeader); f.Table != nil {
			// The frame's group stays, since a dataset.toml may name what is inside it.
			f.Variables = append(f.Table.Columns, f.Variables...)
		}
		return err
	}
}

func refusal(cause error) reader { return func(context.Context, *File) error { return cause } }

func (f *File) setArray(v *array.Variable, err error) error {
	return f.setArrays([]*array.Variable{v}, err)
}

func (f *File) setArrays(variables []*array.Variable, err error) error {
	f.Variables = variables
	return err
}

func (f *File) setTable(t *table.Table, err error) error {
	if err == nil {
		f.Table, f.Variables = t, t.Columns
	}
	return err
}
