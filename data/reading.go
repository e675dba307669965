package data

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ranklab/data/internal/format/array"
	"ranklab/data/internal/format/table"
	"ranklab/data/internal/naming"
	"ranklab/internal/suggest"
)

// reading is the work of making one data set from a mapping.
type reading struct {
	*Dataset
	mapping Mapping
	options Options
	folder  string // what the mapping's files are relative to

	// main holds the variables that need no file name: File's, or for a folder or
	// a lone array those of the files around.
	main  *file
	files map[string]*file
	// stayOpen is set once the set's pictures are read from the files.
	stayOpen bool
	// unlabelled is set when only features are wanted.
	unlabelled bool
}

func newReading(m Mapping, folder string, o Options) *reading {
	return &reading{Dataset: new(Dataset), mapping: m, options: o, folder: folder, main: &file{path: m.File}, files: map[string]*file{}}
}

func (r *reading) close() {
	for _, f := range r.files {
		if !r.stayOpen {
			f.close()
		}
	}
}

func (r *reading) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(r.Notes, note) {
		r.Notes = append(r.Notes, note)
	}
}

// open returns a file's variables. Errors name any file but the mapping's own.
func (r *reading) open(ctx context.Context, path string) (*file, error) {
	if f := r.files[path]; f != nil {
		return f, nil
	}
	f, err := openFile(ctx, path, r.columnsInUse(path))
	if err != nil {
		return nil, r.about(path, err)
	}
	r.files[path] = f
	return f, nil
}

func (r *reading) about(path string, err error) error {
	if path == r.mapping.File {
		return err
	}
	return inFile(filepath.Base(path), err)
}

// columnsInUse tells the columns of a table that the mapping names.
func (r *reading) columnsInUse(path string) func(string) bool {
	used := map[string]bool{}
	for _, entry := range r.mapping.references() {
		if name, column := splitReference(*entry); within(r.folder, name) == path {
			used[strings.ToLower(column)] = true
		}
		used[strings.ToLower(*entry)] = used[strings.ToLower(*entry)] || path == r.mapping.File
	}
	for _, column := range r.mapping.Ignore {
		used[strings.ToLower(column)] = true
	}
	return func(column string) bool { return used[strings.ToLower(column)] }
}

// splitReference cuts "file:variable" after the file's ending.
func splitReference(reference string) (file, variable string) {
	for i, c := range reference {
		if c == ':' && holdsVariables(reference[:i]) {
			return reference[:i], reference[i+1:]
		}
	}
	return reference, ""
}

// located is a variable and the file it is in.
type located struct {
	*array.Variable
	file *file
}

// find resolves an entry of the mapping. An empty one gives no variable.
func (r *reading) find(ctx context.Context, reference string) (located, error) {
	return r.findFrom(ctx, r.main, reference)
}

func (r *reading) findFrom(ctx context.Context, f *file, reference string) (located, error) {
	if reference == "" {
		return located{}, nil
	}
	name, variable := splitReference(reference)
	if own, _ := array.Find(f.variables, reference); own != nil || !holdsVariables(name) {
		v, err := r.variableOf(f, reference)
		return located{v, f}, err
	}
	f, err := r.open(ctx, within(r.folder, name))
	switch {
	case err != nil:
		return located{}, err
	case variable == "" && len(f.variables) == 1:
		return located{f.variables[0], f}, nil
	case variable == "" && f.table != nil:
		variable = "*"
	case variable == "":
		return located{}, fmt.Errorf("%s holds several variables: name one, as in %q", name, name+":"+f.variables[0].Name)
	}
	v, err := r.variableOf(f, variable)
	return located{v, f}, r.about(f.path, err)
}

func (r *reading) variableOf(f *file, name string) (*array.Variable, error) {
	if v, err := array.Find(f.variables, name); v != nil || err != nil {
		return v, err
	}
	if f.table != nil && strings.Contains(name, "*") {
		return r.numbersOf(f, name)
	}
	var names []string
	for _, v := range listing(f.variables) {
		if names = append(names, v.Name); f.table != nil && strings.EqualFold(v.Name, name) {
			return array.Find(f.variables, v.Name)
		}
	}
	// The fault is the mapping's, so the error is not passed on as a wrong call.
	return nil, errors.New(suggest.Unknown("variable", name, names).Error())
}

// numbersOf gathers a table's numeric columns that match the pattern and have no
// other role.
func (r *reading) numbersOf(f *file, pattern string) (*array.Variable, error) {
	inUse := r.columnsInUse(f.path)
	var patterns []string // the narrower ones have first choice
	for _, entry := range r.mapping.references() {
		other := *entry
		if name, column := splitReference(other); column != "" && within(r.folder, name) == f.path {
			other = column
		}
		if pattern == "*" && other != "*" && strings.Contains(other, "*") {
			patterns = append(patterns, other)
		}
	}
	v, notes, err := f.table.Numbers(table.Selection{Pattern: pattern, Decimal: r.mapping.Decimal, Taken: func(column string) bool {
		if inUse(column) || slices.ContainsFunc(patterns, func(p string) bool { return table.Matches(p, column) }) {
			return true
		}
		_, hasRole := naming.Column(column)
		if hasRole {
			r.note("column %q is not used: its name is not a feature's, and the mapping gives it no role", column)
		}
		return hasRole
	}})
	for _, note := range notes {
		r.note("%s", note)
	}
	return v, err
}

// strings reads a list that the mapping may leave out.
func (r *reading) strings(ctx context.Context, reference string) ([]string, error) {
	v, err := r.find(ctx, reference)
	if err != nil || v.Variable == nil {
		return nil, err
	}
	return v.Strings(ctx)
}

// ask returns the error for data that needs a mapping, or a better one.
func (r *reading) ask(format string, args ...any) error {
	return &MappingError{Reason: fmt.Sprintf(format, args...), Variables: listing(r.main.variables), Guess: r.mapping}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
