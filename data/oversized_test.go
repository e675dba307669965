package data

import (
	"archive/zip"
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"ranklab/internal/linalg"
)

func npyOf(descr, shape, content string) []byte {
	header := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': (%s), }\n", descr, shape)
	return encoded(binary.LittleEndian, "\x93NUMPY\x01\x00", uint16(len(header)), header, content)
}

// matVariable encodes a level 5 variable with a name of one letter.
func matVariable(name string, class, rows, cols int, body []byte) []byte {
	return encoded(binary.LittleEndian, 14, 40+len(body), 6, 8, class, 0, 5, 8, rows, cols, 1<<16|1, name+"\x00\x00\x00", body)
}

func matFile(variables ...[]byte) []byte {
	return slices.Concat([]byte(fmt.Sprintf("%-124s\x00\x01IM", "MATLAB 5.0 MAT-file")), slices.Concat(variables...))
}

func matCompressed(variable []byte) []byte {
	var out bytes.Buffer
	z := zlib.NewWriter(&out)
	_, _ = z.Write(variable) // a buffer takes everything
	z.Close()
	return encoded(binary.LittleEndian, 15, out.Len(), out.Bytes())
}

// zipClaiming returns an archive of one member that claims to unpack to size bytes.
func zipClaiming(t *testing.T, name string, size uint64) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	w, err := archive.CreateRaw(&zip.FileHeader{Name: name, Method: zip.Deflate, CompressedSize64: 2, UncompressedSize64: size})
	if err == nil {
		_, err = w.Write([]byte{3, 0})
	}
	if err != nil || archive.Close() != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// bytesToRefuse wants a file refused for that cause, and returns how much was allocated.
func bytesToRefuse(t *testing.T, name string, content any, want string) uint64 {
	t.Helper()
	path, o := filepath.Join(contents{name: content}.write(t), name), Options{Home: t.TempDir()}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := Open(t.Context(), path, o)
	runtime.ReadMemStats(&after)
	wantFailure(t, err, name, want)
	return after.TotalAlloc - before.TotalAlloc
}

func TestBadFilesAreRefusedInLittleMemory(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(1 << 30))
	number := matVariable("y", 6, 1, 1, encoded(binary.LittleEndian, 9, 8, 1.0))
	nested := number
	for range 2000 {
		nested = matVariable("y", 1, 1, 1, nested)
	}
	features := matVariable("X", 6, 1, 2, encoded(binary.LittleEndian, 9, 16, 1.0, 2.0))
	flipped := bytesOf(t, variables{"X": ramp(64, 9), "labels": linalg.Counting(0, 64)})
	flipped[600]++
	two := npyOf("'|u1'", "2,", "ab")
	for name, c := range map[string]struct {
		content any
		want    string
	}{
		"claims.npy":   {npyOf("'<f4'", "40000, 40000", "abcd"), "claims 40000×40000"},
		"overflow.npy": {npyOf("'<f4'", "4294967296, 4294967296", ""), "the limit is"},
		"object.npz":   {contents{"X.npy": npyOf("'<f4'", "2, 1", "abcdefgh"), "labels.npy": npyOf("'|O'", "2,", "pickle")}.zipped(t), `"labels": it is an object array`},
		"bomb.npz":     {zipClaiming(t, "X.npy", 1<<40), "claims"},
		"flipped.npz":  {flipped, "checksum"},
		"cut.npz":      {flipped[:700], "cut short"},
		"sparse.npz": {variables{"X_data": []float32{1}, "X_row": []int{0}, "X_col": []int{0}, "X_shape": []int{100, 1 << 23}, "labels": linalg.Counting(0, 100)},
			"needs 3.4 GB of memory"},
		"index.npz":    {variables{"X_data": []float32{1}, "X_indices": []int{7}, "X_indptr": []int{0, 1, 1}, "X_shape": []int{2, 3}, "labels": []int{0, 1}}, "sparse index"},
		"lengths.npz":  {contents{"X.npy": npyOf("'|u1'", "3, 4", "abcdefghijkl"), "labels.npy": two}.zipped(t), `"X" is 3×4 and "labels" is 2`},
		"real.npz":     {variables{"X": ramp(2, 3), "labels": []float32{1, 0.5}}, "row 2 holds 0.5"},
		"claims.mat":   {matFile(matVariable("X", 6, 40000, 40000, encoded(binary.LittleEndian, 9, 8, 1.0))), "claims 12800000000 bytes"},
		"inflated.mat": {matFile(matCompressed(encoded(binary.LittleEndian, 14, 1<<30))), "claims"},
		"cells.mat":    {matFile(features, matVariable("y", 1, 1, 1, matVariable("y", 1, 1<<16, 1<<15, nil))), "it has 2147483648 entries"},
		"nested.mat":   {matFile(features, matCompressed(nested)), "nest more than 16"},
		"level4.mat":   {encoded(binary.LittleEndian, 0, 40000, 40000, 0, 2, "X\x00"), "claims"},
		"octave.mat":   {"# Created by Octave\n", "save -v7"},
		"claims.fvecs": {encoded(binary.LittleEndian, 1<<30, 0), "not a whole number of vectors"},
		"claims.idx":   {encoded(binary.BigEndian, 0x803, 2000, 2000, 2000), "claims"},
		"none.h5":      {"text", "no HDF5 signature"},
		"endless.csv":  {"label,a\nx,1\n\"" + strings.Repeat("y", 1<<24+1<<17), "close its quotes"},
		"bomb.zip":     {zipClaiming(t, "a/1.png", 1<<33), "unpacks to more than"},
		"outside.zip":  {contents{"../x.csv": "label,a\n"}.zipped(t), "outside its folder"},
		"loop.zip":     {contents{mappingFile: "file = '../..'"}.zipped(t), "outside its archive"},
		"sheet.ods":    {"PK", "save the sheet as CSV"},
	} {
		t.Run(name, func(t *testing.T) {
			// The endless row is read up to the limit, once for each separator.
			if spent := bytesToRefuse(t, name, c.content, c.want); spent > 16<<20 && name != "endless.csv" {
				t.Errorf("refusing it took %d bytes", spent)
			}
		})
	}
}

func TestGiantPictureIsRefused(t *testing.T) {
	header := encoded(binary.BigEndian, "IHDR", 60000, 60000, "\x08\x02\x00\x00\x00")
	for name, content := range (contents{"a.png": encoded(binary.BigEndian, "\x89PNG\r\n\x1a\n", 13, header, crc32.ChecksumIEEE(header)), "a.pgm": "P5 60000 60000 255\n", "within.pgm": "P5 11500 11500 255\n"}) {
		_, err := ReadPicture(filepath.Join(contents{name: content}.write(t), name))
		wantFailure(t, err, name, "claims", "00 pixels")
	}
}
