// Package onnx takes picture features from any tensor of an ONNX network. It reads
// and cuts the model itself, and loads onnxruntime only to run it.
package onnx

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"ranklab/data/internal/describe/raster"
)

// Revision is raised whenever the values change.
const Revision = 1

const (
	largestBatch = 1024
	mostNodes    = 1 << 20
)

// Model is a network that takes pictures.
type Model struct {
	// Output is the network's own first output.
	Output string
	// WeightFiles lists the files beside the model that hold its weights, sorted.
	WeightFiles []string

	content []byte
	input   input
	nodes   []node
}

type input struct {
	name         string
	element      element
	batch        int
	channels     int
	channelsLast bool
	size         raster.Size // 0 where the network leaves it free
}

type node struct {
	operator        string
	inputs, outputs []string
}

// Parse reads the outline of a model, and keeps content.
func Parse(content []byte) (*Model, error) {
	var (
		d         decoder
		m         = &Model{content: content}
		inputs    [][]byte
		constants = map[string]bool{}
		files     = map[string]bool{}
	)
	for f := range d.fields(d.find(content, modelGraph).content) {
		switch {
		case max(len(m.nodes), len(inputs)) > mostNodes:
			return nil, fmt.Errorf("it has more than %d nodes", mostNodes)
		case f.number == graphNode:
			m.nodes = append(m.nodes, d.node(f.content))
		case f.number == graphInput:
			inputs = append(inputs, f.content)
		case f.number == graphOutput && m.Output == "":
			m.Output = d.text(f.content, valueName)
		case f.number == graphInitializer:
			constants[d.text(f.content, tensorName)] = true
			if file, external := d.weightFile(f.content); external {
				files[file] = true
			}
		}
	}
	// Older models list their weights among the inputs.
	inputs = slices.DeleteFunc(inputs, func(value []byte) bool { return constants[d.text(value, valueName)] })
	if d.err != nil || m.Output == "" {
		return nil, errMalformed
	}
	if len(inputs) != 1 {
		return nil, fmt.Errorf("it takes %d inputs, and a picture must be the only one", len(inputs))
	}
	m.WeightFiles = slices.Sorted(maps.Keys(files))
	for _, file := range m.WeightFiles {
		if !filepath.IsLocal(file) {
			return nil, fmt.Errorf("it keeps weights in %q, outside its own folder", file)
		}
	}
	var err error
	m.input, err = d.input(inputs[0])
	return m, err
}

func (d *decoder) node(message []byte) (n node) {
	for f := range d.fields(message) {
		switch {
		case len(f.content) == 0: // an optional input or output that is left out
		case f.number == nodeInput:
			n.inputs = append(n.inputs, string(f.content))
		case f.number == nodeOutput:
			n.outputs = append(n.outputs, string(f.content))
		case f.number == nodeOpType:
			n.operator = string(f.content)
		}
	}
	return n
}

func (d *decoder) weightFile(tensor []byte) (file string, external bool) {
	for f := range d.fields(tensor) {
		if f.number == tensorExternalData && d.text(f.content, entryKey) == "location" {
			return d.text(f.content, entryValue), true
		}
	}
	return "", false
}

func (d *decoder) input(value []byte) (input, error) {
	tensor := d.find(value, valueType, typeTensor).content
	in := input{name: d.text(value, valueName), element: element(d.find(tensor, tensorElement).integer)}
	var shape []int
	for f := range d.fields(d.find(tensor, tensorShape).content) {
		if f.number == shapeDimension {
			shape = append(shape, max(0, int(d.find(f.content, dimensionValue).integer)))
		}
	}
	isChannels := func(n int) bool { return n == 1 || n == 3 }
	switch {
	case d.err != nil:
		return in, d.err
	case len(shape) == 4 && isChannels(shape[1]):
		in.channels, in.size = shape[1], raster.Size{H: shape[2], W: shape[3]}
	case len(shape) == 4 && isChannels(shape[3]):
		in.channels, in.size, in.channelsLast = shape[3], raster.Size{H: shape[1], W: shape[2]}, true
	case len(shape) == 4 && shape[1] == 0: // the channels are left free too
		in.channels, in.size = 3, raster.Size{H: shape[2], W: shape[3]}
	case len(shape) == 4 && shape[3] == 0 && shape[1] == shape[2]:
		in.channels, in.size, in.channelsLast = 3, raster.Size{H: shape[1], W: shape[2]}, true
	default:
		return in, fmt.Errorf("its input has the shape %v, not that of pictures: [n 3 height width] or [n height width 3]", shape[:min(len(shape), 8)])
	}
	if in.batch = max(1, shape[0]); in.batch > largestBatch || max(in.size.H, in.size.W) > raster.MaxSide {
		return in, fmt.Errorf("its input has the shape %v: the limits are %d pictures and %d pixels a side", shape, largestBatch, raster.MaxSide)
	}
	if !slices.Contains([]element{float32Element, float16Element, uint8Element}, in.element) {
		return in, errors.New("its input is not float32, float16 or uint8")
	}
	return in, nil
}

// Size returns the size of the pictures that the network is to get: its own, else
// the wanted one, else 224×224. wanted may be zero.
func (m *Model) Size(wanted raster.Size) (raster.Size, error) {
	size, own := wanted, m.input.size
	if wanted == (raster.Size{}) {
		size = raster.Size{H: 224, W: 224}
	}
	if own.H > 0 {
		size.H = own.H
	}
	if own.W > 0 {
		size.W = own.W
	}
	if wanted != (raster.Size{}) && wanted != size {
		return size, fmt.Errorf("it takes pictures of size %v, not %v", size, wanted)
	}
	return size, nil
}

// HasFixedSize reports whether the network sets its pictures' height or width.
func (m *Model) HasFixedSize() bool { return m.input.size != raster.Size{} }

// cutAt returns the model with layer as its only output, and without the nodes
// after it, which would cost time and might refuse another picture size.
func (m *Model) cutAt(layer string) []byte {
	producers := m.producers()
	last := producers[layer]
	for i := 0; i <= last; i++ { // more are needed only if the nodes are out of order
		for _, name := range m.nodes[i].inputs {
			last = max(last, producers[name])
		}
	}
	var (
		d       decoder
		kept    [][]byte
		nodes   int
		outputs = encodeField(graphOutput, encodeField(valueName, []byte(layer)))
		length  = len(outputs)
	)
	for f := range d.fields(d.find(m.content, modelGraph).content) {
		if f.number == graphNode {
			nodes++
		}
		if f.number != graphOutput && (f.number != graphNode || nodes <= last+1) {
			kept, length = append(kept, f.whole), length+len(f.whole)
		}
	}
	var head []byte
	for f := range d.fields(m.content) {
		if f.number != modelGraph {
			head = append(head, f.whole...)
		}
	}
	head = protowire.AppendVarint(protowire.AppendTag(head, modelGraph, protowire.BytesType), uint64(length))
	return slices.Concat(slices.Concat([][]byte{head}, kept, [][]byte{outputs})...)
}
