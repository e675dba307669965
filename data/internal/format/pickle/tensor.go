package pickle

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"slices"

	"ranklab/data/internal/format/array"
)

// embeddedStorage rebuilds a storage that pickle.dump, not torch.save, has written.
const embeddedStorage = "torch.storage._load_from_bytes"

// torchElements has the classes of storage, and the types that have none of their own.
var torchElements = map[class]array.Element{
	"torch.HalfStorage": {Class: 'f', Size: 2}, "torch.BFloat16Storage": array.BFloat16,
	"torch.FloatStorage": array.Float32, "torch.DoubleStorage": array.Float64,
	"torch.CharStorage": {Class: 'i', Size: 1}, "torch.ShortStorage": {Class: 'i', Size: 2},
	"torch.IntStorage": {Class: 'i', Size: 4}, "torch.LongStorage": array.Int64,
	"torch.ByteStorage": array.Uint8, "torch.BoolStorage": array.Uint8, "torch.storage.UntypedStorage": array.Uint8,
	"torch.uint16": {Class: 'u', Size: 2}, "torch.uint32": {Class: 'u', Size: 4}, "torch.uint64": {Class: 'u', Size: 8},
}

// subclassOfTensor builds a tensor from the function that rebuilds it, its class and
// that function's arguments.
func (in *interpreter) subclassOfTensor(c *call) (any, error) {
	rebuild, _ := c.argument(0).(class)
	return in.value(&call{class: rebuild, args: itemsOf(c.argument(2))})
}

func (in *interpreter) storageOf(loaded any) (*storage, error) {
	if c, ok := loaded.(*call); ok && c.class == embeddedStorage {
		if in.storages[c] == nil {
			raw := bytesOf(c.argument(0))
			inner, err := loadStream(bytes.NewReader(raw), int64(len(raw)))
			if err != nil {
				return nil, err
			}
			in.storages[c], _ = inner.(*storage)
		}
		loaded = in.storages[c]
	}
	if s, _ := loaded.(*storage); s != nil && s.open != nil {
		return s, nil
	}
	return nil, errMalformed
}

// tensor builds a view from a storage, an offset, a shape and strides, in elements.
func (in *interpreter) tensor(c *call) (any, error) {
	s, err := in.storageOf(c.argument(0))
	if err != nil {
		return nil, err
	}
	kind := s.class
	if c.class == "torch._utils._rebuild_tensor_v3" {
		kind, _ = c.argument(6).(class)
	}
	element, known := torchElements[kind]
	if !known {
		return kind.unreadable(), nil
	}
	offset, isNumber := c.argument(1).(int)
	shape, badShape := wholeNumbers(c.argument(2))
	strides, badStrides := wholeNumbers(c.argument(3))
	if !isNumber || badShape != nil || badStrides != nil || len(shape) != len(strides) {
		return nil, errMalformed
	}
	v := &array.Variable{Type: element.String(), Kind: array.Numeric, Element: element, Shape: shape}
	if err := (view{s, offset, strides}).attach(v); err != nil {
		return nil, err
	}
	return plain(v)
}

var errOutside = fmt.Errorf("a tensor claims more values than are stored for it: %w", array.ErrTruncated)

// view says where in a storage a tensor's elements are.
type view struct {
	*storage
	offset  int
	strides []int
}

// attach checks that the view stays inside its storage, and sets the variable's Open.
func (w view) attach(v *array.Variable) error {
	if err := array.CheckShape(v.Shape); err != nil {
		return err
	}
	if v.Len() == 0 {
		v.Open = func() (io.Reader, error) { return bytes.NewReader(nil), nil }
		return nil
	}
	size, span := v.Element.Size, 1
	held := int(w.bytes) / size
	for axis, n := range v.Shape {
		if n > 1 && w.strides[axis] > held/(n-1) {
			return errOutside
		}
		span += (n - 1) * w.strides[axis]
	}
	if w.offset < 0 || span > held-w.offset {
		return errOutside
	}
	// A stride of 0 repeats a value, which must not make much of a small file.
	if err := array.CheckHeld(int64(v.Len()*size), 1<<26+w.bytes*array.MaxInflation); err != nil {
		return err
	}
	start := int64(w.offset * size)
	v.Open = func() (io.Reader, error) { return w.open(start) }
	switch {
	case isDense(slices.Backward(v.Shape), w.strides):
	case isDense(slices.All(v.Shape), w.strides):
		v.ColumnMajor = true
	default:
		v.Open = func() (io.Reader, error) { return w.gather(v, span) }
	}
	return nil
}

// isDense reports whether the elements follow one another, with the axes from the
// fastest to the slowest.
func isDense(axes iter.Seq2[int, int], strides []int) bool {
	next := 1
	for axis, n := range axes {
		if n > 1 && strides[axis] != next {
			return false
		}
		next *= n
	}
	return true
}

// gather copies a view that spans that many elements into row-major order.
func (w view) gather(v *array.Variable, span int) (io.Reader, error) {
	size := v.Element.Size
	if err := array.CheckMemory(int64(span+v.Len()) * int64(size)); err != nil {
		return nil, err
	}
	r, err := w.open(int64(w.offset * size))
	if err != nil {
		return nil, err
	}
	stored, ordered := make([]byte, span*size), make([]byte, 0, v.Len()*size)
	if _, err := io.ReadFull(r, stored); err != nil {
		return nil, err
	}
	var walk func(axis, at int)
	walk = func(axis, at int) {
		if axis == len(v.Shape) {
			ordered = append(ordered, stored[at*size:][:size]...)
			return
		}
		for i := range v.Shape[axis] {
			walk(axis+1, at+i*w.strides[axis])
		}
	}
	walk(0, 0)
	return bytes.NewReader(ordered), nil
}
