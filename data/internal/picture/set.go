package picture

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"io"
	"io/fs"
	"sync/atomic"

	"ranklab/data/internal/disk"
	"ranklab/data/internal/format/array"
	"ranklab/internal/linalg"
)

// Set is a list of pictures that are made when they are asked for. It is safe for
// concurrent use.
type Set struct {
	draw      func(i int) (*image.NRGBA, error)
	content   func(i int) ([]byte, error)
	digests   []atomic.Pointer[[32]byte]
	stretched atomic.Int64
}

// NewSet returns n pictures. Content gives bytes that decide every pixel of one.
func NewSet(n int, draw func(i int) (*image.NRGBA, error), content func(i int) ([]byte, error)) *Set {
	return &Set{draw: draw, content: content, digests: make([]atomic.Pointer[[32]byte], n)}
}

// Image returns picture i, upright and opaque.
func (s *Set) Image(i int) (*image.NRGBA, error) { return s.draw(i) }

// Digest returns the hash of picture i's content, which is read only once.
func (s *Set) Digest(i int) ([32]byte, error) {
	if known := s.digests[i].Load(); known != nil {
		return *known, nil
	}
	content, err := s.content(i)
	if err != nil {
		return [32]byte{}, err
	}
	sum := sha256.Sum256(content)
	s.digests[i].Store(&sum)
	return sum, nil
}

// Warning says what may spoil a score among the pictures that have been digested, or is "".
func (s *Set) Warning() string {
	if s.stretched.Load() == 0 {
		return ""
	}
	return fmt.Sprintf("%d of the %d pictures have 16 bits and would lose their contrast in 8, so each is stretched from its own darkest "+
		"to its own brightest value, which hides how bright one is beside another: to keep that, convert them all to 8 bits on one scale", s.stretched.Load(), len(s.digests))
}

// OnDisk returns the pictures in the files at the paths.
func OnDisk(paths ...string) *Set {
	return Files(paths, "", func(path string) (fs.File, error) {
		file, _, err := disk.Open(path)
		return file, err
	})
}

// Files returns the pictures in files that open gives. In messages, the prefix goes
// before a file's path.
func Files(paths []string, prefix string, open func(path string) (fs.File, error)) *Set {
	content := func(i int) ([]byte, error) {
		content, err := readWhole(open(paths[i]))
		return content, disk.InFile(prefix+paths[i], err)
	}
	var s *Set
	s = NewSet(len(paths), func(i int) (*image.NRGBA, error) {
		encoded, err := content(i)
		if err != nil {
			return nil, err
		}
		decoded, err := Decode(encoded)
		return decoded, disk.InFile(prefix+paths[i], err)
	}, func(i int) ([]byte, error) {
		encoded, err := content(i)
		if isStretched(encoded) { // features that were cached from the flat picture must not be found
			s.stretched.Add(1)
			encoded = append(encoded, "stretched"...)
		}
		return encoded, err
	})
	return s
}

func readWhole(file fs.File, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() < 0 || info.Size() > MaxBytes {
		return nil, fmt.Errorf("it is %d bytes long, and the limit for a picture is %d: shrink or remove it", info.Size(), MaxBytes)
	}
	content := make([]byte, info.Size())
	if _, err = io.ReadFull(file, content); err == nil {
		_, err = io.CopyN(io.Discard, file, 1) // an archive verifies its checksum at the end
		if errors.Is(err, io.EOF) {
			err = nil
		}
	}
	return content, array.Cause(err)
}

// InRows returns the pictures whose pixels are the rows of a matrix.
func InRows(x linalg.Matrix, width, height int) *Set {
	return NewSet(x.Rows,
		func(i int) (*image.NRGBA, error) { return FromPixels(x.Row(i), width, height), nil },
		func(i int) ([]byte, error) {
			return fmt.Appendf(nil, "%d %x", width, sha256.Sum256(linalg.Bytes(x.Row(i)))), nil
		})
}

// FromPixels draws values from 0 to 255: one for each pixel, or its red, green and blue.
func FromPixels(values []float32, width, height int) *image.NRGBA {
	drawn := image.NewNRGBA(image.Rect(0, 0, width, height))
	channels := len(values) / (width * height)
	for k := range width * height {
		for c := range 3 {
			drawn.Pix[4*k+c] = uint8(values[k*channels+c%channels])
		}
		drawn.Pix[4*k+3] = 255
	}
	return drawn
}
