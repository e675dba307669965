package npy

import (
	"bufio"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zip"

	"ranklab/data/internal/format/array"
)

// ReadArchive describes the arrays of a .npz file.
func ReadArchive(r io.ReaderAt, size int64) ([]*array.Variable, error) {
	archive, err := zip.NewReader(r, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is unpacked
		return nil, fmt.Errorf("it is not a whole .npz archive: %w", array.ErrTruncated)
	}
	if len(archive.File) > array.MaxVariables {
		return nil, array.ErrVariables
	}
	var variables []*array.Variable
	for _, member := range archive.File {
		name, ok := strings.CutSuffix(member.Name, ".npy")
		if !ok || strings.HasPrefix(name, "__MACOSX/") {
			continue
		}
		v, err := describeMember(r, size, member, name)
		if err != nil {
			return nil, err
		}
		variables = append(variables, v)
	}
	return variables, nil
}

func describeMember(r io.ReaderAt, size int64, member *zip.File, name string) (*array.Variable, error) {
	start, err := member.DataOffset()
	if err == nil {
		err = array.CheckHeld(int64(member.CompressedSize64), size-start)
	}
	if err == nil {
		held := int64(member.CompressedSize64)
		if member.Method != zip.Store {
			held *= array.MaxInflation
		}
		err = array.CheckHeld(int64(member.UncompressedSize64), held)
	}
	if err == nil && member.Method != zip.Store && member.Method != zip.Deflate {
		err = errors.New("it is not compressed with deflate: save it with numpy.savez_compressed")
	}
	if err != nil {
		return nil, fmt.Errorf("variable %q: %w", name, array.Cause(err))
	}
	open := func(offset int64) (io.Reader, error) {
		var content io.Reader = io.NewSectionReader(r, start, int64(member.CompressedSize64))
		if member.Method == zip.Deflate {
			content = flate.NewReader(buffered(content))
		}
		content = &verified{content, crc32.NewIEEE(), member.CRC32}
		_, err := io.CopyN(io.Discard, content, offset)
		return content, err
	}
	head, err := open(0)
	if err != nil {
		return nil, err
	}
	return describe(name, head, int64(member.UncompressedSize64), open)
}

func buffered(r io.Reader) io.Reader { return bufio.NewReaderSize(r, 1<<16) }

// verified checks a member's checksum at its end. The zip package would too, but
// it feeds the decompressor 4 kB at a time.
type verified struct {
	content io.Reader
	sum     hash.Hash32
	want    uint32
}

func (v *verified) Read(p []byte) (int, error) {
	n, err := v.content.Read(p[:min(len(p), 1<<18)]) // summed while still in cache
	v.sum.Write(p[:n])
	if err == io.EOF && v.sum.Sum32() != v.want {
		return 0, zip.ErrChecksum
	}
	return n, err
}
