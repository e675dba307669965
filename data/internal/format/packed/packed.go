// Package packed opens the zip archives and gzip streams that several formats are
// wrapped in, and refuses those that lie about their size or unpack past the limit.
package packed

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zip"

	"ranklab/data/internal/format/array"
	"ranklab/internal/memory"
)

// Limit returns how many bytes a file of that size may unpack to.
func Limit(size int64) int64 { return min(64e9, 200*size+1<<26) }

// CheckUnpacked refuses a file that unpacks past the Limit, or past the memory.
func CheckUnpacked(unpacked, size int64) error {
	if unpacked < 0 || unpacked > Limit(size) {
		return fmt.Errorf("it unpacks to more than %s, which is the limit for a file of its size: save it without compression, or as .npz", memory.Format(Limit(size)))
	}
	return array.CheckMemory(unpacked)
}

// Gunzip returns what a gzip file holds. It measures that first, so that a refusal
// takes no memory.
func Gunzip(r io.ReaderAt, size int64) (*bytes.Reader, error) {
	open := func() (io.Reader, error) { return gzip.NewReader(buffered(io.NewSectionReader(r, 0, size))) }
	z, err := open()
	var length int64
	if err == nil {
		length, err = io.Copy(io.Discard, io.LimitReader(z, Limit(size)+1))
	}
	if err == nil {
		err = CheckUnpacked(length, size)
	}
	if err == nil {
		z, err = open()
	}
	if err != nil {
		return nil, array.Cause(err)
	}
	content := make([]byte, length)
	_, err = io.ReadFull(z, content)
	return bytes.NewReader(content), array.Cause(err)
}

// Archive is a zip whose members are read in place.
type Archive struct {
	*zip.Reader
	r    io.ReaderAt
	size int64
}

// OpenArchive reads an archive's list of members. Form is its ending, for messages.
func OpenArchive(r io.ReaderAt, size int64, form string) (*Archive, error) {
	members, err := zip.NewReader(r, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is unpacked
		return nil, fmt.Errorf("it is not a whole %s archive: %w", form, array.ErrTruncated)
	}
	if len(members.File) > array.MaxVariables {
		return nil, array.ErrVariables
	}
	return &Archive{members, r, size}, nil
}

// Opener gives some content from an offset on.
type Opener = func(offset int64) (io.Reader, error)

// Member checks the sizes that a member claims, and returns how to read it.
func (a *Archive) Member(member *zip.File) (Opener, error) {
	start, err := member.DataOffset()
	if err == nil {
		err = array.CheckHeld(int64(member.CompressedSize64), a.size-start)
	}
	if err == nil {
		held := int64(member.CompressedSize64)
		if member.Method != zip.Store {
			held *= array.MaxInflation
		}
		err = array.CheckHeld(int64(member.UncompressedSize64), held)
	}
	if err == nil && member.Method != zip.Store && member.Method != zip.Deflate {
		err = errors.New("it is not compressed with deflate: save it again, as numpy.savez_compressed does")
	}
	if err != nil {
		return nil, array.Cause(err)
	}
	return func(offset int64) (io.Reader, error) {
		var content io.Reader = io.NewSectionReader(a.r, start, int64(member.CompressedSize64))
		if member.Method == zip.Deflate {
			content = flate.NewReader(buffered(content))
		}
		content = &verified{content, crc32.NewIEEE(), member.CRC32}
		_, err := io.CopyN(io.Discard, content, offset)
		return content, err
	}, nil
}

// Extent says where a member that Member has accepted lies, unless it is compressed.
func (a *Archive) Extent(member *zip.File) array.Extent {
	start, err := member.DataOffset()
	if err != nil || member.Method != zip.Store {
		return array.Extent{}
	}
	return array.Extent{File: a.r, Offset: start, CRC: member.CRC32, From: start, To: start + int64(member.CompressedSize64)}
}

func buffered(r io.Reader) io.Reader { return bufio.NewReaderSize(r, 1<<16) }

// verified checks a member's checksum at its end. The zip package would too, but
// it feeds the decompressor 4 kB at a time.
type verified struct {
	content io.Reader
	sum     hash.Hash32
	want    uint32 // zero if the writer computed none, as PyTorch can be told
}

func (v *verified) Read(p []byte) (int, error) {
	n, err := v.content.Read(p[:min(len(p), 1<<18)]) // summed while still in cache
	v.sum.Write(p[:n])
	if err == io.EOF && v.want != 0 && v.sum.Sum32() != v.want {
		return 0, zip.ErrChecksum
	}
	return n, err
}
