package hdf5

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"ranklab/data/internal/format/array"
)

// The classes of type.
const (
	classInteger   = 0
	classFloat     = 1
	classString    = 3
	classCompound  = 6
	classReference = 7
	classSequence  = 9
	classEnum      = 8 // as h5py writes booleans
)

// unwritten is how much of a dataset may be left to its fill value.
const unwritten = 1 << 26

func (o object) setDataset(s *session, h handle, v *array.Variable) error {
	kind, list := s.keep(s.H5Dget_type(h)), s.keep(s.H5Dget_create_plist(h))
	shape, err := s.shape(s.keep(s.H5Dget_space(h)))
	size := int(s.H5Tget_size(kind))
	switch {
	case err != nil:
		return err
	case size < 1 || size > 1<<24:
		return errDamaged
	case s.H5Pget_external_count(list) > 0:
		name := readName(func(into *byte, size uint64) int64 { return int64(s.H5Pget_external(list, 0, size-1, into, nil, nil)) })
		return fmt.Errorf("its values are kept as raw bytes in %q (external storage), which is not read: copy them into a dataset of this file", name)
	case s.H5Pall_filters_avail(list) == 0:
		return errors.New(`it is compressed with a filter that libhdf5 lacks, such as LZF: save it with compression="gzip"`)
	}
	v.Shape = shape
	length := int64(v.Len()) * int64(size)
	if err := o.checkStored(s, h, map[source]int{}, 0); err != nil {
		return err
	}
	switch class := s.H5Tget_class(kind); {
	case class == classString:
		v.Kind, v.Type = array.Text, "text"
		n := v.Len()
		v.Text = func() ([]string, error) { return o.readText(n) }
	case class == classReference && size == 8:
		v.Kind, v.Type = array.Cell, referenceType
		v.Children = sync.OnceValues(func() ([]*array.Variable, error) { return o.dereference(v) })
	case class == classSequence && v.Len() == 1 && s.textAttribute(h, "PSEUDOATOM") == "object":
		v.Type, v.Problem = pickleType, "it holds Python objects: save them as numbers or text"
		v.Open = o.readSequence
	case class == classCompound:
		v.Type, v.Problem = "compound", "it is a table of records: save each field as a dataset of its own"
	case s.element(kind).Valid():
		v.Kind, v.Element = array.Numeric, s.element(kind)
		v.Type = v.Element.String()
		if offset := s.H5Dget_offset(h); offset > 0 && s.H5Dget_storage_size(h) == length && s.fileOf(h) == o.path {
			v.Open = func() (io.Reader, error) { return io.NewSectionReader(o.raw, offset, length), nil }
			v.Extent = array.Extent{File: o.raw, Offset: offset}
			return array.CheckHeld(length, o.size-offset)
		}
		chunk := make([]uint64, len(shape)+1)
		s.H5Pget_chunk(list, int32(len(shape)), &chunk[0])
		v.Open = func() (io.Reader, error) { return o.slabs(shape, size, int(chunk[0])) }
	default:
		v.Type, v.Problem = "other", "it holds neither plain numbers nor text: save it as float32"
	}
	return nil
}

func (s *session) shape(space handle) ([]int, error) {
	const nullSpace = 2
	if s.H5Sget_simple_extent_type(space) == nullSpace {
		return []int{0}, nil
	}
	var sizes [array.MaxAxes]uint64
	axes := s.H5Sget_simple_extent_ndims(space)
	if axes < 0 || axes > array.MaxAxes || s.H5Sget_simple_extent_dims(space, &sizes[0], nil) < 0 {
		return nil, errDamaged
	}
	shape := make([]int, axes)
	for i := range shape {
		shape[i] = int(sizes[i])
	}
	return shape, array.CheckShape(shape)
}

// element returns how a type's numbers are stored; it is not Valid for other types.
func (s *session) element(kind handle) array.Element {
	e := array.Element{Size: int(s.H5Tget_size(kind)), BigEndian: s.H5Tget_order(kind) == 1}
	switch class := s.H5Tget_class(kind); {
	case s.H5Tget_precision(kind) != uint64(8*e.Size):
	case class == classFloat && s.H5Tget_ebias(kind) == map[int]uint64{2: 15, 4: 127, 8: 1023}[e.Size]:
		e.Class = 'f'
	case class != classInteger && class != classEnum:
	case s.H5Tget_sign(kind) == 1:
		e.Class = 'i'
	default:
		e.Class = 'u'
	}
	return e
}

