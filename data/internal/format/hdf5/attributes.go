package hdf5

import (
	"cmp"
	"strings"
	"unsafe"

	"ranklab/data/internal/format/array"
	"ranklab/internal/linalg"
)

// attributes holds the marks that MATLAB, pandas and Python's sparse writers leave on an object.
type attributes struct {
	class         string
	empty, sparse bool
	sparseRows    int

	shape  []byte // of int64
	format string

	pandas string // what a group of pandas holds, such as "frame"
	time   bool
}

func (s *session) attributes(h handle) (a attributes) {
	a.class = s.textAttribute(h, "MATLAB_class")
	a.empty = s.H5Aexists(h, "MATLAB_empty") > 0
	if s.H5Iget_type(h) != objectGroup {
		kind := s.textAttribute(h, "value_type")
		a.time = strings.HasPrefix(kind, "datetime") || strings.HasPrefix(kind, "timedelta")
		return a
	}
	a.pandas = s.textAttribute(h, "pandas_type")
	if rows := s.numberAttribute(h, "MATLAB_sparse"); len(rows) == 1 {
		a.sparse, a.sparseRows = true, int(rows[0])
	}
	a.shape = linalg.Bytes(append(s.numberAttribute(h, "shape"), s.numberAttribute(h, "h5sparse_shape")...))
	a.format = cmp.Or(s.textAttribute(h, "encoding-type"), s.textAttribute(h, "h5sparse_format"), s.textAttribute(h, "format"))
	return a
}

// attribute opens a short attribute. Its length is zero if there is none.
func (s *session) attribute(h handle, name string) (attribute, kind handle, length int) {
	if s.H5Aexists(h, name) <= 0 {
		return 0, 0, 0
	}
	attribute = s.keep(s.H5Aopen(h, name, 0))
	shape, err := s.shape(s.keep(s.H5Aget_space(attribute)))
	if length = (&array.Variable{Shape: shape}).Len(); err != nil || length > array.MaxAxes {
		return 0, 0, 0
	}
	return attribute, s.keep(s.H5Aget_type(attribute)), length
}

func (s *session) textAttribute(h handle, name string) string {
	attribute, kind, length := s.attribute(h, name)
	if length != 1 || s.H5Tget_class(kind) != classString {
		return ""
	}
	texts, err := s.text(kind, 1, func(into unsafe.Pointer) int32 { return s.H5Aread(attribute, kind, into) })
	if err != nil || len(texts) != 1 {
		return ""
	}
	return texts[0]
}

func (s *session) numberAttribute(h handle, name string) []int64 {
	attribute, kind, length := s.attribute(h, name)
	if length == 0 || !s.element(kind).Valid() {
		return nil
	}
	raw, numbers := make([]byte, 8*length), make([]int64, length)
	if s.H5Aread(attribute, kind, unsafe.Pointer(&raw[0])) < 0 {
		return nil
	}
	array.Decode(numbers, raw, s.element(kind))
	return numbers
}
