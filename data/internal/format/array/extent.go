package array

import (
	"hash/crc32"
	"io"
	"os"

	"ranklab/internal/linalg"
	"ranklab/internal/mapped"
	"ranklab/internal/memory"
)

// Extent says where a variable's elements lie, one after another and uncompressed.
type Extent struct {
	File   io.ReaderAt
	Offset int64
	// CRC, unless it is zero, is the CRC-32 of the file's bytes [From, To).
	CRC      uint32
	From, To int64
}

// InPlace returns the variable as a mapped, read-only matrix with a sample in each
// row. It returns one without rows if the file does not hold it in that very form,
// or cannot be mapped.
func (v *Variable) InPlace(axis Axis) (linalg.Matrix, error) {
	file, onDisk := v.Extent.File.(*os.File)
	if !onDisk || v.Kind != Numeric || v.Element != Float32 || v.ColumnMajor != bool(axis) || v.ColumnMajor && len(v.Shape) > 2 {
		return linalg.Matrix{}, nil
	}
	content, err := mapped.Input(file, memory.CanMap)
	if err != nil {
		return linalg.Matrix{}, nil //nolint:nilerr // it can still be read
	}
	e, length := v.Extent, 4*int64(v.Len())
	if max(e.Offset+length, e.To) > int64(len(content)) || e.CRC != 0 && crc32.ChecksumIEEE(content[e.From:e.To]) != e.CRC {
		return linalg.Matrix{}, v.Errorf("%w", ErrTruncated)
	}
	rows, cols := v.Size(axis)
	return linalg.Matrix{Rows: rows, Cols: cols, Data: mapped.Floats(content[e.Offset:][:length])}, nil
}
