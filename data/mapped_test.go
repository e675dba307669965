//go:build !windows

package data

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"ranklab/internal/linalg"
	"ranklab/internal/mapped"
	"ranklab/internal/seeded"
)

func mapEverything(t *testing.T) Options {
	usual := mapped.Least
	mapped.Least = 1
	t.Cleanup(func() { mapped.Least = usual })
	return Options{Home: t.TempDir(), Mapped: true}
}

func cachedMatrices(o Options) []string {
	paths, _ := filepath.Glob(filepath.Join(o.Home, "cache", "features", "matrices", "*"))
	return paths
}

// inForm writes x under that name, beside a list of labels.
func inForm(t *testing.T, name string, x Matrix) string {
	npy := func(descr, fortran string, values []byte) []byte {
		header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%d, %d), }\n", descr, fortran, x.Rows, x.Cols)
		return slices.Concat(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header))), []byte(header), values)
	}
	var content []byte
	switch name {
	case "single.npy":
		content = npy("<f4", "False", linalg.Bytes(x.Data))
	case "double.npy":
		content = npy("<f8", "False", linalg.Bytes(linalg.Convert[float64](x).Data))
	case "fortran.npy":
		content = npy("<f4", "True", linalg.Bytes(linalg.Transpose(x).Data))
	case "x.safetensors":
		header := fmt.Sprintf(`{"features":{"dtype":"F32","shape":[%d,%d],"data_offsets":[0,%d]},"labels":{"dtype":"U8","shape":[%[1]d],"data_offsets":[%[3]d,%d]}}`,
			x.Rows, x.Cols, 4*len(x.Data), 4*len(x.Data)+x.Rows)
		content = slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), []byte(header), linalg.Bytes(x.Data), bytes.Repeat([]byte{0, 1}, x.Rows/2))
	case "x.fvecs":
		for i := range x.Rows {
			content = append(binary.LittleEndian.AppendUint32(content, uint32(x.Cols)), linalg.Bytes(x.Row(i))...)
		}
	}
	path := filepath.Join(t.TempDir(), name)
	err := os.WriteFile(path, content, 0o600)
	if name == "x.npz" {
		err = WriteNPZ(path, map[string]any{"X": x, "labels": slices.Repeat([]int{0, 1}, x.Rows/2)})
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(filepath.Dir(path), "labels.txt"), []byte(strings.Repeat("a\nb\n", x.Rows/2)), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func openMapped(t *testing.T, path string, o Options, want Matrix) *Dataset {
	t.Helper()
	d, err := Open(t.Context(), path, o)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(d.X.Data, want.Data) || (mapped.Private(d.X.Data) == 0) != o.Mapped {
		t.Fatalf("%s: other values, or %d private bytes", path, mapped.Private(d.X.Data))
	}
	return d
}

func someRows(seed uint64) Matrix {
	return linalg.Gaussian[float32](40, 9, seeded.Rand(seed, 0, "mapped"))
}

func TestLargeFeaturesAreMappedInPlaceOrFromTheCache(t *testing.T) {
	x := someRows(0)
	for name, converted := range map[string]int{"single.npy": 0, "x.npz": 0, "x.safetensors": 0, "double.npy": 1, "fortran.npy": 1, "x.fvecs": 1} {
		path, o := inForm(t, name, x), mapEverything(t)
		if openMapped(t, path, o, x).Fingerprint != openMapped(t, path, Options{Home: o.Home}, x).Fingerprint || len(cachedMatrices(o)) != converted {
			t.Errorf("%s: another fingerprint when mapped, or the cache holds %v", name, cachedMatrices(o))
		}
	}
}

func TestAMappedArchiveIsVerified(t *testing.T) {
	x := someRows(0)
	path := inForm(t, "x.npz", x)
	content, _ := os.ReadFile(path)
	content[bytes.Index(content, linalg.Bytes(x.Row(7)))] ^= 1
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(t.Context(), path, mapEverything(t)); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %v", err)
	}
}

func TestAConversionIsKeptUntilItOrItsSourceChanges(t *testing.T) {
	x, o := someRows(0), mapEverything(t)
	path := inForm(t, "double.npy", x)
	openMapped(t, path, o, x)
	// Each move of the cache stands for another process, which has mapped nothing yet.
	again := func(want Matrix) os.FileInfo {
		moved := filepath.Join(t.TempDir(), "home")
		if err := os.Rename(o.Home, moved); err != nil {
			t.Fatal(err)
		}
		o.Home = moved
		openMapped(t, path, o, want)
		state, _ := os.Stat(cachedMatrices(o)[0])
		return state
	}
	first, _ := os.Stat(cachedMatrices(o)[0])
	if !os.SameFile(first, again(x)) {
		t.Error("it was converted again")
	}
	if err := os.WriteFile(cachedMatrices(o)[0], make([]byte, first.Size()), 0o600); err != nil {
		t.Fatal(err)
	}
	again(x)
	other := someRows(1)
	if err := os.Rename(inForm(t, "double.npy", other), path); err != nil || os.Chtimes(path, time.Time{}, time.Now().Add(time.Hour)) != nil {
		t.Fatal(err)
	}
	again(other)
	if cache, _ := FindFeatureCache(o); cache.Size() != 2*first.Size() || cache.Clear() != nil || cachedMatrices(o) != nil {
		t.Errorf("the cache does not count or clear its matrices: %v", cachedMatrices(o))
	}
}

func TestAConversionNeedsNoRoomInTheCache(t *testing.T) {
	x, o := someRows(0), mapEverything(t)
	path := inForm(t, "double.npy", x)
	t.Setenv("RANKLAB_CACHE_LIMIT", "0")
	if openMapped(t, path, o, x); cachedMatrices(o) != nil {
		t.Errorf("the cache holds %v", cachedMatrices(o))
	}
	o.Home = path // under which nothing can be made
	d, err := Open(t.Context(), path, o)
	if err != nil || !slices.Equal(d.X.Data, x.Data) || !strings.Contains(strings.Join(d.Notes, " "), "held in memory") {
		t.Errorf("without a cache: %v", err)
	}
}

func TestDescribedFeaturesAreMappedFromTheCache(t *testing.T) {
	o := mapEverything(t)
	d, err := Open(t.Context(), "demo-people", o)
	if err != nil {
		t.Fatal(err)
	}
	large, err := Describe(t.Context(), d, "pixels,size=8x4+pixels,size=4x2", o)
	o.Mapped = false
	usual, _ := Describe(t.Context(), d, "pixels,size=8x4+pixels,size=4x2", o)
	if err != nil || mapped.Private(large.X.Data) > 0 || !slices.Equal(large.X.Data, usual.X.Data) || large.Fingerprint != usual.Fingerprint {
		t.Errorf("they are not mapped, or not the same: %v", err)
	}
}
