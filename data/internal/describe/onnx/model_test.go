package onnx

import (
	"math"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"ranklab/data/internal/describe/raster"
)

func integer(number protowire.Number, v int) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.VarintType), uint64(v))
}

func text(number protowire.Number, s string) []byte { return encodeField(number, []byte(s)) }

func message(number protowire.Number, fields ...[]byte) []byte {
	return encodeField(number, slices.Concat(fields...))
}

// pictureInput declares the input "x". A side of 0 is free.
func pictureInput(kind element, shape ...int) []byte {
	var sides [][]byte
	for _, side := range shape {
		if side == 0 {
			sides = append(sides, message(shapeDimension))
		} else {
			sides = append(sides, message(shapeDimension, integer(dimensionValue, side)))
		}
	}
	return message(graphInput, text(valueName, "x"),
		message(valueType, message(typeTensor, integer(tensorElement, int(kind)), message(tensorShape, sides...))))
}

func operation(operator, output string, inputs ...string) []byte {
	fields := [][]byte{text(nodeOpType, operator), text(nodeOutput, output)}
	for _, input := range inputs {
		fields = append(fields, text(nodeInput, input))
	}
	return message(graphNode, fields...)
}

// weightsIn declares "w", a 2×3×1×1 float32 tensor that is kept in a file.
func weightsIn(file string) []byte {
	const dims, dataType, dataLocation = 1, 2, 14
	return message(graphInitializer, text(tensorName, "w"), integer(dataType, 1), integer(dataLocation, 1),
		integer(dims, 2), integer(dims, 3), integer(dims, 1), integer(dims, 1),
		message(tensorExternalData, text(entryKey, "location"), text(entryValue, file)))
}

// encode makes a model of IR version 7 and operator set 13, whose output is "y".
func encode(graph ...[]byte) []byte {
	return slices.Concat(integer(1, 7), message(8, integer(2, 13)),
		message(modelGraph, slices.Concat(graph...), message(graphOutput, text(valueName, "y"))))
}

func classifier() []byte {
	return encode(pictureInput(float32Element, 0, 3, 0, 2), weightsIn("weights.bin"),
		operation("Shape", "size", "x"), operation("Neg", "constant", "w"),
		operation("Relu", "hidden", "x"), operation("Dropout", "dropped", "hidden"),
		operation("Conv", "scores", "dropped", "w"), operation("Softmax", "y", "scores"))
}

func mustParse(t *testing.T, content []byte) *Model {
	t.Helper()
	m, err := Parse(content)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestOutline(t *testing.T) {
	m := mustParse(t, classifier())
	want := []Layer{{"hidden", "Relu"}, {"dropped", "Dropout"}, {"scores", "Conv"}, {"y", "Softmax"}}
	if !slices.Equal(m.Layers(), want) || m.LastHidden() != "hidden" || !slices.Equal(m.WeightFiles, []string{"weights.bin"}) {
		t.Errorf("layers %v, last hidden %q, weights %q", m.Layers(), m.LastHidden(), m.WeightFiles)
	}
	if err := m.CheckLayer("hiden"); err == nil || !strings.Contains(err.Error(), `mean "hidden"`) || !strings.Contains(err.Error(), `"scores" (Conv)`) {
		t.Errorf("a mistyped layer: %v", err)
	}
	if size, err := m.Size(raster.Size{}); err != nil || size != (raster.Size{H: 224, W: 2}) {
		t.Errorf("size %v, %v", size, err)
	}
	if _, err := m.Size(raster.Size{H: 4, W: 3}); err == nil {
		t.Error("a fixed width was overridden")
	}
	if cut := mustParse(t, m.cutAt("hidden")); cut.Output != "hidden" || len(cut.nodes) != 3 {
		t.Errorf("the cut model ends in %q after %d nodes", cut.Output, len(cut.nodes))
	}
}

func TestNamedLayers(t *testing.T) {
	picture, trunk := pictureInput(float32Element, 0, 0, 0, 0), operation("Relu", "map", "x")
	head := slices.Concat(operation("GlobalAveragePool", "pooled", "map"), operation("Flatten", "h", "pooled"), operation("MatMul", "product", "h", "W"))
	for name, c := range map[string]struct {
		rest            []byte
		hidden, lastMap string
	}{
		"bias last":  {slices.Concat(head, operation("Add", "y", "product", "bias")), "h", "map"},
		"bias first": {slices.Concat(head, operation("Add", "y", "bias", "product")), "h", "map"},
		"no head": {slices.Concat(operation("MaxPool", "a", "map"), operation("Conv", "b", "a", "W"),
			operation("Conv", "c", "b", "W"), operation("Conv", "y", "c", "W")), "c", ""},
	} {
		if m := mustParse(t, encode(picture, trunk, c.rest)); m.LastHidden() != c.hidden || m.LastMap() != c.lastMap {
			t.Errorf("%s: last-hidden is %q and last-map %q", name, m.LastHidden(), m.LastMap())
		}
	}
}

func TestANetworkOffersTheNormsThatItCanTake(t *testing.T) {
	for kind, want := range map[element]string{float32Element: "torch caffe none tf unit", uint8Element: "none"} {
		if got := strings.Join(mustParse(t, identity(kind, 1, 3, 2, 2)).Norms(), " "); got != want {
			t.Errorf("%v: %s", kind, got)
		}
	}
}

func TestRefusals(t *testing.T) {
	picture := pictureInput(float32Element, 1, 3, 8, 8)
	for want, content := range map[string][]byte{
		"not an ONNX model":      []byte("version https://git-lfs.github.com/spec/v1"),
		"cut short":              classifier()[:60],
		"takes 2 inputs":         encode(picture, picture),
		"not that of pictures":   encode(pictureInput(float32Element, 1, 784)),
		"the limits are":         encode(pictureInput(float32Element, 1, 3, 1<<20, 1<<20)),
		"not float32":            encode(pictureInput(7, 1, 3, 8, 8)),
		"outside its own folder": encode(picture, weightsIn("../weights.bin")),
	} {
		if _, err := Parse(content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %q", err, want)
		}
	}
}

func TestHalfPrecision(t *testing.T) {
	// IEEE 754's own encodings; the last two lie halfway and round to even.
	for v, want := range map[float32]uint16{0: 0, 1: 0x3c00, -2: 0xc000, 65504: 0x7bff, 0x1p-24: 1, 2049: 0x6800, 2051: 0x6802} {
		if got := toHalf(v); got != want {
			t.Errorf("toHalf(%v) = %#x, want %#x", v, got, want)
		}
	}
	for h := range 1 << 16 {
		if v := fromHalf(uint16(h)); math.IsNaN(v) != (h&0x7c00 == 0x7c00) || !math.IsNaN(v) && toHalf(float32(v)) != uint16(h) {
			t.Fatalf("%#x reads as %v", h, v)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(classifier())
	f.Add(encode(pictureInput(uint8Element, 2, 4, 4, 3), operation("Add", "y", "z", "x"), operation("Relu", "z", "y")))
	f.Fuzz(func(t *testing.T, content []byte) {
		m, err := Parse(content)
		if err != nil {
			return
		}
		for _, layer := range append(m.Layers(), Layer{Name: m.LastHidden()}) {
			if m.CheckLayer(layer.Name) != nil {
				continue
			}
			if cut := mustParse(t, m.cutAt(layer.Name)); cut.Output != layer.Name || cut.input != m.input {
				t.Errorf("cut at %q, it ends in %q", layer.Name, cut.Output)
			}
		}
	})
}
