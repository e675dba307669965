package npy

import (
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/zip"

	"ranklab/internal/linalg"
)

// maxDense is the most entries of a sparse matrix that are written out in full.
const maxDense = 1 << 26

// WriteArchive writes a .npz file, whose bytes depend on the arrays alone.
func WriteArchive(w io.Writer, arrays map[string]any) error {
	archive := zip.NewWriter(w)
	for _, name := range slices.Sorted(maps.Keys(arrays)) {
		if err := writeValue(archive, name, arrays[name]); err != nil {
			return fmt.Errorf("variable %q: %w", name, err)
		}
	}
	return archive.Close()
}

func writeValue(archive *zip.Writer, name string, value any) error {
	stored := func(descr string, content []byte, shape ...int) error {
		w, err := begin(archive, name, zip.Store, descr, shape...)
		if err == nil {
			_, err = w.Write(content)
		}
		return err
	}
	switch v := value.(type) {
	case linalg.Matrix:
		return stored("<f4", linalg.Bytes(v.Data), v.Rows, v.Cols)
	case linalg.Matrix64:
		return stored("<f8", linalg.Bytes(v.Data), v.Rows, v.Cols)
	case []float32:
		return stored("<f4", linalg.Bytes(v), len(v))
	case []float64:
		return stored("<f8", linalg.Bytes(v), len(v))
	case []int32:
		return stored("<i4", linalg.Bytes(v), len(v))
	case int:
		return stored("<i8", linalg.Bytes([]int64{int64(v)}))
	case []int:
		wide := make([]int64, len(v))
		for i, n := range v {
			wide[i] = int64(n)
		}
		return stored("<i8", linalg.Bytes(wide), len(v))
	case []uint8:
		return stored("|u1", v, len(v))
	case [][]uint8:
		width := 0
		if len(v) > 0 {
			width = len(v[0])
		}
		if slices.ContainsFunc(v, func(row []uint8) bool { return len(row) != width }) {
			return fmt.Errorf("its rows are not all %d bytes long", width)
		}
		return stored("|u1", slices.Concat(v...), len(v), width)
	case []string:
		return writeText(archive, name, v, len(v))
	case string:
		return writeText(archive, name, []string{v})
	case linalg.Sparse:
		return writeSparse(archive, name, v)
	}
	return fmt.Errorf("a %T cannot be written as an array", value)
}

// begin adds a member and writes its header.
func begin(archive *zip.Writer, name string, method uint16, descr string, shape ...int) (io.Writer, error) {
	const firstOfJanuary1980 = 1<<5 | 1
	w, err := archive.CreateHeader(&zip.FileHeader{Name: name + ".npy", Method: method, ModifiedDate: firstOfJanuary1980})
	if err != nil {
		return nil, err
	}
	var sizes strings.Builder
	for _, size := range shape {
		fmt.Fprintf(&sizes, "%d,", size)
	}
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", descr, sizes.String())
	header += strings.Repeat(" ", 63-(10+len(header))%64) + "\n"
	_, err = w.Write(append(binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(header))), header...))
	return w, err
}

func writeText(archive *zip.Writer, name string, texts []string, shape ...int) error {
	width := 1
	for _, text := range texts {
		width = max(width, utf8.RuneCountInString(text))
	}
	w, err := begin(archive, name, zip.Deflate, fmt.Sprint("<U", width), shape...)
	padded := make([]rune, width)
	for i := 0; i < len(texts) && err == nil; i++ {
		clear(padded)
		copy(padded, []rune(texts[i]))
		_, err = w.Write(linalg.Bytes(padded))
	}
	return err
}

func writeSparse(archive *zip.Writer, name string, s linalg.Sparse) error {
	if s.Rows*s.Cols > maxDense {
		for i, part := range []any{s.Value, s.Index, s.Start, []int{s.Rows, s.Cols}} {
			if err := writeValue(archive, name+[]string{"_data", "_indices", "_indptr", "_shape"}[i], part); err != nil {
				return err
			}
		}
		return nil
	}
	w, err := begin(archive, name, zip.Deflate, "<f4", s.Rows, s.Cols)
	row := make([]float32, s.Cols)
	for i := 0; i < s.Rows && err == nil; i++ {
		clear(row)
		columns, values := s.Row(i)
		for k, j := range columns {
			row[j] += values[k]
		}
		_, err = w.Write(linalg.Bytes(row))
	}
	return err
}
