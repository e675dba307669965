package dhpe

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"ranklab/algos"
	"ranklab/algos/internal/kmeans"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// gramLimit is the most rows whose pairwise distances are held at once. It keeps
// time and memory linear in the rows when a topic or a group is huge.
const gramLimit = 512

// splitter cuts topics into view groups and finds their canonical views.
type splitter struct {
	x       linalg.Matrix
	text    linalg.Sparse // unit rows
	buffers sync.Pool     // of *[]float32, so that gathering all topics does not add up to a copy of x
}

// gather returns a copy of the listed rows, valid until release is called.
func (s *splitter) gather(rows []int) (copied linalg.Matrix, release func()) {
	buffer, ok := s.buffers.Get().(*[]float32)
	if !ok {
		buffer = new([]float32)
	}
	*buffer = slices.Grow((*buffer)[:0], len(rows)*s.x.Cols)
	for _, i := range rows {
		*buffer = append(*buffer, s.x.Row(i)...)
	}
	return linalg.Matrix{Rows: len(rows), Cols: s.x.Cols, Data: *buffer}, func() { s.buffers.Put(buffer) }
}

// split clusters a topic on its Gram matrix, which also holds the distances that
// choose the canonical views.
func (s *splitter) split(ctx context.Context, topic []int, options kmeans.Options) ([]algos.Exemplar, error) {
	if len(topic) > gramLimit {
		return s.splitLarge(ctx, topic, options)
	}
	x, release := s.gather(topic)
	gram := linalg.RowGram(x)
	release()
	partition, err := kmeans.Gram(ctx, gram, options)
	if err != nil {
		return nil, err
	}
	var groups []algos.Exemplar
	text := s.newTextRuler()
	for _, positions := range partition.Members() {
		members, sums := linalg.Pick(topic, positions), make([]float64, len(positions))
		for a, i := range positions {
			sums[a] = sum(text.distances(topic[i], members))
			for _, j := range positions {
				sums[a] += root(gram.At(i, i) + gram.At(j, j) - 2*gram.At(i, j))
			}
		}
		groups = append(groups, text.exemplar(members, sums))
	}
	return groups, nil
}

func (s *splitter) splitLarge(ctx context.Context, topic []int, options kmeans.Options) ([]algos.Exemplar, error) {
	result, err := kmeans.Subset(ctx, s.x, topic, options)
	if err != nil {
		return nil, err
	}
	var groups []algos.Exemplar
	for _, positions := range result.Members() {
		members := linalg.Pick(topic, positions)
		sums, err := s.summedDistances(ctx, members, spread(members, gramLimit))
		if err != nil {
			return nil, err
		}
		groups = append(groups, s.newTextRuler().exemplar(members, sums))
	}
	return groups, nil
}

// summedDistances returns each member's summed visual and textual distance to others.
func (s *splitter) summedDistances(ctx context.Context, members, others []int) ([]float64, error) {
	otherX, release := s.gather(others)
	defer release()
	sums := make([]float64, len(members))
	return sums, parallel.Blocks(ctx, len(members), gramLimit/2, func(from, to int) {
		x, release := s.gather(members[from:to])
		defer release()
		visual, text := linalg.SquaredDistances(x, otherX), s.newTextRuler()
		for i := from; i < to; i++ {
			sums[i] = sum(text.distances(members[i], others))
			for _, squared := range visual.Row(i - from) {
				sums[i] += root(squared)
			}
		}
	})
}

// textRuler measures distances between text rows.
type textRuler struct {
	text     linalg.Sparse
	expanded []float32 // zero between calls
	measured []float64
}

func (s *splitter) newTextRuler() *textRuler {
	return &textRuler{text: s.text, expanded: make([]float32, s.text.Cols)}
}

// distances returns the distances from a row to others, valid until the next call.
func (r *textRuler) distances(row int, others []int) []float64 {
	own, ownValues := r.text.Row(row)
	var ownNorm float32
	for k, j := range own {
		r.expanded[j] = ownValues[k]
		ownNorm += ownValues[k] * ownValues[k]
	}
	r.measured = r.measured[:0]
	for _, other := range others {
		var norm, dot float32
		columns, values := r.text.Row(other)
		for k, j := range columns {
			norm += values[k] * values[k]
			dot += values[k] * r.expanded[j]
		}
		r.measured = append(r.measured, root(ownNorm+norm-2*dot))
	}
	for _, j := range own {
		r.expanded[j] = 0
	}
	return r.measured
}

// exemplar makes the member with the least sum the canonical view, and orders the
// members by their distance to it in text, the view first.
func (r *textRuler) exemplar(members []int, sums []float64) algos.Exemplar {
	view := linalg.ArgMin(sums)
	distances, order := r.distances(members[view], members), linalg.Counting(0, len(members))
	distances[view] = -1
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(distances[a], distances[b]) })
	return algos.Exemplar{View: members[view], Members: linalg.Pick(members, order)}
}

// spread returns at most limit of the rows, evenly spaced.
func spread(rows []int, limit int) []int {
	picked := make([]int, min(limit, len(rows)))
	for i := range picked {
		picked[i] = rows[i*len(rows)/len(picked)]
	}
	return picked
}

// root is the square root of a square that rounding may have made negative.
func root[T linalg.Float](squared T) float64 { return math.Sqrt(float64(max(0, squared))) }

func sum[T linalg.Float](values []T) (total float64) {
	for _, v := range values {
		total += float64(v)
	}
	return total
}
