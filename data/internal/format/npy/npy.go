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
	return describe(name, io.NewSectionReader(r, 0, size), size, func(offset int64) (io.Reader, error) {
		return io.NewSectionReader(r, offset, size-offset), nil
	})
}

// describe reads a header from r, which holds size bytes in all. Open gives the
// same bytes again from an offset.
func describe(name string, r io.Reader, size int64, open func(offset int64) (io.Reader, error)) (*array.Variable, error) {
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
	width, _ := strconv.Atoi(descr[3]) // object arrays have none
	itemSize := setType(v, descr[2], width, descr[1] == ">")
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

// setType fills in what the dtype decides, and returns the size of an item.
func setType(v *array.Variable, class string, width int, bigEndian bool) int {
	switch class {
	case "b", "?":
		v.Kind, v.Type, v.Element = array.Numeric, "bool", array.Uint8
		return 1
	case "f", "i", "u":
		v.Element = array.Element{Class: class[0], Size: width, BigEndian: bigEndian}
		v.Type = v.Element.String()
		if v.Element.Valid() {
			v.Kind = array.Numeric
			return width
		}
		v.Problem = "the layout of " + v.Type + " depends on the machine: save it with .astype('float64')"
	case "U", "S":
		unit := array.Uint8
		if class == "U" {
			unit = array.Element{Class: 'u', Size: 4, BigEndian: bigEndian}
		}
		v.Kind, v.Type = array.Text, "text"
		v.Text = func() ([]string, error) { return readText(v, unit, width) }
		return width * unit.Size
	case "O":
		v.Type, v.Problem = "object", "it is an object array, which only Python's pickle can read: save it with .astype(str) or .astype(float), and a sparse matrix with scipy.sparse.save_npz"
	case "c":
		v.Type, v.Problem = "complex", array.ComplexProblem
	case "":
		v.Type, v.Problem = "record", "it is a record array: save each field as an array of its own"
	default:
		v.Type, v.Problem = "other", fmt.Sprintf("its dtype %q is neither numbers nor text", class)
	}
	return 0
}

// readText reads strings of width units each, padded with zeros, in row-major order.
func readText(v *array.Variable, unit array.Element, width int) ([]string, error) {
	texts := make([]string, v.Len())
	if len(texts) == 0 {
		return texts, nil
	}
	if err := array.CheckMemory(int64(len(texts)+8) * int64(width)); err != nil {
		return nil, err
	}
	r, err := v.Open()
	if err != nil {
		return nil, err
	}
	r = buffered(r)
	raw, runes := make([]byte, width*unit.Size), make([]rune, width)
	rows, cols := v.Size(array.ByRows)
	for k := range texts {
		if _, err := io.ReadFull(r, raw); err != nil {
			return nil, err
		}
		i := k
		if v.ColumnMajor {
			i = k%rows*cols + k/rows
		}
		if unit.Size == 1 {
			texts[i] = strings.TrimRight(string(raw), "\x00")
			continue
		}
		array.Decode(runes, raw, unit)
		texts[i] = strings.TrimRight(string(runes), "\x00")
	}
	_, err = io.Copy(io.Discard, io.LimitReader(r, 1<<16)) // reaches the checksum
	return texts, err
}
