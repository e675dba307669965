package kmeans

import (
	"context"

	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// Sparse clusters sparse rows, such as tags. Equal rows are handled once, and
// work is done for non-zero entries only.
func Sparse(ctx context.Context, x linalg.Sparse, options Options) (Result, error) {
	d, copyOf := distinctRows(x)
	seeds, err := d.points().seed(ctx, options)
	if err != nil {
		return Result{}, err
	}
	partition, err := lloyd(ctx, d.Rows, seeds, options, func(current Partition, next []int32) error {
		return d.assign(ctx, d.means(current), next)
	})
	if err != nil {
		return Result{}, err
	}
	for i, original := range copyOf {
		copyOf[i] = partition.Cluster[original]
	}
	return Result{Partition{partition.Count, copyOf}, d.means(partition)}, nil
}

// distinct holds each different row once, with the number of its copies.
type distinct struct {
	linalg.Sparse
	copies []float32
}

// distinctRows also returns which of them each row of x is a copy of.
func distinctRows(x linalg.Sparse) (distinct, []int32) {
	d, copyOf := distinct{Sparse: linalg.Sparse{Cols: x.Cols}}, make([]int32, x.Rows)
	seen := map[string]int32{}
	var key []byte
	for i := range x.Rows {
		columns, values := x.Row(i)
		key = append(append(key[:0], linalg.Bytes(columns)...), linalg.Bytes(values)...)
		original, ok := seen[string(key)]
		if !ok {
			original = int32(d.Rows)
			seen[string(key)] = original
			d.AppendRow(columns, values)
			d.copies = append(d.copies, 0)
		}
		copyOf[i] = original
		d.copies[original]++
	}
	return d, copyOf
}

func (d distinct) points() points {
	norms := make([]float32, d.Rows)
	for i := range norms {
		_, values := d.Row(i)
		norms[i] = linalg.Dot(values, values)
	}
	inverted := linalg.TransposeSparse(d.Sparse)
	return points{norms, d.copies, func(row int, dots []float32) []float32 {
		clear(dots)
		columns, own := d.Row(row)
		for k, column := range columns {
			rows, values := inverted.Row(int(column))
			for at, i := range rows {
				dots[i] += own[k] * values[at]
			}
		}
		return dots
	}}
}

func (d distinct) means(p Partition) linalg.Matrix {
	means, sizes := linalg.New[float32](p.Count, d.Cols), make([]float32, p.Count)
	for i, c := range p.Cluster {
		if c == unassigned {
			continue
		}
		sum := means.Row(int(c))
		columns, values := d.Row(i)
		for k, column := range columns {
			sum[column] += d.copies[i] * values[k]
		}
		sizes[c] += d.copies[i]
	}
	linalg.EachRow(means, func(c int, sum []float32) { linalg.Scale(1/sizes[c], sum) })
	return means
}

func (d distinct) assign(ctx context.Context, centres linalg.Matrix, next []int32) error {
	norms, byColumn := linalg.SquaredNorms(centres), linalg.Transpose(centres)
	return parallel.Blocks(ctx, d.Rows, 512, func(from, to int) {
		scores := make([]float32, centres.Rows)
		for i := from; i < to; i++ {
			copy(scores, norms)
			columns, values := d.Row(i)
			for k, column := range columns {
				linalg.Axpy(-2*values[k], byColumn.Row(int(column)), scores)
			}
			next[i] = int32(linalg.ArgMin(scores))
		}
	})
}
