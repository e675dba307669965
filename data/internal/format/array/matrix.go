package array

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// Axis says along which axis of a variable the samples lie.
type Axis bool

// The two ways to lay out samples.
const (
	ByRows    Axis = false // the first axis
	ByColumns Axis = true  // the last
)

// blockValues is how many values are read at a time: few enough to stay in cache.
const blockValues = 1 << 17

// Size returns the number of samples and of values in each.
func (v *Variable) Size(axis Axis) (rows, cols int) {
	if len(v.Shape) == 0 {
		return 1, 1
	}
	rows = v.Shape[0]
	if axis == ByColumns {
		rows = v.Shape[len(v.Shape)-1]
	}
	return rows, v.Len() / max(rows, 1)
}

// NewMatrix allocates a matrix, or says that it does not fit.
func NewMatrix(rows, cols int) (linalg.Matrix, error) {
	if err := CheckShape([]int{rows, cols}); err != nil {
		return linalg.Matrix{}, err
	}
	if err := CheckMemory(4 * int64(rows) * int64(cols)); err != nil {
		return linalg.Matrix{}, err
	}
	return linalg.New[float32](rows, cols), nil
}

// CheckMatrix refuses a variable that is not made of numbers.
func (v *Variable) CheckMatrix() error {
	if v.Kind != Numeric && v.Kind != Sparse {
		return v.notA("a matrix of numbers")
	}
	return nil
}

// Matrix reads the variable with a sample in each row. Further axes are
// flattened, the last one fastest.
func (v *Variable) Matrix(ctx context.Context, axis Axis) (linalg.Matrix, error) {
	if err := v.CheckMatrix(); err != nil {
		return linalg.Matrix{}, err
	}
	m, err := NewMatrix(v.Size(axis))
	if err != nil {
		return m, v.Errorf("%w", err)
	}
	return m, v.ReadInto(ctx, m, axis)
}

// ReadInto is Matrix for a zeroed dst of the variable's Size.
func (v *Variable) ReadInto(ctx context.Context, dst linalg.Matrix, axis Axis) error {
	if err := v.CheckMatrix(); err != nil || len(dst.Data) == 0 {
		return err
	}
	if v.Kind == Sparse {
		s, err := v.SparseRows(ctx, axis)
		for i := range s.Rows {
			columns, values := s.Row(i)
			for k, j := range columns {
				dst.Row(i)[j] += values[k]
			}
		}
		return err
	}
	err := v.withReader(func(r io.Reader) error {
		if v.ColumnMajor == bool(axis) || dst.Rows == 1 || dst.Cols == 1 {
			return readStraight(ctx, r, v.Element, dst.Data)
		}
		return readTransposed(ctx, r, v.Element, dst)
	})
	if err == nil && v.ColumnMajor && len(v.Shape) > 2 {
		if axis == ByRows {
			reverseAxes(dst, v.Shape[1:])
		} else {
			reverseAxes(dst, v.Shape[:len(v.Shape)-1])
		}
	}
	return err
}

// withReader lends out the variable's bytes. It then reads on to the end of a
// stream, where checksums are verified.
func (v *Variable) withReader(read func(io.Reader) error) error {
	r, err := v.Open()
	if err != nil {
		return v.Errorf("%w", Cause(err))
	}
	if closer, ok := r.(io.Closer); ok {
		defer closer.Close()
	}
	if err = read(r); err == nil {
		if _, random := r.(io.ReaderAt); !random {
			_, err = io.Copy(io.Discard, io.LimitReader(r, 1<<16))
		}
	}
	if err != nil {
		return v.Errorf("%w", Cause(err))
	}
	return nil
}

// Cause puts a failure to read in the user's terms.
func Cause(err error) error {
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return ErrTruncated
	case isCorruption(err):
		return fmt.Errorf("%w: %w", err, ErrTruncated)
	}
	return err
}

// eachBlock calls do for blocks 0 to n-1 of size bytes, with a function that reads
// the block. Blocks of a stream come in order, and others in parallel.
func eachBlock(ctx context.Context, r io.Reader, n, size int, do func(i int, fill func([]byte) error) error) error {
	step := parallel.Follow(ctx, "reading", float64(n))
	defer step.End()
	if at, ok := r.(io.ReaderAt); ok {
		return parallel.Try(ctx, n, func(i int) error {
			defer step.Count(1)
			return do(i, func(p []byte) error {
				if got, err := at.ReadAt(p, int64(i)*int64(size)); got < len(p) {
					return err
				}
				return nil
			})
		})
	}
	fill := func(p []byte) error {
		_, err := io.ReadFull(r, p)
		return err
	}
	for i := range n {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := do(i, fill); err != nil {
			return err
		}
		step.Count(1)
	}
	return nil
}

