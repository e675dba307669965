package data

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ranklab/data/internal/format/array"
	"ranklab/data/internal/format/hdf5"
	"ranklab/data/internal/format/idx"
	"ranklab/data/internal/format/mat"
	"ranklab/data/internal/format/npy"
	"ranklab/data/internal/format/table"
	"ranklab/data/internal/format/vecs"
	"ranklab/data/internal/naming"
)

var (
	tableEndings     = []string{".csv", ".tsv", ".tab", ".txt"}
	containerEndings = []string{".npz", ".mat", ".h5", ".hdf5", ".hdf", ".he5"}
)

func ending(name string) string { return strings.ToLower(filepath.Ext(name)) }

// stem returns a file's name without its folder and ending.
func stem(path string) string {
	name := filepath.Base(path)
	if idx.Ending.MatchString(name) {
		return idx.Ending.ReplaceAllString(name, "")
	}
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// holdsOneArray reports whether a file's format has room for one array only.
func holdsOneArray(name string) bool {
	_, isVecs := vecs.Elements[ending(name)]
	return isVecs || ending(name) == ".npy" || idx.Ending.MatchString(name)
}

func holdsVariables(name string) bool {
	return holdsOneArray(name) || slices.Contains(tableEndings, ending(name)) || slices.Contains(containerEndings, ending(name))
}

// CanOpen reports whether a file's name is of a form that Open takes. A file
// browser offers these, and folders.
func CanOpen(name string) bool {
	return !isLitter(filepath.Base(name)) && (holdsVariables(name) || ending(name) == ".zip" || ending(name) == ".toml")
}

// isLitter reports whether a file or folder is hidden, or an archiver's own.
func isLitter(name string) bool { return strings.HasPrefix(name, ".") || name == "__MACOSX" }

// inFile names the file that an error is about.
func inFile(path string, err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	if cause, ok := err.(*fs.PathError); ok { //nolint:errorlint // a wrapped one has been given its place
		err = cause.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

// file is an open file of variables, with structs replaced by their fields.
type file struct {
	path      string
	variables []*array.Variable
	table     *table.Table // if it is one
	closers   []func()
}

func (f *file) close() {
	for _, closer := range slices.Backward(f.closers) {
		closer()
	}
}

// openRegular refuses pipes and devices, which could keep a reader waiting for ever.
func openRegular(path string) (*os.File, int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, errors.New("it is not an ordinary file")
	}
	handle, err := os.Open(path)
	return handle, info.Size(), err
}

// openFile describes a file's variables. A lone array is named after its file.
// Columns lists names that mark a table's header, beside the usual ones.
func openFile(ctx context.Context, path string, columns func(string) bool) (*file, error) {
	handle, size, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	f := &file{path: path, closers: []func(){func() { handle.Close() }}}
	if err = f.describe(ctx, handle, size, columns); err == nil {
		f.variables, err = array.Flatten(f.variables)
	}
	if err == nil && f.table == nil {
		f.variables, err = array.JoinSparse(ctx, f.variables, filepath.Base(path))
	}
	if err == nil && len(f.variables) == 0 {
		err = errors.New("it holds no variables")
	}
	if err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func (f *file) describe(ctx context.Context, handle *os.File, size int64, columns func(string) bool) (err error) {
	name := filepath.Base(f.path)
	one := func(v *array.Variable, err error) error {
		f.variables = []*array.Variable{v}
		return err
	}
	switch element, isVecs := vecs.Elements[ending(name)]; {
	case size == 0:
		err = errors.New("it is empty")
	case isVecs:
		err = one(vecs.Read(handle, size, name, element))
	case idx.Ending.MatchString(name):
		err = one(idx.Read(handle, size, name))
	case ending(name) == ".npy":
		err = one(npy.Read(handle, size, name))
	case ending(name) == ".npz":
		f.variables, err = npy.ReadArchive(handle, size)
	case slices.Contains(tableEndings, ending(name)):
		f.table, err = table.Read(ctx, handle, size, func(column string) bool {
			_, usual := naming.Column(column)
			return usual || columns != nil && column != "" && columns(column)
		})
		if err == nil {
			f.variables = f.table.Columns
		}
	case hdf5.Is(handle, size):
		var opened *hdf5.File
		if opened, err = hdf5.Open(f.path, handle, size); err == nil {
			f.variables, f.closers = opened.Variables, append(f.closers, opened.Close)
		}
	case ending(name) == ".mat":
		f.variables, err = mat.Read(handle, size)
	case slices.Contains(containerEndings, ending(name)):
		err = fmt.Errorf("it has no HDF5 signature: %w", array.ErrTruncated)
	case slices.Contains([]string{".xlsx", ".xls", ".ods"}, ending(name)):
		err = errors.New("it is a workbook: save the sheet as CSV")
	default:
		err = errors.New("its form is not known: ranklab reads .npz, .npy, .mat, .h5, .csv, .tsv, .fvecs and IDX files, folders and zips of pictures, and dataset.toml")
	}
	return err
}

// maxShown is how many of a table's columns, and of the variables inside one cell
// array, a listing shows.
const maxShown = 40

// listing describes the variables, and the first few inside each cell array.
func listing(variables []*array.Variable) (list []Variable) {
	for i, v := range variables {
		if v.Lines != nil && (v.Type == "numbers" || len(list) > 2*maxShown) && i >= maxShown/2 && i < len(variables)-maxShown/2 {
			continue
		}
		list = appendInside(list, v, len(list)+maxShown)
	}
	return list
}

func appendInside(list []Variable, v *array.Variable, limit int) []Variable {
	list = append(list, Variable{v.Name, v.Type, v.Shape})
	if v.Children == nil {
		return list
	}
	children, _ := v.Children() // what is wrong is said if the variable is used
	if v.Kind == array.Cell && len(children) > 8 {
		children = children[:2]
	}
	for _, child := range children {
		if len(list) < limit {
			list = appendInside(list, child, limit)
		}
	}
	return list
}
