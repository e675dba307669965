package onnx

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ranklab/data/internal/describe/raster"
	"ranklab/internal/linalg"
	"ranklab/internal/testenv"
)

// Two 2×2 pictures, with mean colours (25, 100, 200) and (0, 0, 255).
var (
	tiny     = raster.Size{H: 2, W: 2}
	pictures = [][]uint8{
		{10, 100, 200, 255, 20, 100, 200, 255, 30, 100, 200, 255, 40, 100, 200, 255},
		slices.Repeat([]uint8{0, 0, 255, 255}, 4),
	}
)

func start(t *testing.T, content []byte, layer, normName string) (*Session, error) {
	t.Helper()
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "weights.bin"), linalg.Bytes([]float32{1, 1, 1, 2, 0, -1}), 0o666); err != nil {
		t.Fatal(err)
	}
	m := mustParse(t, content)
	norm, _, err := m.Norm(normName)
	if err != nil {
		return nil, err
	}
	s, err := m.Start(t.Context(), folder, layer, norm, tiny)
	if errors.Is(err, ErrNoRuntime) {
		testenv.Missing(t, "onnxruntime")
	}
	if err == nil {
		t.Cleanup(s.Close)
	}
	return s, err
}

func identity(kind element, shape ...int) []byte {
	return encode(pictureInput(kind, shape...), operation("Identity", "y", "x"))
}

func TestWorkedCases(t *testing.T) {
	const attribute, attributeName, attributeInt, attributeType = 5, 1, 3, 20
	toDouble := message(graphNode, text(nodeOpType, "Cast"), text(nodeInput, "x"), text(nodeOutput, "y"),
		message(attribute, text(attributeName, "to"), integer(attributeInt, int(float64Element)), integer(attributeType, 2)))
	for name, c := range map[string]struct {
		model       []byte
		layer, norm string
		want        []float64
	}{
		"torch":         {identity(float32Element, 0, 3, 2, 2), "y", "", []float64{(25.0/255 - 0.485) / 0.229, (100.0/255 - 0.456) / 0.224, (200.0/255 - 0.406) / 0.225}},
		"caffe, half":   {identity(float16Element, 1, 3, 2, 2), "y", "caffe", []float64{96, -17, -98}},
		"channels last": {identity(float32Element, 0, 2, 2, 3), "y", "tf", []float64{25/127.5 - 1, 100/127.5 - 1, 200/127.5 - 1}},
		"fixed batch":   {identity(float32Element, 5, 3, 0, 0), "y", "unit", []float64{25.0 / 255, 100.0 / 255, 200.0 / 255}},
		"all axes free": {identity(float32Element, 0, 0, 0, 0), "y", "none", []float64{25, 100, 200}},
		"grey":          {identity(float32Element, 0, 1, 2, 2), "y", "none", []float64{(84 + 87 + 90 + 93) / 4.0}},
		"bytes":         {encode(pictureInput(uint8Element, 0, 2, 2, 3), toDouble), "y", "", []float64{25, 100, 200}},
		"inner layer":   {classifier(), "scores", "none", []float64{25 + 100 + 200, 2*25 - 200}},
		"flat": {
			encode(pictureInput(float32Element, 0, 3, 2, 2), operation("Flatten", "y", "x")), "y", "none",
			[]float64{10, 20, 30, 40, 100, 100, 100, 100, 200, 200, 200, 200},
		},
	} {
		s, err := start(t, c.model, c.layer, c.norm)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		got := make([]float32, s.Len())
		err = s.Extract(t.Context(), pictures[:1], tiny, Mean, [][]float32{got})
		if err != nil || !slices.EqualFunc(got, c.want, func(a float32, b float64) bool { return math.Abs(float64(a)-b) < 1e-5 }) {
			t.Errorf("%s: %v, want %v (%v)", name, got, c.want, err)
		}
	}
}

