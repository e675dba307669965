package array

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"unsafe"
)

// Element is the type of a stored number.
type Element struct {
	Class     byte // 'f', 'i', 'u', or 'b' for bfloat16
	Size      int  // in bytes
	BigEndian bool
}

// Common elements. Every supported processor is little-endian.
var (
	Float32 = Element{Class: 'f', Size: 4}
	Float64 = Element{Class: 'f', Size: 8}
	Uint8   = Element{Class: 'u', Size: 1}
	Int64   = Element{Class: 'i', Size: 8}
	// BFloat16 is the upper half of a float32.
	BFloat16 = Element{Class: 'b', Size: 2}
)

// Valid reports whether the element can be decoded.
func (e Element) Valid() bool {
	switch e.Size {
	case 1:
		return e.Class == 'i' || e.Class == 'u'
	case 2, 4, 8:
		return e.Class == 'i' || e.Class == 'u' || e.Class == 'f' || e == BFloat16
	}
	return false
}

// IsWhole reports whether the element is an integer.
func (e Element) IsWhole() bool { return e.Class == 'i' || e.Class == 'u' }

func (e Element) String() string {
	return fmt.Sprint(map[byte]string{'f': "float", 'b': "bfloat", 'i': "int", 'u': "uint"}[e.Class], 8*e.Size)
}

type number interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

// Decode converts the elements in raw, whose bytes it may reorder, to dst.
func Decode[T number](dst []T, raw []byte, e Element) {
	if len(dst) == 0 {
		return
	}
	raw = raw[:len(dst)*e.Size]
	if e.BigEndian {
		swap(raw, e.Size)
	}
	switch e.Class {
	case 'f':
		decodeFloats(dst, raw, e.Size)
	case 'b':
		for i := range dst {
			dst[i] = T(math.Float32frombits(uint32(binary.LittleEndian.Uint16(raw[2*i:])) << 16))
		}
	case 'i':
		decodeIntegers[int8, int16, int32, int64](dst, raw, e.Size)
	default:
		decodeIntegers[uint8, uint16, uint32, uint64](dst, raw, e.Size)
	}
}

func decodeFloats[T number](dst []T, raw []byte, size int) {
	switch size {
	case 2:
		for i := range dst {
			dst[i] = T(half(binary.LittleEndian.Uint16(raw[2*i:])))
		}
	case 4:
		convert[float32](dst, raw)
	default:
		convert[float64](dst, raw)
	}
}

func decodeIntegers[I1, I2, I4, I8, T number](dst []T, raw []byte, size int) {
	switch size {
	case 1:
		convert[I1](dst, raw)
	case 2:
		convert[I2](dst, raw)
	case 4:
		convert[I4](dst, raw)
	default:
		convert[I8](dst, raw)
	}
}

func convert[From, To number](dst []To, raw []byte) {
	for i, v := range unsafe.Slice((*From)(unsafe.Pointer(&raw[0])), len(dst)) {
		dst[i] = To(v)
	}
}

func swap(raw []byte, size int) {
	switch size {
	case 2:
		for pair := range slices.Chunk(raw, 2) {
			pair[0], pair[1] = pair[1], pair[0]
		}
	case 4:
		for i := 0; i < len(raw); i += 4 {
			binary.LittleEndian.PutUint32(raw[i:], bits.ReverseBytes32(binary.LittleEndian.Uint32(raw[i:])))
		}
	case 8:
		for i := 0; i < len(raw); i += 8 {
			binary.LittleEndian.PutUint64(raw[i:], bits.ReverseBytes64(binary.LittleEndian.Uint64(raw[i:])))
		}
	}
}

// half widens an IEEE 754 binary16 number. Scaling by 2¹¹² corrects the
// exponent's bias, for subnormal numbers too.
func half(h uint16) float32 {
	shifted := uint32(h&0x8000)<<16 | uint32(h&0x7fff)<<13
	if h&0x7c00 == 0x7c00 {
		return math.Float32frombits(shifted | 0x7f800000)
	}
	return math.Float32frombits(shifted) * 0x1p112
}
