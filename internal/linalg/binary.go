package linalg

import (
	"encoding/binary"
	"errors"
	"unsafe"
)

// Bytes returns the storage of values as bytes. Every supported platform is
// little-endian, so they are portable.
func Bytes[T float32 | float64 | uint64 | int32 | int64 | ~uint8](values []T) []byte {
	var element T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(element)))
}

// MarshalBinary writes the shape as two uint64, then the entries.
func (m Dense[T]) MarshalBinary() ([]byte, error) {
	entries := Bytes(m.Data)
	out := make([]byte, 0, 16+len(entries))
	out = binary.LittleEndian.AppendUint64(out, uint64(m.Rows))
	out = binary.LittleEndian.AppendUint64(out, uint64(m.Cols))
	return append(out, entries...), nil
}

// UnmarshalBinary reads what MarshalBinary wrote.
func (m *Dense[T]) UnmarshalBinary(stored []byte) error {
	if len(stored) < 16 {
		return errors.New("a stored matrix is cut short")
	}
	var element T
	rows, cols := binary.LittleEndian.Uint64(stored), binary.LittleEndian.Uint64(stored[8:])
	if rows >= 1<<30 || cols >= 1<<30 || rows*cols*uint64(unsafe.Sizeof(element)) != uint64(len(stored)-16) {
		return errors.New("a stored matrix does not have the size that it claims")
	}
	*m = New[T](int(rows), int(cols))
	copy(Bytes(m.Data), stored[16:])
	return nil
}
