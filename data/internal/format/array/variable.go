// Package array is what the file formats have in common: named variables whose
// values are read when they are asked for, straight into their final place.
package array

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"ranklab/internal/linalg"
)

// Kind says how a variable's values are reached.
type Kind int

// The kinds of variable.
const (
	Unreadable Kind = iota // Problem says why
	Numeric                // through Open
	Text                   // through Text
	Sparse                 // through Sparse
	Cell                   // through Children, which are numbered from 1
	Struct                 // through Children, which are named
)

// Variable is a named value in a file.
type Variable struct {
	Name  string // with its parents', as in "parti/3/trnSet"
	Type  string // in the format's own words
	Shape []int  // as the program that wrote it would show it
	Kind  Kind

	Element Element
	// ColumnMajor says that the first axis varies fastest in Open's bytes.
	ColumnMajor bool
	// Open returns the elements' bytes. Readers that are also io.ReaderAt are
	// read in parallel, and those that are io.Closer are closed.
	Open func() (io.Reader, error)
	// Extent is set if those bytes lie in a file as they are.
	Extent Extent

	Text     func() ([]string, error)
	Sparse   func() (linalg.Sparse, error)
	Children func() ([]*Variable, error)
	Problem  string
	// Assumed says what the file left open and how it is read, for when it is used.
	Assumed string

	// RowsAreSamples is set by formats that leave no doubt about it.
	RowsAreSamples bool
	// Column is set for the columns of a table.
	Column bool
	// Lines has the line of each row, if the file is text.
	Lines []int
}

// Place names a row for a message, counting from 1.
func (v *Variable) Place(row int) string {
	if row < len(v.Lines) {
		return fmt.Sprint("line ", v.Lines[row])
	}
	return fmt.Sprint("row ", row+1)
}

// Len returns the number of elements.
func (v *Variable) Len() int {
	n := 1
	for _, size := range v.Shape {
		n *= size
	}
	return n
}

// IsVector reports whether at most one axis is longer than 1.
func (v *Variable) IsVector() bool {
	long := 0
	for _, size := range v.Shape {
		if size > 1 {
			long++
		}
	}
	return long <= 1
}

// Errorf returns an error that names the variable.
func (v *Variable) Errorf(format string, args ...any) error {
	noun := "variable"
	if v.Column {
		noun = "column"
	}
	return fmt.Errorf("%s %q: %w", noun, v.Name, fmt.Errorf(format, args...))
}

// notA is the error for a variable of the wrong kind.
func (v *Variable) notA(wanted string) error {
	if v.Kind == Unreadable {
		return v.Errorf("%s", v.Problem)
	}
	return v.Errorf("it is %s %s, where %s is needed", ShapeText(v.Shape), v.Type, wanted)
}

// ShapeText spells a shape, as in "3×5".
func ShapeText(shape []int) string {
	if len(shape) == 0 {
		return "1"
	}
	sizes := make([]string, len(shape))
	for i, size := range shape {
		sizes[i] = strconv.Itoa(size)
	}
	return strings.Join(sizes, "×")
}

// Listed quotes the first few names, and counts the rest.
func Listed(names []string) string {
	const shown = 6
	quoted := make([]string, min(len(names), shown))
	for i := range quoted {
		quoted[i] = fmt.Sprintf("%.80q", names[i])
	}
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(names)-shown)
	}
	return strings.Join(quoted, ", ")
}
