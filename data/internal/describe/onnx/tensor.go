package onnx

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"unsafe"

	"ranklab/data/internal/describe/raster"
	"ranklab/internal/suggest"
)

// element is a tensor's type, numbered as in onnx.proto.
type element int32

const (
	float32Element element = 1
	uint8Element   element = 2
	float16Element element = 10
	float64Element element = 11
)

// tensor is a view of memory that onnxruntime owns.
type tensor struct {
	element element
	shape   []int64
	data    unsafe.Pointer
}

func (t tensor) len() int {
	n := 1
	for _, side := range t.shape {
		n *= int(side)
	}
	return n
}

func entries[T any](t tensor) []T { return unsafe.Slice((*T)(t.data), t.len()) }

// Norm is how a network wants its pixels: (value − mean)/scale, by its own channels.
type Norm struct {
	bgr         bool
	mean, scale [3]float32
	Help        string
}

var norms = map[string]Norm{
	"torch": {false, [3]float32{0.485 * 255, 0.456 * 255, 0.406 * 255}, [3]float32{0.229 * 255, 0.224 * 255, 0.225 * 255},
		"RGB, standardised by ImageNet's mean and deviation: torchvision, timm"},
	"caffe": {true, [3]float32{104, 117, 123}, [3]float32{1, 1, 1}, "BGR from 0 to 255, minus the mean: Caffe, Keras' VGG and ResNet"},
	"tf":    {false, [3]float32{127.5, 127.5, 127.5}, [3]float32{127.5, 127.5, 127.5}, "RGB from −1 to 1: Inception, MobileNet"},
	"unit":  {false, [3]float32{}, [3]float32{255, 255, 255}, "RGB from 0 to 1"},
	"none":  {false, [3]float32{}, [3]float32{1, 1, 1}, "RGB from 0 to 255, for a network that scales them itself"},
}

// Norms names the normalisations that the network can take, its default first.
func (m *Model) Norms() []string {
	_, usual, _ := m.Norm("")
	return append([]string{usual}, slices.DeleteFunc(slices.Sorted(maps.Keys(norms)), func(name string) bool {
		_, _, err := m.Norm(name)
		return name == usual || err != nil
	})...)
}

// Norm returns the named normalisation and its name. The empty name means torch,
// or none for a network that takes bytes.
func (m *Model) Norm(name string) (Norm, string, error) {
	takesBytes := m.input.element == uint8Element
	if name == "" {
		name = map[bool]string{false: "torch", true: "none"}[takesBytes]
	}
	norm, known := norms[name]
	if !known {
		return norm, name, suggest.Unknown("norm", name, slices.Sorted(maps.Keys(norms)))
	}
	if takesBytes && name != "none" {
		return norm, name, fmt.Errorf("it takes bytes, which norm=%s does not give: use norm=none", name)
	}
	return norm, name, nil
}

// fill writes a batch of pictures into the input tensor.
func (in input) fill(t tensor, pictures [][]uint8, norm Norm) {
	switch in.element {
	case float16Element:
		fillAs(in, entries[uint16](t), pictures, norm, toHalf)
	case uint8Element:
		fillAs(in, entries[uint8](t), pictures, norm, func(v float32) uint8 { return uint8(v) })
	default:
		fillAs(in, entries[float32](t), pictures, norm, func(v float32) float32 { return v })
	}
}

// fillAs repeats the last picture to make up a fixed batch.
func fillAs[T any](in input, out []T, pictures [][]uint8, norm Norm, convert func(float32) T) {
	area := in.size.Area()
	perPixel, perChannel := 1, area
	if in.channelsLast {
		perPixel, perChannel = in.channels, 1
	}
	for c := range in.channels {
		var table [256]T
		for v := range table {
			table[v] = convert((float32(v) - norm.mean[c]) / norm.scale[c])
		}
		source := c
		if norm.bgr {
			source = 2 - c
		}
		for k := range in.batch {
			pixels, plane := pictures[min(k, len(pictures)-1)], out[k*in.channels*area+c*perChannel:]
			for i := range area {
				v := pixels[4*i+source]
				if in.channels == 1 {
					v = raster.Grey(pixels[4*i], pixels[4*i+1], pixels[4*i+2])
				}
				plane[i*perPixel] = table[v]
			}
		}
	}
}

// toHalf rounds a value within float16's range to the nearest, ties to even.
func toHalf(v float32) uint16 {
	// Scaling by 2⁻¹¹² moves the exponent to float16's bias, subnormals included.
	bits := math.Float32bits(v * 0x1p-112)
	magnitude := bits &^ (1 << 31)
	return uint16(bits>>31<<15 | (magnitude+0xfff+magnitude>>13&1)>>13)
}

func fromHalf(h uint16) float64 {
	if h&0x7c00 == 0x7c00 { // infinite or NaN, and refused either way
		return math.NaN()
	}
	return float64(math.Float32frombits(uint32(h>>15)<<31|uint32(h&0x7fff)<<13)) * 0x1p112
}
