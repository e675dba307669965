package raster

import (
	"image"
	"image/color"
	"math"
	"slices"
	"testing"
)

func TestParseSize(t *testing.T) {
	for _, text := range []string{"160x60", "160X60", "160×60"} {
		if size, err := ParseSize(text); err != nil || size != (Size{160, 60}) {
			t.Errorf("%s: %v, %v", text, size, err)
		}
	}
	for _, text := range []string{"", "160", "x60", "0x60", "-1x4", "2000x60", "1x2x3"} {
		if _, err := ParseSize(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestResizeHonoursSubimages(t *testing.T) {
	whole := image.NewNRGBA(image.Rect(0, 0, 3, 3))
	for i := range 9 {
		whole.SetNRGBA(i%3, i/3, color.NRGBA{uint8(10 * i), 0, 0, 255})
	}
	corner := whole.SubImage(image.Rect(1, 1, 3, 3)).(*image.NRGBA)
	if got := Resize(corner, Size{2, 2}); !slices.Equal([]uint8{got[0], got[4], got[8], got[12]}, []uint8{40, 50, 70, 80}) {
		t.Errorf("same size: %v", got)
	}
	if got := Resize(corner, Size{1, 1}); got[0] != 60 {
		t.Errorf("the mean of 40, 50, 70 and 80 is %d", got[0])
	}
}

func TestHexcone(t *testing.T) {
	for rgb, degrees := range map[[3]uint8]uint32{
		{255, 0, 0}: 0, {200, 100, 0}: 30, {9, 9, 0}: 60, {0, 255, 0}: 120,
		{0, 100, 200}: 210, {50, 50, 150}: 240, {200, 0, 100}: 330, {70, 70, 70}: 0,
	} {
		if turn, chroma, _ := Hexcone(rgb[0], rgb[1], rgb[2]); 60*turn != degrees*chroma {
			t.Errorf("%v has hue %d/%d sixths, want %d°", rgb, turn, chroma, degrees)
		}
	}
}

// The expected values are the standard ones for sRGB's primaries under D65.
func TestLab(t *testing.T) {
	for rgb, want := range map[[3]uint8][3]float32{
		{0, 0, 0}: {}, {255, 255, 255}: {100, 0, 0}, {119, 119, 119}: {50.03, 0, 0},
		{255, 0, 0}: {53.24, 80.09, 67.20}, {0, 255, 0}: {87.73, -86.18, 83.18}, {0, 0, 255}: {32.30, 79.19, -107.86},
	} {
		l, a, b := LabTables().Convert(rgb[0], rgb[1], rgb[2])
		for k, v := range []float32{l, a, b} {
			if math.Abs(float64(v-want[k])) > 0.02 {
				t.Errorf("%v is (%v, %v, %v), want %v", rgb, l, a, b, want)
			}
		}
	}
}

func TestTurnMatchesAtan2(t *testing.T) {
	for x := -255.0; x <= 255; x += 3 {
		for y := -255.0; y <= 255; y += 5 {
			got := float64(Turn(float32(x), float32(y)))
			if got < 0 || got > 1 || math.Abs(math.Remainder(got-math.Atan2(y, x)/(2*math.Pi), 1)) > 1e-6 {
				t.Fatalf("Turn(%v, %v) = %v", x, y, got)
			}
		}
	}
}
