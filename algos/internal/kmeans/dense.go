package kmeans

import (
	"context"
	"slices"

	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// Result is a partition and the mean of each of its clusters.
type Result struct {
	Partition
	Centres linalg.Matrix
}

// Dense clusters the rows of x. Seeding reads its rows once per centre, so among
// many rows it looks at a random sample only.
func Dense(ctx context.Context, x linalg.Matrix, options Options) (Result, error) {
	return Subset(ctx, x, linalg.Counting(0, x.Rows), options)
}

// Subset is Dense on the listed rows of x, which ascend and are never copied
// whole. The partition refers to positions in the list.
func Subset(ctx context.Context, x linalg.Matrix, rows []int, options Options) (Result, error) {
	s := subset{x, rows}
	seeds, err := s.seed(ctx, options)
	if err != nil {
		return Result{}, err
	}
	partition, err := lloyd(ctx, len(rows), seeds, options, func(current Partition, next []int32) error {
		return s.assign(ctx, s.means(current), next)
	})
	if err != nil {
		return Result{}, err
	}
	return Result{partition, s.means(partition)}, nil
}

type subset struct {
	x    linalg.Matrix
	rows []int
}

// gramRows is the most rows whose inner products seeding holds at once.
const gramRows = 3072

func (s subset) seed(ctx context.Context, options Options) ([]int, error) {
	size := min(len(s.rows), max(512, min(6*options.K, gramRows)))
	if size < min(len(s.rows), 2*options.K) {
		return s.points().seed(ctx, options)
	}
	positions := options.Rand.Perm(len(s.rows))[:size]
	sample := make([]int, size)
	for i, position := range positions {
		sample[i] = s.rows[position]
	}
	seeds, err := gramPoints(linalg.RowGram(linalg.Gather(s.x, sample))).seed(ctx, options)
	if err == nil && len(seeds) < options.K && size < len(s.rows) { // the sample may have missed rare rows
		return s.points().seed(ctx, options)
	}
	for i, seed := range seeds {
		seeds[i] = positions[seed]
	}
	return seeds, err
}

func (s subset) points() points {
	norms := make([]float32, len(s.rows))
	for i, row := range s.rows {
		norms[i] = linalg.Dot(s.x.Row(row), s.x.Row(row))
	}
	return points{norms, ones(len(s.rows)), func(position int, dots []float32) []float32 {
		own := s.x.Row(s.rows[position])
		for i, row := range s.rows {
			dots[i] = linalg.Dot(own, s.x.Row(row))
		}
		return dots
	}}
}

func (s subset) means(p Partition) linalg.Matrix {
	means, members := linalg.New[float32](p.Count, s.x.Cols), p.Members()
	parallel.Each(p.Count, func(c int) {
		for _, i := range members[c] {
			linalg.Axpy(1, s.x.Row(s.rows[i]), means.Row(c))
		}
		linalg.Scale(1/float32(len(members[c])), means.Row(c))
	})
	return means
}

func (s subset) assign(ctx context.Context, centres linalg.Matrix, next []int32) error {
	if len(s.rows) == s.x.Rows {
		nearest, err := linalg.Nearest(ctx, s.x, centres, 1, linalg.NearestOptions{})
		copy(next, nearest.Index)
		return err
	}
	norms := linalg.SquaredNorms(centres)
	return parallel.Blocks(ctx, len(s.rows), 128, func(from, to int) {
		scores := linalg.Matrix{Rows: to - from, Cols: centres.Rows, Data: slices.Repeat(norms, to-from)}
		linalg.Gemm(linalg.Plain, linalg.Transposed, -2, linalg.Gather(s.x, s.rows[from:to]), centres, 1, scores)
		for i := from; i < to; i++ {
			next[i] = int32(linalg.ArgMin(scores.Row(i - from)))
		}
	})
}
