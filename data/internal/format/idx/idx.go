// Package idx reads the IDX files that MNIST and its kin come in, gzipped or not.
package idx

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"regexp"

	"github.com/klauspost/compress/gzip"

	"ranklab/data/internal/format/array"
)

// Ending matches the end of an IDX file's name, as in "train-images-idx3-ubyte.gz".
var Ending = regexp.MustCompile(`(?i)(\.idx\d?|[-._]idx\d?[-._](ubyte|byte|short|int|float|double))(\.gz)?$`)

var elements = map[byte]array.Element{
	0x08: array.Uint8, 0x09: {Class: 'i', Size: 1}, 0x0b: {Class: 'i', Size: 2},
	0x0c: {Class: 'i', Size: 4}, 0x0d: array.Float32, 0x0e: array.Float64,
}

// Read describes the array in a file.
func Read(r io.ReaderAt, size int64, name string) (*array.Variable, error) {
	var magic [4]byte
	n, _ := r.ReadAt(magic[:2], 0)
	gzipped, held := string(magic[:n]) == "\x1f\x8b", size
	if gzipped {
		held *= array.MaxInflation
	}
	open := func(offset int64) (io.Reader, error) {
		if !gzipped {
			return io.NewSectionReader(r, offset, size-offset), nil
		}
		z, err := gzip.NewReader(bufio.NewReaderSize(io.NewSectionReader(r, 0, size), 1<<16))
		if err == nil {
			_, err = io.CopyN(io.Discard, z, offset)
		}
		return z, err
	}
	header, err := open(0)
	if err == nil {
		_, err = io.ReadFull(header, magic[:])
	}
	if err != nil {
		return nil, array.Cause(err)
	}
	e, known := elements[magic[2]]
	if !known || magic[0] != 0 || magic[1] != 0 || magic[3] == 0 {
		return nil, errors.New("it does not start as an IDX file does: download or save it again")
	}
	e.BigEndian = e.Size > 1
	sizes := make([]uint32, magic[3])
	if err := binary.Read(header, binary.BigEndian, sizes); err != nil {
		return nil, array.Cause(err)
	}
	start := int64(4 + 4*len(sizes))
	v := &array.Variable{Name: name, Type: e.String(), Kind: array.Numeric, Element: e, RowsAreSamples: true,
		Open: func() (io.Reader, error) { return open(start) }}
	for _, n := range sizes {
		v.Shape = append(v.Shape, int(n))
	}
	if err := array.CheckShape(v.Shape); err != nil {
		return nil, err
	}
	return v, array.CheckHeld(int64(v.Len())*int64(e.Size), held-start)
}
