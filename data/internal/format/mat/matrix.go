package mat

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"ranklab/data/internal/format/array"
	"ranklab/internal/linalg"
)

// The classes of array.
const (
	classCell   = 1
	classStruct = 2
	classChar   = 4
	classSparse = 5
	classDouble = 6
	classUint64 = 15
	classOpaque = 17
)

const (
	flagLogical = 1 << 9
	flagComplex = 1 << 11
)

var classNames = []string{classDouble: "double", "single", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"}

// element decodes the type of a data element, which may be narrower than its
// array's class: MATLAB stores whole doubles as small integers.
func (f file) element(kind uint32) (array.Element, error) {
	const classes, sizes = "-iuiuiuf-f--iu--uuu", "0112244408008800124"
	if int(kind) >= len(classes) || classes[kind] == '-' {
		return array.Element{}, errDamaged
	}
	return array.Element{Class: classes[kind], Size: int(sizes[kind] - '0'), BigEndian: f.bigEndian}, nil
}

// describe reads the header of a matrix. Only those at the top have a name of their own.
func (f file) describe(content region, name string, depth int) (*array.Variable, error) {
	v := &array.Variable{Name: name, Type: "double", Shape: []int{0, 0}, Kind: array.Numeric, Element: array.Float64, ColumnMajor: true}
	if content.size == 0 {
		return v, nil
	}
	s, err := f.scan(content, 0)
	if err != nil {
		return nil, err
	}
	flags, err := s.header(v)
	if err != nil {
		return nil, err
	}
	body := s.next
	switch class := flags & 0xff; {
	case flags&flagComplex != 0:
		v.Kind, v.Type, v.Problem = array.Unreadable, "complex", array.ComplexProblem
	case class == classCell, class == classStruct:
		f.setChildren(v, content, body, class == classStruct, depth)
	case class == classSparse && len(v.Shape) == 2:
		v.Kind, v.Type = array.Sparse, "sparse"
		v.Sparse = func() (linalg.Sparse, error) { return f.readSparse(content, body, v.Shape, flags&flagLogical != 0) }
		err = array.CheckSparseShape(v.Shape[0], v.Shape[1])
	case class == classChar:
		err = s.setChars(v)
	case class >= classDouble && class <= classUint64:
		if v.Type = classNames[class]; flags&flagLogical != 0 {
			v.Type = "logical"
		}
		var kind uint32
		if kind, content, err = s.tag(); err == nil {
			err = f.setNumbers(v, kind, content)
		}
	default:
		v.Kind, v.Type, v.Problem = array.Unreadable, "object", array.ObjectProblem
	}
	if err != nil {
		return nil, v.Errorf("%w", array.Cause(err))
	}
	return v, nil
}

// header reads an array's flags, shape and name.
func (s *scanner) header(v *array.Variable) (flags uint32, err error) {
	field, err := s.small()
	if err != nil {
		return 0, err
	}
	if len(field) < 4 {
		return 0, errDamaged
	}
	flags, v.Shape = s.uint32(field), nil
	if flags&0xff != classOpaque {
		if field, err = s.small(); err != nil {
			return 0, err
		}
		for ; len(field) >= 4; field = field[4:] {
			v.Shape = append(v.Shape, int(int32(s.uint32(field))))
		}
	}
	if field, err = s.small(); err != nil {
		return 0, err
	}
	if v.Name == "" {
		v.Name = string(field)
	}
	if flags&0xff == classSparse && len(v.Shape) == 2 {
		return flags, nil // only its entries count
	}
	if err := array.CheckShape(v.Shape); err != nil {
		return 0, v.Errorf("%w", err)
	}
	return flags, nil
}

func (f file) setNumbers(v *array.Variable, kind uint32, data region) (err error) {
	if v.Element, err = f.element(kind); err != nil {
		return err
	}
	v.Open = func() (io.Reader, error) { return data.open(0) }
	return array.CheckHeld(int64(v.Len())*int64(v.Element.Size), data.size)
}

func (s *scanner) setChars(v *array.Variable) error {
	kind, data, err := s.tag()
	if err == nil && data.size == 0 { // some writers store blank text as no bytes, whatever its shape
		v.Shape = []int{min(v.Len(), 1), 0}
	}
	if err == nil {
		err = s.setNumbers(v, kind, data)
	}
	if err != nil {
		return err
	}
	v.AsChars()
	if kind == typeUTF8 {
		f := s.file
		v.Text = func() ([]string, error) {
			s, err := f.scan(data, 0)
			if err != nil {
				return nil, err
			}
			text, err := s.read(data.size)
			return array.CharRows(bytes.Runes(text), v.Len()), err
		}
	}
	return nil
}

func (f file) readSparse(content region, body int64, shape []int, logical bool) (linalg.Sparse, error) {
	s, err := f.scan(content, body)
	var (
		rows, starts []int64
		values       []float32
	)
	if err == nil {
		rows, err = readNumbers[int64](s, 0)
	}
	if err == nil {
		starts, err = readNumbers[int64](s, 0)
	}
	if err == nil {
		single := 0
		if logical { // MATLAB tags these as doubles, but writes a byte each
			single = len(rows)
		}
		values, err = readNumbers[float32](s, single)
	}
	if err == nil {
		err = s.finish()
	}
	if err != nil {
		return linalg.Sparse{}, err
	}
	return array.FromCompressed(shape[0], shape[1], array.ByColumns, starts, rows, values)
}

// readNumbers reads the next element. If it is single bytes long, it is taken as bytes.
func readNumbers[T int64 | float32](s *scanner, single int) ([]T, error) {
	kind, data, err := s.tag()
	if err != nil {
		return nil, err
	}
	e, err := s.element(kind)
	if err != nil {
		return nil, err
	}
	if data.size <= int64(single) {
		e = array.Uint8
	}
	if err := array.CheckMemory(32 * data.size / int64(e.Size)); err != nil {
		return nil, err
	}
	raw, err := s.read(data.size)
	numbers := make([]T, len(raw)/e.Size)
	array.Decode(numbers, raw, e)
	return numbers, err
}

// setChildren makes v a cell array or a struct. An array of structs is a cell
// array of single ones.
func (f file) setChildren(v *array.Variable, content region, body int64, hasFields bool, depth int) {
	if v.Kind, v.Type = array.Cell, "cell"; hasFields {
		if v.Type = "struct"; v.Len() == 1 {
			v.Kind = array.Struct
		}
	}
	v.Children = sync.OnceValues(func() ([]*array.Variable, error) {
		if depth >= array.MaxNesting {
			return nil, v.Errorf("%w", array.ErrNesting)
		}
		s, err := f.scan(content, body)
		var children []*array.Variable
		if err == nil {
			children, err = s.children(v, hasFields, depth+1)
		}
		if err == nil {
			err = s.finish()
		}
		if err != nil {
			return nil, v.Errorf("%w", array.Cause(err))
		}
		return children, nil
	})
}

func (s *scanner) children(v *array.Variable, hasFields bool, depth int) (children []*array.Variable, err error) {
	var fields []string
	if hasFields {
		if fields, err = s.fieldNames(); err != nil {
			return nil, err
		}
	}
	if v.Len()*max(1, len(fields)) > array.MaxCells {
		return nil, array.ErrCells
	}
	for i := range v.Len() {
		name := fmt.Sprintf("%s/%d", v.Name, i+1)
		if v.Kind == array.Struct {
			return s.members(v.Name, fields, depth)
		}
		var child *array.Variable
		if hasFields {
			var members []*array.Variable
			members, err = s.members(name, fields, depth)
			child = array.OfChildren(name, array.Struct, []int{1, 1}, members)
		} else {
			child, err = s.child(name, depth)
		}
		if err != nil {
			return nil, err
		}
		children = append(children, child)
	}
	return children, nil
}

func (s *scanner) members(parent string, fields []string, depth int) (members []*array.Variable, err error) {
	members = make([]*array.Variable, len(fields))
	for i := 0; i < len(fields) && err == nil; i++ {
		members[i], err = s.child(parent+"/"+fields[i], depth)
	}
	return members, err
}

// child describes the next matrix. A small one is kept in memory, so that reading
// every cell does not inflate the variable once for each.
func (s *scanner) child(name string, depth int) (*array.Variable, error) {
	kind, content, err := s.tag()
	if err != nil {
		return nil, err
	}
	if kind != typeMatrix {
		return nil, errDamaged
	}
	if _, random := s.r.(io.Seeker); !random {
		// Of a large one only the header is kept.
		const kept = 1 << 18
		head, err := s.read(min(content.size, kept))
		if err != nil {
			return nil, err
		}
		content = withHead(content, head)
		if s.held += int64(len(head)); s.held%(1<<24) < int64(len(head)) { // once in 16 MB
			if err := array.CheckMemory(2 * s.held); err != nil {
				return nil, err
			}
		}
	}
	return s.describe(content, name, depth)
}

// withHead returns a region that serves its first bytes from memory.
func withHead(g region, head []byte) region {
	held := int64(len(head))
	if held == g.size {
		return regionAt(bytes.NewReader(head), 0, held)
	}
	return region{g.size, func(offset int64) (io.Reader, error) {
		if offset >= held {
			return g.open(offset)
		}
		return io.MultiReader(bytes.NewReader(head[offset:]), lateReader(sync.OnceValues(func() (io.Reader, error) { return g.open(held) }))), nil
	}}
}

// lateReader is opened by its first read.
type lateReader func() (io.Reader, error)

func (open lateReader) Read(p []byte) (int, error) {
	r, err := open()
	if err != nil {
		return 0, err
	}
	return r.Read(p)
}

func (s *scanner) fieldNames() ([]string, error) {
	field, err := s.small()
	if err != nil {
		return nil, err
	}
	padded, err := s.small()
	if err != nil {
		return nil, err
	}
	if len(field) != 4 {
		return nil, errDamaged
	}
	var names []string
	for name := range slices.Chunk(padded, max(1, int(s.uint32(field)))) {
		text, _, _ := strings.Cut(string(name), "\x00")
		names = append(names, text)
	}
	return names, nil
}
