package pixels

import (
	"slices"
	"testing"

	"ranklab/data/internal/describe/raster"
)

func TestGreyRowByRow(t *testing.T) {
	e, _ := New(raster.Size{H: 2, W: 2})
	got := make([]float32, e.Len())
	e.Extract([]uint8{255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 255, 255, 255, 255}, got)
	// 255 times 0.2989, 0.5870, 0.1140 and their sum, rounded.
	if want := []float32{76.0 / 255, 150.0 / 255, 29.0 / 255, 1}; !slices.Equal(got, want) {
		t.Errorf("%v, want %v", got, want)
	}
}

func BenchmarkExtract(b *testing.B) {
	e, _ := New(raster.Size{H: 32, W: 32})
	pixels, out := make([]uint8, 4*e.Len()), make([]float32, e.Len())
	for b.Loop() {
		e.Extract(pixels, out)
	}
}
