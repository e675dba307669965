package experiments

import (
	"context"
	"errors"
	"math"
	"slices"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments/internal/audit"
	"ranklab/experiments/internal/metrics"
	"ranklab/experiments/internal/protocol"
	"ranklab/internal/linalg"
)

// givenRanking is the ranking of one split as another program computed it: either
// distances, or the encodings of the two sides. It stands in for a model. It is
// stored with runs, so its fields keep their names.
type givenRanking struct {
	Distances        algos.Matrix
	Queries, Gallery algos.Encoding
}

// reordered returns a file's ranking with its gallery taken in that order. It
// reuses the storage of the distances.
func reordered(file *data.Ranking, order []int) *givenRanking {
	if file.Distances.Rows > 0 {
		linalg.EachRow(file.Distances, func(_ int, row []float32) {
			was := slices.Clone(row)
			for j, column := range order {
				row[j] = was[column]
			}
		})
		return &givenRanking{Distances: file.Distances}
	}
	queries, gallery := file.Queries, linalg.Gather(file.Gallery, order)
	if file.Codes {
		return &givenRanking{Queries: algos.Encoding{Codes: algos.Pack(queries)}, Gallery: algos.Encoding{Codes: algos.Pack(gallery)}}
	}
	if audit.Offset(gallery, order) > audit.FarOffset { // moving both sides alike changes no distance
		mean := linalg.ColumnMeans(gallery)
		queries, gallery = linalg.Centred(queries, mean), linalg.Centred(gallery, mean)
	}
	return &givenRanking{Queries: algos.Encoding{Vectors: queries}, Gallery: algos.Encoding{Vectors: gallery}}
}

// Distance implements algos.Model.
func (g *givenRanking) Distance() algos.Distance {
	switch {
	case g.Distances.Rows > 0:
		return algos.Distance{Kind: algos.Own}
	case g.Queries.Codes.Rows > 0:
		return algos.Distance{Kind: algos.Hamming}
	}
	return algos.Distance{Kind: algos.Euclidean}
}

// Encode implements algos.Model.
func (g *givenRanking) Encode(context.Context, algos.Rows) (algos.Encoding, error) {
	return algos.Encoding{}, errNoModel
}

var errNoModel = errors.New("it was computed elsewhere, so ranklab has its rankings but no model that could take other rows")

// Compare gives the distances, with infinite ones last.
func (g *givenRanking) Compare(context.Context, algos.Encoding, algos.Encoding) (algos.Scorer, error) {
	return func(from int, dst algos.Matrix) {
		for i, d := range g.Distances.Slice(from, from+dst.Rows).Data {
			dst.Data[i] = min(d, math.MaxFloat32)
		}
	}, nil
}

// task returns the ranking as a task to score, in which infinite distances do not count.
func (g *givenRanking) task(ctx context.Context, p protocol.Protocol, rows protocol.Split) (task metrics.Task, err error) {
	task = p.Task(rows)
	if g.Distances.Rows == 0 {
		task.Distances = g.Distance().Scorer(g.Queries, g.Gallery)
		if g.Gallery.Codes.Bits > 0 {
			task.CountBits(g.Queries.Codes, g.Gallery.Codes)
		}
		return task, nil
	}
	judge := task.Judge
	task.Judge = func(query int, verdicts []metrics.Verdict) {
		judge(query, verdicts)
		for j, d := range g.Distances.Row(query) {
			if d > math.MaxFloat32 {
				verdicts[j] = metrics.Ignored
			}
		}
	}
	task.Distances, err = g.Compare(ctx, g.Queries, g.Gallery)
	return task, err
}

// infinite counts the infinite distances among the pairs that the judge does not ignore.
func (g *givenRanking) infinite(judge func(query int, verdicts []metrics.Verdict)) (pairs int) {
	verdicts := make([]metrics.Verdict, g.Distances.Cols)
	for query := range g.Distances.Rows {
		if row := g.Distances.Row(query); slices.Max(row) > math.MaxFloat32 {
			judge(query, verdicts)
			for j, d := range row {
				if d > math.MaxFloat32 && verdicts[j] != metrics.Ignored {
					pairs++
				}
			}
		}
	}
	return pairs
}

// misreadings lets the audit score the other ways in which the file could have been
// meant. Order gives the file's column behind each of the task's.
func (g *givenRanking) misreadings(ctx context.Context, task metrics.Task, order []int, scores metrics.Scores) *audit.Elsewhere {
	mapWith := func(distances algos.Scorer) float64 {
		other := task
		other.Distances, other.Levels = distances, 0
		scores, _ := metrics.Score(ctx, other, metrics.Options{}) // the task has been scored once, so it can be
		return scores.Named["map"]
	}
	ways := &audit.Elsewhere{Distances: g.Distances, MAP: scores.Named["map"], Reversed: func() float64 {
		return mapWith(func(from int, dst algos.Matrix) {
			task.Distances(from, dst)
			linalg.Scale(-1, dst.Data)
		})
	}}
	m, place := g.Distances, make([]int, len(order))
	for j, column := range order {
		place[column] = j
	}
	if m.Rows > 0 && m.Rows == m.Cols {
		ways.Transposed = func() float64 {
			return mapWith(func(from int, dst algos.Matrix) {
				for i := range dst.Rows {
					for j, column := range order {
						dst.Set(i, j, min(m.At(column, place[from+i]), math.MaxFloat32))
					}
				}
			})
		}
	}
	if first, numbers := holdsItemNumbers(m); numbers {
		ways.AsIndices = func() float64 {
			return mapWith(func(from int, dst algos.Matrix) {
				for i := range dst.Rows {
					for j, rank := range order {
						dst.Set(i, place[int(m.At(from+i, j))-first], float32(rank))
					}
				}
			})
		}
	}
	return ways
}

// holdsItemNumbers reports whether each row has every number of a column once, and
// whether they count from 0 or 1.
func holdsItemNumbers(m algos.Matrix) (first int, holds bool) {
	if m.Rows == 0 {
		return 0, false
	}
	if slices.Min(m.Row(0)) == 1 {
		first = 1
	}
	for i := range m.Rows {
		for j, value := range slices.Sorted(slices.Values(m.Row(i))) {
			if value != float32(first+j) {
				return 0, false
			}
		}
	}
	return first, true
}
