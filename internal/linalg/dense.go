package linalg

import (
	"math/rand/v2"
	"slices"
	"unsafe"

	"ranklab/internal/blas"
	"ranklab/internal/memory"
	"ranklab/internal/parallel"
)

// Float is an element type of a Dense matrix.
type Float interface{ float32 | float64 }

// Dense is a row-major matrix. Copies of the value share their Data.
type Dense[T Float] struct {
	Rows, Cols int
	Data       []T
}

// Matrix holds bulk data.
type Matrix = Dense[float32]

// Matrix64 holds the small matrices that are factorised.
type Matrix64 = Dense[float64]

// New returns a matrix of zeros.
func New[T Float](rows, cols int) Dense[T] {
	memory.MakeRoom(int64(rows) * int64(cols) * int64(unsafe.Sizeof(T(0))))
	data := make([]T, rows*cols)
	memory.PreferHugePages(Bytes(data))
	return Dense[T]{rows, cols, data}
}

// Identity returns the n×n identity.
func Identity[T Float](n int) Dense[T] {
	m := New[T](n, n)
	AddDiagonal(m, 1)
	return m
}

// Gaussian returns a matrix of standard normal draws.
func Gaussian[T Float](rows, cols int, rng *rand.Rand) Dense[T] {
	m := New[T](rows, cols)
	for i := range m.Data {
		m.Data[i] = T(rng.NormFloat64())
	}
	return m
}

// At returns the entry in row i and column j.
func (m Dense[T]) At(i, j int) T { return m.Data[i*m.Cols+j] }

// Set stores the entry in row i and column j.
func (m Dense[T]) Set(i, j int, v T) { m.Data[i*m.Cols+j] = v }

// Row returns row i, sharing its storage.
func (m Dense[T]) Row(i int) []T { return m.Data[i*m.Cols : (i+1)*m.Cols : (i+1)*m.Cols] }

// Slice returns rows [from, to), sharing their storage.
func (m Dense[T]) Slice(from, to int) Dense[T] {
	return Dense[T]{to - from, m.Cols, m.Data[from*m.Cols : to*m.Cols]}
}

// Clone returns a copy with storage of its own.
func (m Dense[T]) Clone() Dense[T] { return Dense[T]{m.Rows, m.Cols, slices.Clone(m.Data)} }

func (m Dense[T]) view() blas.View[T] { return blas.Packed(m.Rows, m.Cols, m.Data) }

// rowChunk is how many rows of that width make a unit of parallel work.
func rowChunk(cols int) int { return max(1, 1<<16/max(cols, 1)) }

// EachRow calls do on every row, in parallel.
func EachRow[T Float](m Dense[T], do func(i int, row []T)) {
	parallel.Chunks(m.Rows, rowChunk(m.Cols), func(from, to int) {
		for i := from; i < to; i++ {
			do(i, m.Row(i))
		}
	})
}

// Gather returns a copy of the listed rows.
func Gather[T Float](m Dense[T], rows []int) Dense[T] {
	out := New[T](len(rows), m.Cols)
	EachRow(out, func(i int, row []T) { copy(row, m.Row(rows[i])) })
	return out
}

// Columns returns a copy of columns [from, to).
func Columns[T Float](m Dense[T], from, to int) Dense[T] {
	out := New[T](m.Rows, to-from)
	EachRow(out, func(i int, row []T) { copy(row, m.Row(i)[from:to]) })
	return out
}

// Stack returns the rows of a followed by those of b.
func Stack[T Float](a, b Dense[T]) Dense[T] {
	return Dense[T]{a.Rows + b.Rows, a.Cols, slices.Concat(a.Data, b.Data)}
}

// Transpose returns a copy of mᵀ.
func Transpose[T Float](m Dense[T]) Dense[T] {
	out := New[T](m.Cols, m.Rows)
	blas.Transpose(m.view(), out.view())
	return out
}

// Convert returns a copy of m with another element type.
func Convert[To, From Float](m Dense[From]) Dense[To] {
	out := New[To](m.Rows, m.Cols)
	EachRow(m, func(i int, row []From) {
		converted := out.Row(i)
		for j, v := range row {
			converted[j] = To(v)
		}
	})
	return out
}
