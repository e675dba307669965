package data

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"image/png"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"ranklab/data/internal/format/hdf5"
	"ranklab/data/internal/format/npy"
	"ranklab/internal/testenv"
)

// contents are files by their path. A value is text, bytes, or the variables of a .npz file.
type contents map[string]any

const mappingFile = "dataset.toml"

// packRows is how many pictures are described before they are cached.
const packRows = 16

type variables = map[string]any

func bytesOf(tb testing.TB, content any) []byte {
	tb.Helper()
	switch c := content.(type) {
	case string:
		return []byte(c)
	case variables:
		var archive bytes.Buffer
		if err := npy.WriteArchive(&archive, c); err != nil {
			tb.Fatal(err)
		}
		return archive.Bytes()
	}
	return content.([]byte)
}

// write puts the files in a new folder.
func (c contents) write(tb testing.TB) string {
	tb.Helper()
	folder := tb.TempDir()
	for name, content := range c {
		path := filepath.Join(folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, bytesOf(tb, content), 0o666)); err != nil {
			tb.Fatal(err)
		}
	}
	return folder
}

func (c contents) zipped(tb testing.TB) []byte {
	tb.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(c)) {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: name})
		if err == nil {
			_, err = w.Write(bytesOf(tb, c[name]))
		}
		if err != nil {
			tb.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		tb.Fatal(err)
	}
	return out.Bytes()
}

// withPictures adds a small picture under each name; no two are alike.
func (c contents) withPictures(tb testing.TB, names ...string) contents {
	tb.Helper()
	for _, name := range names {
		drawn := image.NewGray(image.Rect(0, 0, 4, 2))
		copy(drawn.Pix, fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(name))))
		var out bytes.Buffer
		if err := png.Encode(&out, drawn); err != nil {
			tb.Fatal(err)
		}
		c[name] = out.Bytes()
	}
	return c
}

func (c contents) try(t *testing.T, name string) (*Dataset, error) {
	t.Helper()
	return Open(t.Context(), filepath.Join(c.write(t), name), Options{Home: t.TempDir()})
}

func (c contents) open(t *testing.T, name string) *Dataset {
	t.Helper()
	return mustOpen(t, filepath.Join(c.write(t), name))
}

func mustOpen(t *testing.T, path string) *Dataset {
	t.Helper()
	d, err := Open(t.Context(), path, Options{Home: t.TempDir()})
	needHDF5(t, err)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func needHDF5(t *testing.T, err error) {
	t.Helper()
	if errors.Is(err, hdf5.ErrNoLibrary) {
		testenv.Missing(t, "libhdf5")
	}
}

func fixture(tb testing.TB, name string) []byte {
	tb.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		tb.Fatal(err)
	}
	return content
}

// ramp returns a matrix whose entries count up, row by row.
func ramp(rows, cols int) Matrix {
	m := Matrix{Rows: rows, Cols: cols, Data: make([]float32, rows*cols)}
	for i := range m.Data {
		m.Data[i] = float32(i)
	}
	return m
}

func matrixOf(rows ...[]float32) Matrix {
	return Matrix{Rows: len(rows), Cols: len(rows[0]), Data: slices.Concat(rows...)}
}

func wantSame(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func wantFailure(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

func wantNote(t *testing.T, d *Dataset, part string) {
	t.Helper()
	if !strings.Contains(strings.Join(d.Notes, "\n"), part) {
		t.Errorf("got the notes %q, want one with %q", d.Notes, part)
	}
}
