// Package mat reads MATLAB files of level 4, and of level 5, which versions 5 to
// 7 write. Version 7.3 is HDF5.
package mat

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zlib"

	"ranklab/data/internal/format/array"
)

// The types of data element that are not plain numbers.
const (
	typeMatrix     = 14
	typeCompressed = 15
	typeUTF8       = 16
)

const (
	headerSize = 128
	tagSize    = 8
)

var errDamaged = fmt.Errorf("its structure is not MATLAB's: %w", array.ErrTruncated)

// Read describes the variables of a file.
func Read(r io.ReaderAt, size int64) ([]*array.Variable, error) {
	var header [headerSize]byte
	n, _ := r.ReadAt(header[:], 0)
	if n >= 4 && bytes.IndexByte(header[:4], 0) >= 0 {
		return readLevel4(r, size)
	}
	mark := string(header[headerSize-2:])
	if mark != "IM" && mark != "MI" {
		return nil, errors.New("it is not a MATLAB file: save it with MATLAB's or Octave's save -v7, or with scipy.io.savemat")
	}
	f := file{bigEndian: mark == "MI"}
	var variables []*array.Variable
	for offset := int64(headerSize); offset < size; {
		content, next, err := f.topElement(r, offset, size)
		var v *array.Variable
		if err == nil {
			v, err = f.describe(content, "", 0)
		}
		if err != nil {
			return nil, fmt.Errorf("the variable at byte %d: %w", offset, array.Cause(err))
		}
		if v.Name != "" { // the nameless one holds the insides of objects
			variables = append(variables, v)
		}
		if len(variables) > array.MaxVariables {
			return nil, array.ErrVariables
		}
		offset = next
	}
	return variables, nil
}

type file struct{ bigEndian bool }

func (f file) uint32(b []byte) uint32 {
	if f.bigEndian {
		return binary.BigEndian.Uint32(b)
	}
	return binary.LittleEndian.Uint32(b)
}

// region is a run of bytes that can be read again from any offset, if need be by
// inflating what comes before it.
type region struct {
	size int64
	open func(offset int64) (io.Reader, error)
}

func regionAt(r io.ReaderAt, start, size int64) region {
	return region{size, func(offset int64) (io.Reader, error) {
		return io.NewSectionReader(r, start+offset, size-offset), nil
	}}
}

func (g region) part(start, size int64) region {
	return region{size, func(offset int64) (io.Reader, error) { return g.open(start + offset) }}
}

// topElement returns the content of the matrix at offset, and where the next one starts.
func (f file) topElement(r io.ReaderAt, offset, size int64) (content region, next int64, err error) {
	var tag [tagSize]byte
	if _, err := io.ReadFull(io.NewSectionReader(r, offset, tagSize), tag[:]); err != nil {
		return region{}, 0, err
	}
	start, length := offset+tagSize, int64(f.uint32(tag[4:]))
	if err := array.CheckHeld(length, size-start); err != nil {
		return region{}, 0, err
	}
	content = regionAt(r, start, length)
	if f.uint32(tag[:]) == typeCompressed {
		inflated := region{open: func(offset int64) (io.Reader, error) {
			z, err := zlib.NewReader(bufio.NewReaderSize(io.NewSectionReader(r, start, length), int(min(length, 1<<16))))
			if err == nil {
				_, err = io.CopyN(io.Discard, z, offset)
			}
			return z, err
		}}
		z, err := inflated.open(0)
		if err == nil {
			_, err = io.ReadFull(z, tag[:])
		}
		if err != nil {
			return region{}, 0, err
		}
		content = inflated.part(tagSize, int64(f.uint32(tag[4:])))
		if err := array.CheckHeld(content.size, length*array.MaxInflation); err != nil {
			return region{}, 0, err
		}
	}
	if f.uint32(tag[:]) != typeMatrix {
		return region{}, 0, errDamaged
	}
	return content, start + length, nil
}

// scanner walks over the data elements of a region.
type scanner struct {
	file
	region
	r      io.Reader
	offset int64 // of r
	next   int64 // of the next tag
	held   int64 // bytes of cells that are kept in memory
}

func (f file) scan(g region, from int64) (*scanner, error) {
	r, err := g.open(from)
	return &scanner{f, g, r, from, from, 0}, err
}

// tag moves to the next element's data, and returns its type and place.
func (s *scanner) tag() (kind uint32, data region, err error) {
	if s.next+tagSize > s.size {
		return 0, region{}, errDamaged
	}
	if err := s.skip(s.next - s.offset); err != nil {
		return 0, region{}, err
	}
	word, err := s.read(4)
	if err != nil {
		return 0, region{}, err
	}
	kind = s.uint32(word)
	if short := int64(kind >> 16); short > 0 { // up to four bytes fit inside the tag
		s.next += tagSize
		return kind & 0xffff, s.part(s.offset, short), array.CheckHeld(short, 4)
	}
	if word, err = s.read(4); err != nil {
		return 0, region{}, err
	}
	length := int64(s.uint32(word))
	s.next = s.offset + (length+7)&^7
	return kind, s.part(s.offset, length), array.CheckHeld(length, s.size-s.offset)
}

func (s *scanner) skip(n int64) (err error) {
	s.offset += n
	if seeker, ok := s.r.(io.Seeker); ok {
		_, err = seeker.Seek(n, io.SeekCurrent)
	} else if n > 0 {
		_, err = io.CopyN(io.Discard, s.r, n)
	}
	return err
}

func (s *scanner) read(n int64) ([]byte, error) {
	if err := array.CheckMemory(n); err != nil {
		return nil, err
	}
	content := make([]byte, n)
	_, err := io.ReadFull(s.r, content)
	s.offset += n
	return content, err
}

// small returns the next element's data, which belongs to a header.
func (s *scanner) small() ([]byte, error) {
	_, data, err := s.tag()
	if err != nil {
		return nil, err
	}
	if data.size > 1<<20 {
		return nil, errDamaged
	}
	return s.read(data.size)
}

// finish reads to the end of a compressed variable, where its checksum is verified.
func (s *scanner) finish() error {
	if _, random := s.r.(io.Seeker); random {
		return nil
	}
	_, err := io.Copy(io.Discard, io.LimitReader(s.r, s.size-s.offset+1))
	return err
}
