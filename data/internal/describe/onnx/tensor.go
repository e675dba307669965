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

func entries[T any](t tensor) []T {
	n := int64(1)
	for _, side := range t.shape {
		n *= side
	}
	return unsafe.Slice((*T)(t.data), n)
}

// Norm is how a network wants its pixels: (value − mean)/scale, by its own channels.
type Norm struct {
	bgr         bool
	mean, scale [3]float32
}

var norms = map[string]Norm{
	"torch": {false, [3]float32{0.485 * 255, 0.456 * 255, 0.406 * 255}, [3]float32{0.229 * 255, 0.224 * 255, 0.225 * 255}},
	"caffe": {true, [3]float32{104, 117, 123}, [3]float32{1, 1, 1}},
	"tf":    {false, [3]float32{127.5, 127.5, 127.5}, [3]float32{127.5, 127.5, 127.5}},
	"unit":  {false, [3]float32{}, [3]float32{255, 255, 255}},
	"none":  {false, [3]float32{}, [3]float32{1, 1, 1}},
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

// pooling says where a picture's values lie in its part of the output.
type pooling struct {
	channels, positions int
	channelsLast        bool
}

// newPooling reads the shape of an output. Of a spatial one's axes, the two whose
// ratio is nearer the picture's are the positions. A sequence is [n, tokens, channels].
func newPooling(t tensor, in input) (pooling, error) {
	if !slices.Contains([]element{float32Element, float16Element, float64Element}, t.element) {
		return pooling{}, fmt.Errorf("does not hold real numbers (its ONNX type is %d)", t.element)
	}
	shape := t.shape
	if len(shape) == 1 && in.batch == 1 {
		shape = []int64{1, shape[0]}
	}
	if len(shape) < 2 || len(shape) > 4 || int(shape[0]) != in.batch || slices.Contains(shape, 0) {
		return pooling{}, fmt.Errorf("has the shape %v, which is not a vector, a sequence or a map for each of %d pictures", t.shape, in.batch)
	}
	switch len(shape) {
	case 2:
		return pooling{int(shape[1]), 1, false}, nil
	case 3:
		return pooling{int(shape[2]), int(shape[1]), true}, nil
	}
	misfit := func(h, w int64) float64 {
		return math.Abs(math.Log(float64(h*int64(in.size.W)) / float64(w*int64(in.size.H))))
	}
	if misfit(shape[1], shape[2]) < misfit(shape[2], shape[3]) {
		return pooling{int(shape[3]), int(shape[1] * shape[2]), true}, nil
	}
	return pooling{int(shape[1]), int(shape[2] * shape[3]), false}, nil
}

// average fills each row with its picture's mean over the positions.
func (p pooling) average(t tensor, rows [][]float32) {
	switch t.element {
	case float16Element:
		averageAs(p, entries[uint16](t), rows, fromHalf)
	case float64Element:
		averageAs(p, entries[float64](t), rows, func(v float64) float64 { return v })
	default:
		averageAs(p, entries[float32](t), rows, func(v float32) float64 { return float64(v) })
	}
}

func averageAs[T any](p pooling, values []T, rows [][]float32, convert func(T) float64) {
	perPosition, perChannel := 1, p.positions
	if p.channelsLast {
		perPosition, perChannel = p.channels, 1
	}
	for k, row := range rows {
		for c := range row {
			plane, sum := values[k*p.channels*p.positions+c*perChannel:], 0.0
			for i := range p.positions {
				sum += convert(plane[i*perPosition])
			}
			row[c] = float32(sum / float64(p.positions))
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
