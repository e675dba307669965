// Package format turns the bytes of a file into named arrays, and knows nothing of
// what they are for. Each format is a package below this one, and an entry in formats.
package format

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"ranklab/data/internal/disk"
	"ranklab/data/internal/format/array"
	"ranklab/data/internal/format/hdf5"
	"ranklab/data/internal/format/idx"
	"ranklab/data/internal/format/mat"
	"ranklab/data/internal/format/npy"
	"ranklab/data/internal/format/table"
	"ranklab/data/internal/format/vecs"
)

// Content says what the files of a format have room for.
type Content int

// The kinds of content.
const (
	Nothing  Content = iota // the format is not read
	OneArray                // which is named after its file
	Arrays                  // each with a name
	Columns                 // of a table
)

// entry declares a format. A file is known by one of the endings, or by the pattern.
type entry struct {
	endings []string
	pattern *regexp.Regexp
	holds   Content
	// read fills in the file's Variables. Their values are read when they are asked for.
	read func(ctx context.Context, f *File) error
}

var formats = []entry{
	{endings: []string{".npy"}, holds: OneArray, read: func(_ context.Context, f *File) error {
		return f.one(npy.Read(f.handle, f.size, filepath.Base(f.Path)))
	}},
	{endings: []string{".npz"}, holds: Arrays, read: func(_ context.Context, f *File) (err error) {
		f.Variables, err = npy.ReadArchive(f.handle, f.size)
		return err
	}},
	{endings: []string{".mat"}, holds: Arrays, read: hdf5Or(func(f *File) ([]*array.Variable, error) { return mat.Read(f.handle, f.size) })},
	{endings: []string{".h5", ".hdf5", ".hdf", ".he5"}, holds: Arrays, read: hdf5Or(refusal(fmt.Errorf("it has no HDF5 signature: %w", array.ErrTruncated)))},
	{endings: []string{".csv", ".tsv", ".tab", ".txt"}, holds: Columns, read: func(ctx context.Context, f *File) (err error) {
		if f.Table, err = table.Read(ctx, f.handle, f.size, f.isHeader); err == nil {
			f.Variables = f.Table.Columns
		}
		return err
	}},
	{endings: []string{".fvecs", ".ivecs", ".bvecs"}, holds: OneArray, read: func(_ context.Context, f *File) error {
		return f.one(vecs.Read(f.handle, f.size, filepath.Base(f.Path), vecs.Elements[disk.Ending(f.Path)]))
	}},
	{pattern: idx.Ending, holds: OneArray, read: func(_ context.Context, f *File) error {
		return f.one(idx.Read(f.handle, f.size, filepath.Base(f.Path)))
	}},
	{endings: []string{".xlsx", ".xls", ".ods"}, read: hdf5Or(refusal(errors.New("it is a workbook: save the sheet as CSV")))},
}

// unknown stands for any other ending, under which an HDF5 file is still known by its signature.
var unknown = entry{read: hdf5Or(refusal(errors.New("its form is not known: " +
	"ranklab reads .npz, .npy, .mat, .h5, .csv, .tsv, .fvecs and IDX files, folders and zips of pictures, and dataset.toml")))}

// hdf5Or reads a file that has the HDF5 signature as HDF5, and any other as given.
func hdf5Or(other func(*File) ([]*array.Variable, error)) func(context.Context, *File) error {
	return func(_ context.Context, f *File) (err error) {
		if !hdf5.Is(f.handle, f.size) {
			f.Variables, err = other(f)
			return err
		}
		opened, err := hdf5.Open(f.Path, f.handle, f.size)
		if err == nil {
			f.Variables, f.release = opened.Variables, opened.Close
		}
		return err
	}
}

func refusal(cause error) func(*File) ([]*array.Variable, error) {
	return func(*File) ([]*array.Variable, error) { return nil, cause }
}

// find returns a file's format, and its name without the folder and the ending.
func find(path string) (e entry, stem string) {
	name := filepath.Base(path)
	for _, e := range formats {
		if e.pattern != nil && e.pattern.MatchString(name) {
			return e, e.pattern.ReplaceAllString(name, "")
		}
		for _, ending := range e.endings {
			if at := len(name) - len(ending); at >= 0 && strings.EqualFold(name[at:], ending) {
				return e, name[:at]
			}
		}
	}
	return unknown, strings.TrimSuffix(name, filepath.Ext(name))
}

// Holds says what a file of that name has room for.
func Holds(path string) Content {
	e, _ := find(path)
	return e.holds
}

// Stem returns a file's name without its folder and its ending.
func Stem(path string) string {
	_, stem := find(path)
	return stem
}
