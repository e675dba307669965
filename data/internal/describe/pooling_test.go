package describe

import (
	"cmp"
	"errors"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/disintegration/imaging"
	"google.golang.org/protobuf/encoding/protowire"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/describe/onnx"
	"ranklab/data/internal/picture"
	"ranklab/internal/seeded"
	"ranklab/internal/testenv"
)

// oneOperation returns the term of a network y = operator(x) on float32 pictures
// of that side, or of any size if it is 0. The field numbers are those of onnx.proto.
func oneOperation(t *testing.T, operator string, side uint64) string {
	field := func(number protowire.Number, parts ...[]byte) []byte {
		return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), slices.Concat(parts...))
	}
	integer := func(number protowire.Number, v uint64) []byte {
		return protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.VarintType), v)
	}
	x, y, axis := []byte("x"), []byte("y"), field(1)
	if side > 0 {
		axis = field(1, integer(1, side))
	}
	graph := field(7, field(1, field(1, x), field(2, y), field(4, []byte(operator))), field(12, field(1, y)),
		field(11, field(1, x), field(2, field(1, integer(1, 1), field(2, field(1), field(1, integer(1, 3)), axis, axis)))))
	path := filepath.Join(t.TempDir(), "net.onnx")
	if err := os.WriteFile(path, slices.Concat(integer(1, 7), field(8, integer(2, 13)), graph), 0o666); err != nil {
		t.Fatal(err)
	}
	return "onnx:" + path + ",norm=none"
}

func speckled(width, height int) *image.NRGBA {
	picture, rng := image.NewNRGBA(image.Rect(0, 0, width, height)), seeded.Rand(0, width, "speckles")
	for i := range picture.Pix {
		picture.Pix[i] = [...]uint8{uint8(rng.IntN(256)), uint8(100 + rng.IntN(20)), uint8(rng.IntN(9) / 8 * 200), 255}[i%4]
	}
	return picture
}

func describeLoose(t *testing.T, features string, pictures ...*image.NRGBA) ([]float32, error) {
	x, err := Pictures(t.Context(), pictures, features)
	if errors.Is(err, onnx.ErrNoRuntime) {
		testenv.Missing(t, "onnxruntime")
	}
	return x.Data, err
}

// multiScaleGeM is the published formula, on the picture's own colours at each width and height.
func multiScaleGeM(picture *image.NRGBA, p float64, sizes ...[2]int) []float64 {
	rootOfMean := func(sums []float64, n int) []float64 {
		for c := range sums {
			sums[c] = math.Pow(sums[c]/float64(n), 1/p)
		}
		length := math.Hypot(sums[0], math.Hypot(sums[1], sums[2]))
		return []float64{sums[0] / length, sums[1] / length, sums[2] / length}
	}
	joined := make([]float64, 3)
	for _, size := range sizes {
		sums := make([]float64, 4)
		for i, value := range imaging.Resize(picture, size[0], size[1], imaging.Linear).Pix {
			sums[i%4] += math.Pow(max(float64(value), 1e-6), p)
		}
		for c, value := range rootOfMean(sums, size[0]*size[1]) {
			joined[c] += math.Pow(value, p)
		}
	}
	return rootOfMean(joined, len(sizes))
}

func TestScales(t *testing.T) {
	network, wide, tall := oneOperation(t, "Identity", 0), speckled(40, 20), speckled(8, 12)
	for options, want := range map[string][]float64{
		"pool=gem,scales=multi": slices.Concat(multiScaleGeM(wide, 3, [2]int{40, 20}, [2]int{28, 14}, [2]int{20, 10}),
			multiScaleGeM(tall, 3, [2]int{8, 12}, [2]int{6, 8}, [2]int{4, 6})),
		"pool=gem,p=5,side=20":  slices.Concat(multiScaleGeM(wide, 5, [2]int{20, 10}), multiScaleGeM(tall, 5, [2]int{8, 12})),
		"pool=gem,scales=1:1:1": slices.Concat(multiScaleGeM(wide, 3, [2]int{40, 20}), multiScaleGeM(tall, 3, [2]int{8, 12})),
		"size=4x8,scales=1:0.5": slices.Concat(multiScaleGeM(wide, 1, [2]int{8, 4}, [2]int{4, 2}), multiScaleGeM(tall, 1, [2]int{8, 4}, [2]int{4, 2})),
	} {
		got, err := describeLoose(t, network+","+options, wide, tall)
		if err != nil || !slices.EqualFunc(got, want, func(a float32, b float64) bool { return math.Abs(float64(a)-b) < 1e-5 }) {
			t.Errorf("%s: %v, want %v (%v)", options, got, want, err)
		}
	}
}

func TestACropIsShrunkAsItsWholePictureWouldBe(t *testing.T) {
	whole, box := speckled(40, 20), image.Rect(4, 2, 16, 10)
	from := picture.NewSet(1, func(int) (*image.NRGBA, error) { return whole, nil }, func(int) ([]byte, error) { return whole.Pix, nil })
	d := &dataset.Set{Labels: []int{0}, Pictures: picture.Selection{{From: from, Box: box}}}
	term := oneOperation(t, "Identity", 0) + ",pool=gem,side=20"
	want, err := describeLoose(t, term, imaging.Resize(imaging.Crop(whole, box), 6, 4, imaging.Linear))
	if err = cmp.Or(err, Describe(t.Context(), d, term, dataset.Options{Home: t.TempDir()})); err != nil || !slices.Equal(d.X.Data, want) {
		t.Errorf("got %v, want %v (%v)", d.X.Data, want, err)
	}
}

// Runs and indexes keep a term as it is spelled here, and their IDs hash its settings.
func TestNetworkSettingsAreSpelledInFull(t *testing.T) {
	network := oneOperation(t, "Identity", 0)
	for options, want := range map[string]string{
		"":                       "size=224x224", // as in 1.0
		",pool=MAC":              "size=224x224,pool=mac",
		",pool=gem,scales=multi": "side=1024,scales=1:0.7071:0.5,pool=gem,p=3",
		",side=300":              "side=300,scales=1,pool=spoc",
		",size=8x8,scales=2:1":   "size=8x8,scales=2:1,pool=spoc",
	} {
		first, err := Descriptors(network + options)
		if err != nil || first[0].Settings != "layer=y,norm=none,"+want {
			t.Fatalf("%s: %v, %v", options, first, err)
		}
		if again, err := Descriptors(first[0].Spec); err != nil || !slices.Equal(again, first) {
			t.Errorf("%s reads as %v (%v)", first[0].Spec, again, err)
		}
	}
}

func TestPoolingRefusals(t *testing.T) {
	free, fixed, pooled := oneOperation(t, "Identity", 0), oneOperation(t, "Identity", 8), oneOperation(t, "GlobalAveragePool", 0)
	for features, want := range map[string]string{
		fixed + ",scales=multi":   "has one scale",
		fixed + ",side=8":         "has one scale",
		free + ",side=8,size=8x8": "give one of them",
		free + ",side=2000":       "from 1 to 1024",
		free + ",scales=1:0":      "factors up to 2",
		free + ",pool=gme":        `"gem"`,
		free + ",pool=mac,p=2":    "the power of pool=gem",
		free + ",pool=gem,p=NaN":  "from 1 to 100",
		pooled + ",pool=gem":      "nothing to pool",
		free + ",layer=last-map":  "no layer",
	} {
		if _, err := describeLoose(t, features, speckled(4, 4)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", features, err, want)
		}
	}
}