// The first picture's red values are 10, 20, 30 and 40, and its others constant.
func TestPoolings(t *testing.T) {
	for _, model := range [][]byte{identity(float32Element, 0, 3, 0, 0), identity(float32Element, 0, 0, 0, 3)} {
		s, err := start(t, model, "y", "none")
		if err != nil {
			t.Fatal(err)
		}
		for name, c := range map[string]struct {
			pool Pool
			red  float64
		}{
			"SPoC": {Mean, 25}, "MAC": {Max, 40}, "GeM": {GeneralisedMean(3), 10 * math.Cbrt(25)},
			"GeM at 1": {GeneralisedMean(1), 25}, "GeM at 1000": {GeneralisedMean(1000), 40 * math.Pow(0.25, 0.001)},
		} {
			for _, size := range []raster.Size{tiny, {H: 1, W: 4}} {
				got := make([]float32, 3)
				err := s.Extract(t.Context(), pictures[:1], size, c.pool, [][]float32{got})
				if err != nil || math.Abs(float64(got[0])-c.red) > 1e-4 || got[1] != 100 || got[2] != 200 {
					t.Errorf("%s at %v: %v, want %v, 100, 200 (%v)", name, size, got, c.red, err)
				}
			}
		}
	}
	if got := GeneralisedMean(3)([]float64{-5, 0}); math.Abs(got-1e-6) > 1e-12 {
		t.Errorf("GeM of values below its floor is %v", got)
	}
}

func TestALayerThatGrowsWithThePictureIsRefused(t *testing.T) {
	s, err := start(t, encode(pictureInput(float32Element, 0, 3, 0, 0), operation("Flatten", "y", "x")), "y", "none")
	if err != nil {
		t.Fatal(err)
	}
	err = s.Extract(t.Context(), [][]uint8{slices.Concat(pictures...)}, raster.Size{H: 4, W: 2}, Mean, [][]float32{make([]float32, s.Len())})
	if err == nil || !strings.Contains(err.Error(), "changes its length") {
		t.Error(err)
	}
}

func TestWeightFilesNeedARecentRuntime(t *testing.T) {
	here, _ := os.Getwd()
	if err := checkWeightFiles("1.20.1", t.TempDir()); err == nil || !strings.Contains(err.Error(), "1.21") {
		t.Errorf("1.20.1: %v", err)
	}
	if err := errors.Join(checkWeightFiles("1.21.0", t.TempDir()), checkWeightFiles("2.0", t.TempDir()), checkWeightFiles("1.10.0", here)); err != nil {
		t.Error(err)
	}
	if s, err := start(t, classifier(), "y", ""); err != nil || !strings.HasPrefix(s.api.version, "1.") {
		t.Errorf("the library's version was not read (%v)", err)
	}
}

func TestFixedBatchKeepsPicturesApart(t *testing.T) {
	s, err := start(t, identity(float32Element, 3, 3, 2, 2), "y", "none")
	if err != nil {
		t.Fatal(err)
	}
	got := make([]float32, 6)
	if err := s.Extract(t.Context(), pictures, tiny, Mean, [][]float32{got[:3], got[3:]}); err != nil || !slices.Equal(got, []float32{25, 100, 200, 0, 0, 255}) {
		t.Errorf("%v, %v", got, err)
	}
}

func TestFailuresAreErrors(t *testing.T) {
	picture := pictureInput(float32Element, 0, 3, 2, 2)
	for want, model := range map[string][]byte{
		"NoSuchOperator":             encode(picture, operation("NoSuchOperator", "y", "x")),
		"does not hold real numbers": encode(picture, operation("Shape", "y", "x")),
		"has the shape [2 2 3 1]":    encode(picture, operation("Transpose", "y", "x")),
	} {
		if _, err := start(t, model, "y", ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %q", err, want)
		}
	}
}

// Whether a run ends before or after it is told to stop, nothing may be freed twice
// or too early.
func TestCancelling(t *testing.T) {
	s, err := start(t, classifier(), "y", "")
	if err != nil {
		t.Fatal(err)
	}
	for range 200 {
		ctx, cancel := context.WithCancel(t.Context())
		go cancel()
		if err := s.Extract(ctx, pictures[:1], tiny, Mean, [][]float32{make([]float32, s.Len())}); err != nil && !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
	}
}
