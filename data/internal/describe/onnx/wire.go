package onnx

import (
	"errors"
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

// Field numbers, from onnx.proto.
const (
	modelGraph = 7

	graphNode        = 1
	graphInitializer = 5
	graphInput       = 11
	graphOutput      = 12

	nodeInput  = 1
	nodeOutput = 2
	nodeOpType = 4

	tensorName         = 8
	tensorExternalData = 13
	entryKey           = 1
	entryValue         = 2

	valueName      = 1
	valueType      = 2
	typeTensor     = 1
	tensorElement  = 1
	tensorShape    = 2
	shapeDimension = 1
	dimensionValue = 1
)

var errMalformed = errors.New("it is not an ONNX model, or it is cut short")

// field is one field of a protocol buffer message.
type field struct {
	number  protowire.Number
	whole   []byte // as stored, tag included
	content []byte // of a string or message
	integer uint64
}

// decoder remembers whether any message that it walked was malformed.
type decoder struct{ err error }

func (d *decoder) fields(message []byte) iter.Seq[field] {
	return func(yield func(field) bool) {
		for len(message) > 0 {
			number, kind, start := protowire.ConsumeTag(message)
			if start < 0 || kind == protowire.StartGroupType {
				d.err = errMalformed
				return
			}
			length := protowire.ConsumeFieldValue(number, kind, message[start:])
			if length < 0 {
				d.err = errMalformed
				return
			}
			f := field{number: number, whole: message[:start+length]}
			switch kind {
			case protowire.BytesType:
				f.content, _ = protowire.ConsumeBytes(message[start:])
			case protowire.VarintType:
				f.integer, _ = protowire.ConsumeVarint(message[start:])
			}
			if message = message[start+length:]; !yield(f) {
				return
			}
		}
	}
}

// find follows a path of field numbers. A field that is absent is empty.
func (d *decoder) find(message []byte, path ...protowire.Number) field {
	found := field{content: message}
	for _, number := range path {
		message, found = found.content, field{}
		for f := range d.fields(message) {
			if f.number == number {
				found = f
			}
		}
	}
	return found
}

func (d *decoder) text(message []byte, number protowire.Number) string {
	return string(d.find(message, number).content)
}

func encodeField(number protowire.Number, content []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), content)
}
