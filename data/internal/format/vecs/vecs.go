// Package vecs reads the .fvecs, .ivecs and .bvecs files of the nearest-neighbour
// benchmarks, in which each vector follows its length.
package vecs

import (
	"encoding/binary"
	"fmt"
	"io"

	"ranklab/data/internal/format/array"
)

// Elements gives the type of number that each ending stands for.
var Elements = map[string]array.Element{".fvecs": array.Float32, ".ivecs": {Class: 'i', Size: 4}, ".bvecs": array.Uint8}

const lengthSize = 4

// Read describes the vectors in a file.
func Read(r io.ReaderAt, size int64, name string, e array.Element) (*array.Variable, error) {
	var first [lengthSize]byte
	if _, err := io.ReadFull(io.NewSectionReader(r, 0, size), first[:]); err != nil {
		return nil, array.Cause(err)
	}
	length := binary.LittleEndian.Uint32(first[:])
	m := vectors{r, length, int64(length) * int64(e.Size)}
	stride := lengthSize + m.width
	if length == 0 || size%stride != 0 {
		return nil, fmt.Errorf("its %d bytes are not a whole number of vectors of %d values: %w", size, length, array.ErrTruncated)
	}
	v := &array.Variable{Name: name, Type: e.String(), Shape: []int{int(size / stride), int(length)}, Kind: array.Numeric, Element: e, RowsAreSamples: true,
		Open: func() (io.Reader, error) { return io.NewSectionReader(m, 0, size/stride*m.width), nil }}
	return v, array.CheckShape(v.Shape)
}

// vectors is a file without the lengths.
type vectors struct {
	r      io.ReaderAt
	length uint32
	width  int64 // of a vector's values, in bytes
}

func (m vectors) ReadAt(p []byte, offset int64) (n int, err error) {
	stride := lengthSize + m.width
	row, skip := offset/m.width, offset%m.width
	buffer := make([]byte, max(1, 1<<17/stride)*stride)
	for n < len(p) {
		block := buffer[:min(int64(len(buffer)), (skip+int64(len(p)-n)+m.width-1)/m.width*stride)]
		if got, err := m.r.ReadAt(block, row*stride); got < len(block) {
			return n, err
		}
		for ; len(block) > 0; block, row, skip = block[stride:], row+1, 0 {
			if length := binary.LittleEndian.Uint32(block); length != m.length {
				return n, fmt.Errorf("vector %d has %d values, and the first has %d: all must be of one length", row+1, length, m.length)
			}
			n += copy(p[n:], block[lengthSize+skip:stride])
		}
	}
	return n, nil
}
