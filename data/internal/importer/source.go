package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/disk"
	"ranklab/data/internal/format"
	"ranklab/data/internal/format/array"
	"ranklab/data/internal/naming"
	"ranklab/data/internal/relevance"
	"ranklab/internal/suggest"
)

// source is a mapping together with the arrays that it can name. Its files are
// opened as they are named.
type source struct {
	Mapping
	*dataset.Log
	options      dataset.Options
	featuresOnly bool             // labels are not needed, nor read
	truth        *relevance.Lists // what stands in for them, if anything
	assembled    []side           // the sides that were read

	// main holds the variables that need no file name: File's, or for a folder or
	// a lone array those of the files around.
	main    *format.File
	files   map[string]*format.File
	closers []func() // dropped if the set's pictures are read from the files later
}

func newSource(m Mapping, log *dataset.Log, o dataset.Options) *source {
	m.folder = cmp.Or(m.folder, disk.FolderOf(m.File))
	return &source{Mapping: m, Log: log, options: o, main: &format.File{Path: m.File}, files: map[string]*format.File{}}
}

func (src *source) close() {
	for _, closer := range src.closers {
		closer()
	}
}

// OpenFile lists a file's variables, and knows a table's header by the usual names.
func OpenFile(ctx context.Context, path string) (*format.File, error) {
	return format.Open(ctx, path, isUsualColumn)
}

func isUsualColumn(name string) bool {
	_, usual := naming.Column(name)
	return usual
}

// open returns a file's variables. Errors name any file but the mapping's own.
func (src *source) open(ctx context.Context, path string) (*format.File, error) {
	if f := src.files[path]; f != nil {
		return f, nil
	}
	inUse := src.columnsInUse(path)
	f, err := format.Open(ctx, path, func(column string) bool { return isUsualColumn(column) || column != "" && inUse(column) })
	if err != nil {
		return nil, src.about(path, err)
	}
	src.files[path], src.closers = f, append(src.closers, f.Close)
	src.Used(append(f.Linked, path)...)
	return f, nil
}

// about names the file that an error is about, unless the caller will: it names the mapping's own.
func (src *source) about(path string, err error) error {
	if path == src.File {
		return err
	}
	return disk.InFile(filepath.Base(path), err)
}

// columnsInUse returns a test for the columns of the table at path that the mapping names.
func (src *source) columnsInUse(path string) func(string) bool {
	used := map[string]bool{}
	for _, entry := range src.references() {
		if name, column := splitReference(*entry); disk.Within(src.folder, name) == path {
			used[strings.ToLower(column)] = true
		}
		used[strings.ToLower(*entry)] = used[strings.ToLower(*entry)] || path == src.File
	}
	for _, column := range src.Ignore {
		used[strings.ToLower(column)] = true
	}
	return func(column string) bool { return used[strings.ToLower(column)] }
}

// splitReference cuts "file:variable" after the file's ending.
func splitReference(reference string) (file, variable string) {
	for i, c := range reference {
		if c == ':' && format.Holds(reference[:i]) != format.Nothing {
			return reference[:i], reference[i+1:]
		}
	}
	return reference, ""
}

// located is a variable and the file it is in.
type located struct {
	*array.Variable
	file *format.File
}

// find resolves an entry of the mapping. An empty one gives no variable.
func (src *source) find(ctx context.Context, reference string) (located, error) {
	return src.findFrom(ctx, src.main, reference)
}

// findFrom looks for a bare name in f, and for "file:variable" in that file.
func (src *source) findFrom(ctx context.Context, f *format.File, reference string) (located, error) {
	if reference == "" {
		return located{}, nil
	}
	name, variable := splitReference(reference)
	if own, _ := array.Find(f.Variables, reference); own != nil || format.Holds(name) == format.Nothing {
		v, err := variableOf(ctx, src, f, reference)
		return located{v, f}, err
	}
	f, err := src.open(ctx, disk.Within(src.folder, name))
	switch {
	case err != nil:
		return located{}, err
	case variable == "" && len(f.Variables) == 1:
		return located{f.Variables[0], f}, nil
	case variable == "" && f.Table != nil:
		variable = "*"
	case variable == "":
		return located{}, fmt.Errorf("%s holds several variables: name one, as in %q", name, name+":"+f.Variables[0].Name)
	}
	v, err := variableOf(ctx, src, f, variable)
	return located{v, f}, src.about(f.Path, err)
}

func variableOf(ctx context.Context, src *source, f *format.File, name string) (*array.Variable, error) {
	if v, err := array.Find(f.Variables, name); v != nil || err != nil {
		return v, err
	}
	if f.Table != nil && strings.Contains(name, "*") {
		return numbersOf(ctx, src, f, name)
	}
	var names []string
	for _, v := range listing(f.Variables) {
		if names = append(names, v.Name); f.Table != nil && strings.EqualFold(v.Name, name) {
			return array.Find(f.Variables, v.Name)
		}
	}
	// The fault is the mapping's, so the error is not passed on as a wrong call.
	return nil, errors.New(suggest.Unknown("variable", name, names).Error())
}

// strings reads the list that an entry of the mapping names, or nil for an empty entry.
func (src *source) strings(ctx context.Context, reference string) ([]string, error) {
	v, err := src.find(ctx, reference)
	if err != nil || v.Variable == nil {
		return nil, err
	}
	return v.Strings(ctx)
}

// tell passes on what a format has to say.
func (src *source) tell(notes, warnings []string) {
	for _, note := range notes {
		src.Note("%s", note)
	}
	for _, warning := range warnings {
		src.Warn("%s", warning)
	}
}

// ask returns the error for data that needs a mapping, or a better one.
func (src *source) ask(format string, args ...any) error {
	return &Question{Reason: fmt.Sprintf(format, args...), Variables: listing(src.main.Variables), Guess: src.Mapping}
}
