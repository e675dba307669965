package npy

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zip"

	"ranklab/data/internal/array"
	"ranklab/internal/linalg"
)

// ReadArchive describes the arrays of a .npz file. The parts of a SciPy sparse
// matrix become one variable, which is given the name lone if it is the whole file.
func ReadArchive(ctx context.Context, r io.ReaderAt, size int64, lone string) ([]*array.Variable, error) {
	archive, err := zip.NewReader(r, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is unpacked
		return nil, fmt.Errorf("it is not a whole .npz archive: %w", array.ErrTruncated)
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
	return JoinSparse(ctx, variables, lone)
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

// JoinSparse replaces the arrays NAME_data, NAME_shape, NAME_indices and
// NAME_indptr (or NAME_row and NAME_col, and perhaps NAME_format) by the matrix
// NAME. A dot or a slash may stand for the underscore.
func JoinSparse(ctx context.Context, variables []*array.Variable, lone string) ([]*array.Variable, error) {
	byName := map[string]*array.Variable{}
	for _, v := range variables {
		byName[v.Name] = v
	}
	var joined []*array.Variable
	used := map[*array.Variable]bool{}
	for _, v := range variables {
		prefix, ok := strings.CutSuffix(v.Name, "shape")
		part := func(name string) *array.Variable { return byName[prefix+name] }
		if !ok || v.Len() != 2 || part("data") == nil || !hasIndex(part) {
			continue
		}
		name := strings.TrimRight(prefix, "_./")
		if name == "" {
			name = lone
		}
		matrix, err := sparseVariable(ctx, name, part)
		if err != nil {
			return nil, err
		}
		joined = append(joined, matrix)
		for _, name := range []string{"data", "shape", "indices", "indptr", "row", "col", "coords", "format", "_is_array"} {
			used[part(name)] = true
		}
	}
	return append(slices.DeleteFunc(variables, func(v *array.Variable) bool { return used[v] }), joined...), nil
}

func hasIndex(part func(string) *array.Variable) bool {
	return part("indptr") != nil && part("indices") != nil || part("row") != nil && part("col") != nil || part("coords") != nil
}

func sparseVariable(ctx context.Context, name string, part func(string) *array.Variable) (*array.Variable, error) {
	shape, err := array.Values[int64](ctx, part("shape"))
	if err != nil {
		return nil, err
	}
	rows, cols := int(shape[0]), int(shape[1])
	v := &array.Variable{Name: name, Type: "sparse", Kind: array.Sparse, Shape: []int{rows, cols}}
	if err := array.CheckSparseShape(rows, cols); err != nil {
		return nil, v.Errorf("%w", err)
	}
	format := "csr"
	if part("indptr") == nil || part("indices") == nil {
		format = "coo"
	} else if part("format") != nil {
		if texts, err := part("format").Strings(ctx); err == nil && len(texts) == 1 && texts[0] != "coo" {
			format = texts[0]
		}
	} else if part("indptr").Len() != rows+1 {
		format = "csc"
	}
	if format != "csr" && format != "csc" && format != "coo" {
		v.Kind, v.Problem = array.Unreadable, fmt.Sprintf("it is a sparse matrix in the format %q: save its .tocsr()", format)
	}
	v.Sparse = func() (linalg.Sparse, error) { return readSparse(ctx, rows, cols, format, part) }
	return v, nil
}

func readSparse(ctx context.Context, rows, cols int, format string, part func(string) *array.Variable) (linalg.Sparse, error) {
	values, err := array.Values[float32](ctx, part("data"))
	integers := func(name string) (list []int64) {
		if err == nil {
			list, err = array.Values[int64](ctx, part(name))
		}
		return list
	}
	var first, second []int64
	switch {
	case format != "coo":
		first, second = integers("indptr"), integers("indices")
	case part("coords") != nil:
		both := integers("coords")
		first, second = both[:len(both)/2], both[len(both)/2:]
	default:
		first, second = integers("row"), integers("col")
	}
	if err != nil {
		return linalg.Sparse{}, err
	}
	if format == "coo" {
		return array.FromTriplets(rows, cols, first, second, values)
	}
	return array.FromCompressed(rows, cols, format == "csc", first, second, values)
}
