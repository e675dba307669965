package chl

import (
	"math"
	"slices"
	"testing"

	"ranklab/data/internal/catalog/demo"
	"ranklab/data/internal/describe/raster"
)

var usual = raster.Size{H: 128, W: 64}

const hogAt, lbpAt = 2880, 2880 + 1040

func describe(t *testing.T, pixels []uint8) []float32 {
	t.Helper()
	e, err := New(usual)
	if err != nil {
		t.Fatal(err)
	}
	out := make([]float32, e.Len())
	e.Extract(pixels, out)
	return out
}

func paint(colour func(y, x int) [3]uint8) (pixels []uint8) {
	for i := range usual.Area() {
		c := colour(i/usual.W, i%usual.W)
		pixels = append(pixels, c[0], c[1], c[2], 255)
	}
	return pixels
}

func fourth(v float32) float64 { return math.Pow(float64(v), 4) }

func TestEveryHistogramIsNormalised(t *testing.T) {
	out := describe(t, raster.Resize(demo.Landmarks().Draw(420), usual))
	if len(out) != 5138 || slices.Min(out) < 0 {
		t.Fatalf("%d values from %v", len(out), slices.Min(out))
	}
	for length, part := range map[int][]float32{64: out[:hogAt], 16: out[hogAt:lbpAt], 58: out[lbpAt:]} {
		for histogram := range slices.Chunk(part, length) {
			sum := 0.0
			for _, v := range histogram {
				sum += fourth(v)
			}
			if math.Abs(sum-1) > 1e-4 {
				t.Fatalf("the fourth powers of a histogram of %d bins sum to %v", length, sum)
			}
		}
	}
}

// Red is RGB bin 3, hue 0 with saturation 7, and Lab (53, 80, 67). Mid-grey is RGB
// (2, 2, 2), hue and saturation 0, and Lab (54, 0, 0), where 0 goes to the lower bin.
func TestColourBinsAndWeights(t *testing.T) {
	out := describe(t, paint(func(_, x int) [3]uint8 {
		return map[bool][3]uint8{true: {255, 0, 0}, false: {128, 128, 128}}[x < 20]
	}))
	var red, grey float64
	for x := range usual.W {
		if weight := math.Exp(-math.Pow(float64(x+1-32)/16, 2)); x < 20 {
			red += weight
		} else {
			grey += weight
		}
	}
	share := red * red / (red*red + grey*grey)
	want := map[int]float64{
		3: share, 64 + 8*7: share, 128 + 2 + 4*3 + 16*3: share,
		2 + 4*2 + 16*2: 1 - share, 64: 1 - share, 128 + 2 + 4 + 16: 1 - share,
	}
	for i, v := range out[:hogAt] {
		if math.Abs(fourth(v)-want[i%192]) > 1e-4 {
			t.Fatalf("stripe %d, bin %d: %v, want %v", i/192, i%192, fourth(v), want[i%192])
		}
	}
}

// A ramp has one gradient direction. On a boundary between bins it fills 8 of a
// block's entries equally; every pixel also has the same local pattern.
func TestRamps(t *testing.T) {
	for _, c := range []struct {
		dy, dx  int
		hog     [2]int
		pattern int // 7·start + length − 1, with neighbours clockwise from the right
	}{
		{0, 1, [2]int{3, 0}, 7*7 + 2},
		{1, 0, [2]int{1, 2}, 7*1 + 2},
		{1, 1, [2]int{0, 1}, 7*0 + 2},
		{1, -1, [2]int{2, 3}, 7*2 + 2},
	} {
		out := describe(t, paint(func(y, x int) [3]uint8 {
			v := uint8(64 + c.dy*y + c.dx*x)
			return [3]uint8{v, v, v}
		}))
		for i, v := range out[hogAt+(6*5+2)*16:][:16] { // a block in the middle
			if want := map[bool]float64{true: 0.125}[slices.Contains(c.hog[:], i%4)]; math.Abs(fourth(v)-want) > 1e-4 {
				t.Errorf("ramp (%d, %d): HOG entry %d is %v, want %v", c.dy, c.dx, i, fourth(v), want)
			}
		}
		for cell := range slices.Chunk(out[lbpAt:], 58) {
			if math.Abs(float64(cell[c.pattern])-1) > 1e-5 {
				t.Fatalf("ramp (%d, %d): LBP cell %v", c.dy, c.dx, cell)
			}
		}
	}
}

func TestVotesAreSharedBilinearly(t *testing.T) {
	tally := newGrid(raster.Size{H: 16, W: 16}, 8).newTally(1)
	tally.vote(5, 0, 1) // cell centres lie at 3.5 and 11.5
	tally.endRow(9)
	for k, want := range []float32{2.5 * 6.5 / 64, 2.5 * 1.5 / 64, 5.5 * 6.5 / 64, 5.5 * 1.5 / 64} {
		if got := tally.cell(k/2, k%2)[0]; got != want {
			t.Errorf("cell %d has %v, want %v", k, got, want)
		}
	}
}

func TestBlackHasNoGradient(t *testing.T) {
	out := describe(t, make([]uint8, 4*usual.Area()))
	if slices.Max(out[hogAt:lbpAt]) != 0 {
		t.Error("a zero block did not stay zero")
	}
}

func TestSizes(t *testing.T) {
	for size, valid := range map[raster.Size]bool{{H: 32, W: 32}: true, {H: 96, W: 128}: true, {H: 16, W: 64}: false, {H: 128, W: 60}: false} {
		e, err := New(size)
		if (err == nil) != valid {
			t.Fatalf("%v: %v", size, err)
		}
		if valid {
			out := make([]float32, e.Len())
			if e.Extract(raster.Resize(demo.Landmarks().Draw(0), size), out); slices.Max(out[len(out)-lbpBins:]) == 0 {
				t.Errorf("%v: the last cell is empty", size)
			}
		}
	}
}

func BenchmarkExtract(b *testing.B) {
	e, _ := New(usual)
	pixels, out := raster.Resize(demo.Landmarks().Draw(0), usual), make([]float32, e.Len())
	for b.Loop() {
		e.Extract(pixels, out)
	}
}