// slabs reads a dataset a few rows of chunks at a time, so that each chunk is
// inflated once and the whole is never held twice.
func (o object) slabs(shape []int, size, chunkRows int) (io.Reader, error) {
	count, rows, rowBytes := []uint64{1}, 1, size
	if len(shape) > 0 {
		rows = shape[0]
		for _, n := range shape[1:] {
			count, rowBytes = append(count, uint64(n)), rowBytes*n
		}
	}
	chunkRows = max(1, min(chunkRows, rows))
	step := min(rows, chunkRows*max(1, 1<<22/max(1, chunkRows*rowBytes)))
	if err := array.CheckMemory(2 * int64(step) * int64(rowBytes)); err != nil {
		return nil, err
	}
	buffer, start := make([]byte, step*rowBytes), make([]uint64, len(count))
	return array.Blocks(func() ([]byte, error) {
		if count[0] = uint64(min(step, rows-int(start[0]))); count[0] == 0 || rowBytes == 0 {
			return nil, io.EOF
		}
		err := o.use(func(s *session, h handle) error {
			var memory, selection handle // zero stands for all of it
			if step < rows {
				memory, selection = s.keep(s.H5Screate_simple(int32(len(count)), &count[0], nil)), s.keep(s.H5Dget_space(h))
				if s.H5Sselect_hyperslab(selection, 0, &start[0], nil, &count[0], nil) < 0 {
					return errDamaged
				}
			}
			return status(s.H5Dread(h, s.keep(s.H5Dget_type(h)), memory, selection, 0, unsafe.Pointer(&buffer[0])))
		})
		start[0] += count[0]
		return buffer[:int(count[0])*rowBytes], err
	}), nil
}

func status(code int32) error {
	if code < 0 {
		return errDamaged
	}
	return nil
}

func (o object) readText(n int) (texts []string, err error) {
	err = o.use(func(s *session, h handle) error {
		kind := s.keep(s.H5Dget_type(h))
		texts, err = s.text(kind, n, func(into unsafe.Pointer) int32 { return s.H5Dread(h, kind, 0, 0, 0, into) })
		return err
	})
	return texts, err
}

// text decodes the n strings, of fixed or variable length, that read stores.
func (s *session) text(kind handle, n int, read func(into unsafe.Pointer) int32) ([]string, error) {
	size := int(s.H5Tget_size(kind))
	if err := array.CheckMemory(int64(n) * int64(size+16)); err != nil || n == 0 || size == 0 {
		return nil, err
	}
	texts := make([]string, 0, n)
	if s.H5Tis_variable_str(kind) <= 0 {
		padded := make([]byte, n*size)
		err := status(read(unsafe.Pointer(&padded[0])))
		for field := range slices.Chunk(padded, size) {
			text, _, _ := strings.Cut(string(field), "\x00")
			texts = append(texts, strings.TrimRight(text, " "))
		}
		return texts, err
	}
	pointers := make([]unsafe.Pointer, n)
	if err := status(read(unsafe.Pointer(&pointers[0]))); err != nil {
		return nil, err
	}
	for _, p := range pointers {
		length := 0
		for p != nil && *(*byte)(unsafe.Add(p, length)) != 0 {
			length++
		}
		texts = append(texts, string(unsafe.Slice((*byte)(p), length)))
		s.H5free_memory(p)
	}
	return texts, nil
}

// dereference describes the objects that a dataset of references points to.
func (o object) dereference(v *array.Variable) ([]*array.Variable, error) {
	if v.Len() > array.MaxCells {
		return nil, v.Errorf("%w", array.ErrCells)
	}
	references := make([]uint64, v.Len()+1)
	err := o.use(func(s *session, h handle) error {
		return status(s.H5Dread(h, s.keep(s.H5Dget_type(h)), 0, 0, 0, unsafe.Pointer(&references[0])))
	})
	if err != nil {
		return nil, v.Errorf("%w", err)
	}
	cells := make([]*array.Variable, v.Len())
	for i := range cells {
		name := fmt.Sprintf("%s/%d", v.Name, i+1)
		if references[i] == 0 {
			cells[i] = array.OfBytes(name, array.Uint8, []int{0, 0}, nil)
			continue
		}
		cell := object{o.content, o.depth + 1, func(s *session) handle { return s.keep(s.H5Rdereference2(o.open(s), 0, 0, &references[i])) }}
		if cells[i], err = cell.describe(name); err != nil {
			return nil, err
		}
	}
	return cells, nil
}
