package data

import (
	"path/filepath"
	"testing"

	"ranklab/internal/linalg"
)

func BenchmarkOpenNPZ(b *testing.B) {
	x, path := ramp(8192, 2048), filepath.Join(b.TempDir(), "a.npz")
	if err := WriteNPZ(path, variables{"X": x, "labels": linalg.Counting(0, x.Rows)}); err != nil {
		b.Fatal(err)
	}
	b.SetBytes(4 * int64(len(x.Data)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Open(b.Context(), path, Options{Home: b.TempDir()}); err != nil {
			b.Fatal(err)
		}
	}
}
