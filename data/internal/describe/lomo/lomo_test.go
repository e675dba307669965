package lomo

import (
	"math"
	"slices"
	"testing"

	"ranklab/data/internal/catalog/demo"
	"ranklab/data/internal/describe/raster"
	"ranklab/internal/linalg"
)

var usual = raster.Size{H: 128, W: 48}

func mustNew(tb testing.TB, size raster.Size) *Extractor {
	tb.Helper()
	e, err := New(size)
	if err != nil {
		tb.Fatal(err)
	}
	return e
}

func person(size raster.Size) []uint8 { return raster.Resize(demo.People().Draw(6), size) }

// The lengths at the first two sizes are those of the authors' feature files.
func TestLengthAndNorm(t *testing.T) {
	for size, want := range map[raster.Size]int{usual: 26960, {H: 160, W: 60}: 35722, {H: 21, W: 11}: 3 * 674} {
		e := mustNew(t, size)
		out := make([]float32, e.Len())
		e.Extract(person(size), out)
		if len(out) != want || slices.Min(out) < 0 || math.Abs(linalg.SumSquares(out)-3) > 1e-4 {
			t.Errorf("%v: %d values from %v, squared norm %v", size, len(out), slices.Min(out), linalg.SumSquares(out))
		}
	}
	if _, err := New(raster.Size{H: 128, W: 9}); err == nil {
		t.Error("a size that holds no window was accepted")
	}
}

func TestConstantPicture(t *testing.T) {
	e := mustNew(t, usual)
	out := make([]float32, e.Len())
	e.Extract(slices.Repeat([]uint8{40, 200, 90, 255}, usual.Area()), out)
	const code = 3 + 8*6 + 64*6 // hue 0.385, saturation 0.8, value 0.784
	for i, v := range out {
		want := 0.0
		if colour := 40 * colourBins; i < colour && i%colourBins == code || i >= colour && (i-colour)%textureBins == 0 {
			want = 1 / math.Sqrt(40)
		}
		if math.Abs(float64(v)-want) > 1e-6 {
			t.Fatalf("value %d is %v, want %v", i, v, want)
		}
	}
}

// plane is a picture for the plain computations below. Its borders replicate.
type plane [][]float64

func newPlane(h, w int, value func(y, x int) float64) (p plane) {
	for y := range h {
		p = append(p, make([]float64, w))
		for x := range w {
			p[y][x] = value(y, x)
		}
	}
	return p
}

func (p plane) at(y, x int) float64 { return p[min(max(y, 0), len(p)-1)][min(max(x, 0), len(p[0])-1)] }

func (p plane) like(value func(y, x int) float64) plane { return newPlane(len(p), len(p[0]), value) }

func (p plane) halved(round func(float64) float64) plane {
	return newPlane(len(p)/2, len(p[0])/2, func(y, x int) float64 {
		return round((p[2*y][2*x] + p[2*y][2*x+1] + p[2*y+1][2*x] + p[2*y+1][2*x+1]) / 4)
	})
}

func (p plane) blurred(sigma float64, dy, dx int) plane {
	return p.like(func(y, x int) float64 {
		var sum, total float64
		for k := -int(3 * sigma); k <= int(3*sigma); k++ {
			weight := math.Exp(-float64(k*k) / (2 * sigma * sigma))
			sum, total = sum+weight*p.at(y+k*dy, x+k*dx), total+weight
		}
		return sum / total
	})
}

func (p plane) pooled(bins int) (out []float64) {
	for top := 0; top+10 <= len(p); top += 5 {
		largest := make([]float64, bins)
		for left := 0; left+10 <= len(p[0]); left += 5 {
			counts := make([]float64, bins)
			for i := range 100 {
				counts[int(p[top+i/10][left+i%10])]++
			}
			for bin, count := range counts {
				largest[bin] = max(largest[bin], math.Log1p(count))
			}
		}
		out = append(out, largest...)
	}
	return out
}

func TestFirstRetinexMatchesConvolution(t *testing.T) {
	size := raster.Size{H: 45, W: 22}
	pixels := person(size)
	want := make([]float64, 3*size.Area())
	var mean, squares float64
	for c := range 3 {
		light := newPlane(size.H, size.W, func(y, x int) float64 { return float64(pixels[4*(y*size.W+x)+c]) + 1 })
		near, far := light.blurred(5, 0, 1).blurred(5, 1, 0), light.blurred(20, 0, 1).blurred(20, 1, 0)
		for i := range size.Area() {
			y, x := i/size.W, i%size.W
			v := math.Log(light[y][x]) - (math.Log(near[y][x])+math.Log(far[y][x]))/2
			want[3*i+c], mean, squares = v, mean+v/float64(len(want)), squares+v*v/float64(len(want))
		}
	}
	got := newRetinexV1(size).correct(pixels)
	for i, v := range want {
		level := min(max(255*(0.5+(v-mean)/(4*math.Sqrt(squares-mean*mean))), 0), 255)
		if math.Abs(float64(got[i/3*4+i%3])-level) > 0.501 {
			t.Fatalf("value %d is %d, want %v", i, got[i/3*4+i%3], level)
		}
	}
}

func TestMatchesPlainComputation(t *testing.T) {
	size := raster.Size{H: 91, W: 47} // odd sides lose a row and a column at each scale
	pixels, e := person(size), mustNew(t, size)
	corrected := newRetinex(size).correct(pixels)
	var hsv [3]plane
	for k := range hsv {
		hsv[k] = newPlane(size.H, size.W, func(y, x int) float64 {
			p := corrected[4*(y*size.W+x):]
			turn, chroma, top := raster.Hexcone(p[0], p[1], p[2])
			value := []float64{float64(turn) / max(1, 6*float64(chroma)), float64(chroma) / max(1, float64(top)), float64(top) / 255}[k]
			return min(math.Floor(8*value), 7)
		})
	}
	grey := newPlane(size.H, size.W, func(y, x int) float64 {
		p := pixels[4*(y*size.W+x):]
		return float64(raster.Grey(p[0], p[1], p[2]))
	})
	var blocks [3][]float64
	for range 3 {
		colours := grey.like(func(y, x int) float64 { return hsv[0][y][x] + 8*hsv[1][y][x] + 64*hsv[2][y][x] })
		blocks[0] = append(blocks[0], colours.pooled(512)...)
		for k, r := range []int{3, 5} {
			patterns := grey.like(func(y, x int) (code float64) {
				for _, u := range []float64{grey.at(y+r, x), grey.at(y, x-r), grey.at(y-r, x), grey.at(y, x+r)} {
					code *= 3
					if 10*u < 7*grey[y][x] {
						code++
					} else if 10*u > 13*grey[y][x] {
						code += 2
					}
				}
				return code
			})
			blocks[1+k] = append(blocks[1+k], patterns.pooled(81)...)
		}
		grey = grey.halved(math.Abs)
		for k := range hsv {
			hsv[k] = hsv[k].halved(math.Floor)
		}
	}
	for _, block := range blocks {
		linalg.Normalize(block)
	}
	got := make([]float32, e.Len())
	e.Extract(pixels, got)
	if !slices.EqualFunc(got, slices.Concat(blocks[:]...), func(a float32, b float64) bool { return math.Abs(float64(a)-b) < 1e-6 }) {
		t.Error("the descriptor differs from its definition")
	}
}

func BenchmarkExtract(b *testing.B) {
	e, pixels := mustNew(b, usual), person(usual)
	out := make([]float32, e.Len())
	for b.Loop() {
		e.Extract(pixels, out)
	}
}
