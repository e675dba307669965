package format

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"ranklab/data/internal/disk"
	"ranklab/data/internal/format/array"
	"ranklab/data/internal/format/packed"
	"ranklab/data/internal/format/table"
)

// File is an open file of variables, with structs replaced by their fields.
type File struct {
	Path      string
	Variables []*array.Variable
	Table     *table.Table // if it is one

	// Linked lists the other files that its values are kept in.
	Linked []string

	handle   *os.File
	content  io.ReaderAt // of the handle, or what that unpacks to
	size     int64
	isHeader func(column string) bool
	linked   func() []string
	release  func() // frees what the format holds beside the handle, if anything
}

// Open lists a file's variables. IsHeader tells the column names that show a line
// of a table to be its header.
func Open(ctx context.Context, path string, isHeader func(column string) bool) (f *File, err error) {
	f = &File{Path: path, isHeader: isHeader}
	if f.handle, f.size, err = disk.Open(path); err != nil {
		return nil, err
	}
	if err := f.list(ctx); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func (f *File) list(ctx context.Context) (err error) {
	if f.size == 0 {
		return errors.New("it is empty")
	}
	e, _ := find(f.Path)
	if f.content = f.handle; e.gzipped && disk.Ending(f.Path) == ".gz" {
		unpacked, err := follow(ctx, f, "unpacking", 2, packed.Gunzip)
		if err != nil {
			return err
		}
		f.content, f.size = unpacked, unpacked.Size()
	}
	if err = e.read(ctx, f); err == nil {
		f.Variables, err = array.Flatten(f.Variables)
	}
	if f.linked != nil {
		f.Linked = f.linked()
	}
	if err == nil && f.Table == nil {
		f.Variables, err = array.JoinSparse(ctx, f.Variables, filepath.Base(f.Path))
	}
	if err == nil && len(f.Variables) == 0 {
		err = errors.New("it holds no variables")
	}
	return err
}

// Close ends the reading of the file's variables.
func (f *File) Close() {
	if f.release != nil {
		f.release()
	}
	f.handle.Close()
}
