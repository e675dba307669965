package linalg

import (
	"math"
	"slices"

	"ranklab/internal/parallel"
)

// ColumnMeans returns the mean row.
func ColumnMeans[T Float](m Dense[T]) []T {
	const columns, run = 1024, 128 // a run of rows is summed in T, the runs in float64
	means := make([]T, m.Cols)
	parallel.Chunks(m.Cols, columns, func(from, to int) {
		partial, sums := make([]T, to-from), make([]float64, to-from)
		for top := 0; top < m.Rows; top += run {
			clear(partial)
			for i := top; i < min(top+run, m.Rows); i++ {
				Axpy(1, m.Row(i)[from:to], partial)
			}
			for j, v := range partial {
				sums[j] += float64(v)
			}
		}
		for j, sum := range sums {
			means[from+j] = T(sum / float64(max(m.Rows, 1)))
		}
	})
	return means
}

// Centred returns a copy of m with mean subtracted from each row.
func Centred[T Float](m Dense[T], mean []T) Dense[T] {
	out := New[T](m.Rows, m.Cols)
	EachRow(out, func(i int, row []T) {
		copy(row, m.Row(i))
		Axpy(-1, mean, row)
	})
	return out
}

// Normalize scales x to unit length. A zero vector stays zero.
func Normalize[T Float](x []T) {
	if length := math.Sqrt(SumSquares(x)); length > 1e-12 {
		Scale(T(1/length), x)
	}
}

// NormalizeRows scales each row to unit length.
func NormalizeRows[T Float](m Dense[T]) {
	EachRow(m, func(_ int, row []T) { Normalize(row) })
}

// SquaredNorms returns each row's squared length.
func SquaredNorms[T Float](m Dense[T]) []T {
	norms := make([]T, m.Rows)
	EachRow(m, func(i int, row []T) { norms[i] = T(SumSquares(row)) })
	return norms
}

// AddDiagonal adds v·I to m.
func AddDiagonal[T Float](m Dense[T], v T) {
	for i := range min(m.Rows, m.Cols) {
		m.Data[i*m.Cols+i] += v
	}
}

// Trace returns the sum of the diagonal.
func Trace[T Float](m Dense[T]) float64 {
	sum := 0.0
	for i := range min(m.Rows, m.Cols) {
		sum += float64(m.At(i, i))
	}
	return sum
}

// FirstNonFinite returns the first row that holds NaN or an infinity, or −1.
func FirstNonFinite[T Float](m Dense[T]) int {
	const chunk = 1 << 15
	values := m.Data[:m.Rows*m.Cols]
	first := make([]int, (len(values)+chunk-1)/chunk)
	parallel.Chunks(len(values), chunk, func(from, to int) {
		part := values[from:to]
		if first[from/chunk] = -1; isFinite(Dot(part, part)) {
			return
		}
		// The squares of finite values may have overflowed.
		if at := slices.IndexFunc(part, func(v T) bool { return !isFinite(v) }); at >= 0 {
			first[from/chunk] = (from + at) / m.Cols
		}
	})
	for _, row := range first {
		if row >= 0 {
			return row
		}
	}
	return -1
}

func isFinite[T Float](v T) bool {
	return v-v == 0
}
