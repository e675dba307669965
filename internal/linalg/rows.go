package linalg

import (
	"math"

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
	for i, norm := range SquaredNorms(m) {
		if norm-norm == 0 {
			continue
		}
		for _, v := range m.Row(i) { // the norm of finite values may have overflowed
			if v-v != 0 {
				return i
			}
		}
	}
	return -1
}