// scratch lends buffers to the blocks of one read.
type scratch[T any] struct{ pool sync.Pool }

func (s *scratch[T]) get(n int) *[]T {
	if buffer, ok := s.pool.Get().(*[]T); ok && len(*buffer) >= n {
		return buffer
	}
	buffer := make([]T, n)
	return &buffer
}

// fillDecoded reads one block of elements into dst.
func fillDecoded[T number](dst []T, e Element, fill func([]byte) error, buffers *scratch[byte]) error {
	if floats, ok := any(dst).([]float32); ok && e == Float32 {
		return fill(linalg.Bytes(floats))
	}
	raw := buffers.get(len(dst) * e.Size)
	defer buffers.pool.Put(raw)
	if err := fill((*raw)[:len(dst)*e.Size]); err != nil {
		return err
	}
	Decode(dst, *raw, e)
	return nil
}

func readStraight[T number](ctx context.Context, r io.Reader, e Element, dst []T) error {
	var buffers scratch[byte]
	size := blockValues
	if e == Float32 {
		size = 1 << 20 // needs no buffer, and threads then fault different huge pages
	}
	return eachBlock(ctx, r, (len(dst)+size-1)/size, size*e.Size, func(i int, fill func([]byte) error) error {
		return fillDecoded(dst[i*size:min(len(dst), (i+1)*size)], e, fill, &buffers)
	})
}

// bandWidth is how many columns are best transposed at a time: four cache lines.
const bandWidth = 64

// readTransposed fills dst from its columns, a band of them at a time.
func readTransposed(ctx context.Context, r io.Reader, e Element, dst linalg.Matrix) error {
	var (
		buffers scratch[byte]
		bands   scratch[float32]
	)
	// Every band touches every page, so threads would otherwise fault the same ones.
	err := parallel.Blocks(ctx, len(dst.Data), 1<<20, func(from, to int) {
		for k := from; k < to; k += 1024 {
			dst.Data[k] = 0
		}
	})
	if err != nil {
		return err
	}
	const mostValues = 1 << 23 // in a band, so that a tall matrix takes narrower ones
	width := min(dst.Cols, max(bandWidth, blockValues/dst.Rows/bandWidth*bandWidth), max(1, mostValues/dst.Rows))
	return eachBlock(ctx, r, (dst.Cols+width-1)/width, width*dst.Rows*e.Size, func(i int, fill func([]byte) error) error {
		from, to := i*width, min(dst.Cols, (i+1)*width)
		buffer := bands.get(width * dst.Rows)
		defer bands.pool.Put(buffer)
		band := (*buffer)[:(to-from)*dst.Rows]
		if err := fillDecoded(band, e, fill, &buffers); err != nil {
			return err
		}
		parallel.Chunks(dst.Rows, 2048, func(top, bottom int) { scatter(dst.Slice(top, bottom), from, to, band[top:], dst.Rows) })
		return nil
	})
}

// scatter fills the columns [from, to) of dst from band, in which each column starts
// stride after the last. It goes through a small tile, so that both sides are read
// and written in runs.
func scatter(dst linalg.Matrix, from, to int, band []float32, stride int) {
	const height = 64
	var tile [height][bandWidth]float32
	for left := from; left < to; left += bandWidth {
		width := min(bandWidth, to-left)
		for top := 0; top < dst.Rows; top += height {
			rows := tile[:min(height, dst.Rows-top)]
			for j := range uint(width) {
				column := band[(left-from+int(j))*stride+top:][:len(rows)]
				for i := range rows {
					rows[i][j%bandWidth] = column[i]
				}
			}
			for i := range rows {
				copy(dst.Row(top + i)[left:], rows[i][:width])
			}
		}
	}
}

// reverseAxes turns each row from a column-major array of that shape into a
// row-major one.
func reverseAxes(m linalg.Matrix, shape []int) {
	source, stride := []int{0}, 1
	for _, size := range shape {
		next := make([]int, 0, len(source)*size)
		for _, offset := range source {
			for k := range size {
				next = append(next, offset+k*stride)
			}
		}
		source, stride = next, stride*size
	}
	linalg.EachRow(m, func(_ int, row []float32) {
		stored := slices.Clone(row)
		for j, from := range source {
			row[j] = stored[from]
		}
	})
}
