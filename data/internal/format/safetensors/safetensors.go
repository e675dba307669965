// Package safetensors reads .safetensors files.
package safetensors

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/nlpodyssey/safetensors"

	"ranklab/data/internal/format/array"
)

const maxHeader = 1 << 24

var elements = map[safetensors.DType]array.Element{
	safetensors.BOOL: array.Uint8, safetensors.BF16: array.BFloat16,
	safetensors.F16: {Class: 'f', Size: 2}, safetensors.F32: array.Float32, safetensors.F64: array.Float64,
	safetensors.I8: {Class: 'i', Size: 1}, safetensors.I16: {Class: 'i', Size: 2}, safetensors.I32: {Class: 'i', Size: 4}, safetensors.I64: array.Int64,
	safetensors.U8: array.Uint8, safetensors.U16: {Class: 'u', Size: 2}, safetensors.U32: {Class: 'u', Size: 4}, safetensors.U64: {Class: 'u', Size: 8},
}

// Read describes a file's tensors. The library decodes the header alone, so that
// the values are read straight into their place.
func Read(r io.ReaderAt, size int64) (variables []*array.Variable, err error) {
	defer array.Recover(&err)
	file := io.NewSectionReader(r, 0, size)
	var length int64
	if err := binary.Read(file, binary.LittleEndian, &length); err != nil {
		return nil, array.Cause(err)
	}
	if err := array.CheckHeld(length, size-8); err != nil {
		return nil, err
	}
	if length > maxHeader {
		return nil, array.ErrVariables
	}
	var header safetensors.Metadata
	if err := json.NewDecoder(io.LimitReader(file, length)).Decode(&header); err != nil {
		return nil, fmt.Errorf("its header cannot be read (%.200s): save it again, with numbers of 16 bits or more", err.Error())
	}
	tensors, start := header.Tensors(), 8+length
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		v, err := describe(name, tensors[name], io.NewSectionReader(r, start, size-start))
		if err != nil {
			return nil, v.Errorf("%w", err)
		}
		v.Extent = array.Extent{File: r, Offset: start + int64(tensors[name].DataOffsets[0])}
		variables = append(variables, v)
	}
	return variables, nil
}

func describe(name string, info *safetensors.TensorInfo, values *io.SectionReader) (*array.Variable, error) {
	e := elements[info.DType]
	v := &array.Variable{Name: name, Type: e.String(), Kind: array.Numeric, Element: e}
	for _, n := range info.Shape {
		v.Shape = append(v.Shape, int(n))
	}
	if err := array.CheckShape(v.Shape); err != nil {
		return v, err
	}
	from, to, length := int64(info.DataOffsets[0]), int64(info.DataOffsets[1]), int64(v.Len())*int64(e.Size)
	if from < 0 || to-from != length {
		return v, fmt.Errorf("its header gives %s values %d bytes: %w", array.ShapeText(v.Shape), to-from, array.ErrTruncated)
	}
	v.Open = func() (io.Reader, error) { return io.NewSectionReader(values, from, length), nil }
	return v, array.CheckHeld(length, values.Size()-from)
}
