// Package npy reads and writes NumPy's .npy and .npz files.
package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"ranklab/data/internal/format/array"
	"ranklab/data/internal/format/dtype"
	"ranklab/data/internal/format/nested"
	"ranklab/data/internal/format/pickle"
)

const (
	magic     = "\x93NUMPY"
	maxHeader = 1 << 20
)

var (
	descrField = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([<>|=]?)([A-Za-z?])(\d{0,9})[^'"]*['"]|\[)`)
	orderField = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	shapeField = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([^)]*)\)`)
	errHeader  = errors.New("it has no valid NumPy header: save it again with numpy.save")
)

// Read describes the array in a .npy file.
func Read(r io.ReaderAt, size int64, name string) (*array.Variable, error) {
	return describe(name, io.NewSectionReader(r, 0, size), size, array.Extent{File: r}, func(offset int64) (io.Reader, error) {
		return io.NewSectionReader(r, offset, size-offset), nil
	})
}

// describe reads a header from r, which holds size bytes in all. Open gives the
// same bytes again from an offset, and whole says where they lie, if anywhere.
func describe(name string, r io.Reader, size int64, whole array.Extent, open func(offset int64) (io.Reader, error)) (*array.Variable, error) {
	v := &array.Variable{Name: name}
	header, offset, err := readHeader(r)
	if err != nil {
		return nil, v.Errorf("%w", array.Cause(err))
	}
	descr, order, shape := descrField.FindStringSubmatch(header), orderField.FindStringSubmatch(header), shapeField.FindStringSubmatch(header)
	if descr == nil || order == nil || shape == nil {
		return nil, v.Errorf("%w", errHeader)
	}
	if v.Shape, err = parseShape(shape[1]); err != nil {
		return nil, v.Errorf("%w", err)
	}
	v.ColumnMajor = order[1] == "True"
	v.Open = func() (io.Reader, error) { return open(offset) }
	if descr[2] == "O" {
		return readObjects(v, size-offset), nil
	}
	v.Extent = whole
	v.Extent.Offset += offset
	width, _ := strconv.Atoi(descr[3]) // records have none
	itemSize := dtype.Set(v, descr[2], width, descr[1] == ">")
	if itemSize > 0 && int64(v.Len()) > (size-offset)/int64(itemSize) {
		return nil, v.Errorf("its header claims %s values of %d bytes where there are %d bytes: %w",
			array.ShapeText(v.Shape), itemSize, size-offset, array.ErrTruncated)
	}
	return v, nil
}

func readHeader(r io.Reader) (header string, offset int64, err error) {
	var start [12]byte
	if _, err := io.ReadFull(r, start[:10]); err != nil || string(start[:6]) != magic {
		return "", 0, errHeader
	}
	offset = 10
	if start[6] > 1 {
		offset = 12
		if _, err := io.ReadFull(r, start[10:]); err != nil {
			return "", 0, err
		}
	}
	length := binary.LittleEndian.Uint32(start[8:])
	if length > maxHeader {
		return "", 0, errHeader
	}
	text := make([]byte, length)
	_, err = io.ReadFull(r, text)
	return string(text), offset + int64(length), err
}

func parseShape(text string) ([]int, error) {
	var shape []int
	for field := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		size, err := strconv.Atoi(strings.TrimSuffix(field, "L")) // as Python 2 wrote them
		if err != nil {
			return nil, errHeader
		}
		shape = append(shape, size)
	}
	return shape, array.CheckShape(shape)
}

// readObjects reads an object array, whose items follow the header as a pickle.
func readObjects(v *array.Variable, size int64) *array.Variable {
	r, err := v.Open()
	var objects any
	if err == nil {
		objects, err = pickle.Load(r, size)
	}
	if err != nil {
		v.Type, v.Problem = "object", fmt.Sprintf("it is an object array that cannot be read (%v): save it with .astype(str) or .astype(float)", err)
		return v
	}
	return nested.Variable(v.Name, objects)
}
