package metrics

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"ranklab/algos"
	"ranklab/internal/hamming"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// Verdict is what a gallery item is to a query.
type Verdict uint8

// The verdicts.
const (
	Irrelevant Verdict = iota
	Relevant
	Ignored // taken out of the ranking
)

// Task is a set of queries to score against a gallery. Equal distances rank in
// the gallery's order, which the caller must have shuffled.
type Task struct {
	Queries, Gallery int
	Distances        algos.Scorer
	// Levels, if positive, says that distances are whole numbers below it. They are
	// then taken from Counts, which is a Scorer of whole numbers. CountBits sets both.
	Levels int
	Counts func(from int, distances []uint16)
	// Judge is behind the curves and every metric with a plain name.
	Judge Judge
	// Judgements holds further judges by name: "hard" is behind map-hard.
	Judgements map[string]Judge
	// SharedLabels, if set, grades a relevant item. Without it each shares one.
	SharedLabels func(query, item int) int
	// Exact, if set, prepares the distances of exact search.
	Exact func() algos.Scorer
}

// CountBits says that the task's distances are the Hamming distances between these codes.
func (t *Task) CountBits(queries, gallery algos.Codes) {
	t.Levels = gallery.Bits + 1
	t.Counts = func(from int, distances []uint16) { hamming.Block(queries, from, gallery, distances) }
}

// Judge fills in the verdict on every gallery item for one query.
type Judge func(query int, verdicts []Verdict)

// blockEntries bounds the distances that one worker holds at a time.
const blockEntries = 4 << 20

// Score ranks the gallery for each query, a block of queries at a time.
func Score(ctx context.Context, task Task, options Options) (Scores, error) {
	var wanted []Metric
	var exact algos.Scorer
	judgements := []string{""}
	for _, name := range append(Standard(options.Scope), options.Further...) {
		m, err := Parse(name, slices.Collect(maps.Keys(task.Judgements)))
		if err != nil {
			return Scores{}, err
		}
		if m.Needs == Codes && task.Levels == 0 || m.Needs == Neighbours && task.Exact == nil ||
			slices.ContainsFunc(wanted, func(other Metric) bool { return other.Name == name }) {
			continue
		}
		if wanted = append(wanted, m); m.Needs == Neighbours && exact == nil {
			exact = task.Exact()
		}
		if !slices.Contains(judgements, m.judgement) {
			judgements = append(judgements, m.judgement)
		}
	}
	scopes, summaries := curveScopes(task.Gallery), make([]summary, task.Queries)
	block := max(1, min(192, blockEntries/max(task.Gallery, 1)))
	if task.Levels > 0 { // no matrix product to amortise, only the reading of the codes
		block = min(2*block, 16)
	}
	advance, workspaces := parallel.Counter(task.Queries, options.Progress), sync.Pool{New: func() any { return new(workspace) }}
	err := parallel.Try(ctx, (task.Queries+block-1)/block, func(b int) error {
		w := workspaces.Get().(*workspace)
		defer workspaces.Put(w)
		from, size := b*block, min(block, task.Queries-b*block)
		distancesOf, err := w.compare(&task, from, size)
		if err != nil {
			return err
		}
		truth := algos.NewMatrix(size, 0)
		if exact != nil {
			truth = scored(exact, from, size, task.Gallery, &w.exact)
		}
		w.verdicts = resized(w.verdicts, task.Gallery)
		q := query{task: &task, options: &options, verdicts: w.verdicts, second: &w.second}
		for i := 0; i < size && ctx.Err() == nil; i++ {
			q.number, q.distances, q.exact = from+i, distancesOf(i), truth.Row(i)
			summaries[from+i] = q.summarise(&w.first, wanted, judgements, scopes)
		}
		advance(size)
		return nil
	})
	if err != nil {
		return Scores{}, err
	}
	return combine(summaries, wanted, scopes)
}

// workspace holds what a block of queries needs for each gallery item, for the next block to use again.
type workspace struct {
	first, second ranker
	counts        []uint16
	values, exact []float32
	verdicts      []Verdict
}

// compare computes the distances of size queries, and returns the function that gives those of one.
func (w *workspace) compare(t *Task, from, size int) (of func(i int) distances, err error) {
	if t.Levels > 0 {
		w.counts = resized(w.counts, size*t.Gallery)
		t.Counts(from, w.counts)
		return func(i int) distances { return distances{counts: w.counts[i*t.Gallery:][:t.Gallery], levels: t.Levels} }, nil
	}
	values := scored(t.Distances, from, size, t.Gallery, &w.values)
	if row := linalg.FirstNonFinite(values); row >= 0 {
		return nil, fmt.Errorf("the distances of query %d hold NaN or an infinite value: the model's numbers may have overflowed", from+row+1)
	}
	return func(i int) distances { return distances{values: values.Row(i)} }, nil
}

// scored returns a block of distances in the buffer. A scorer finds zeros there.
func scored(scorer algos.Scorer, from, rows, cols int, buffer *[]float32) algos.Matrix {
	*buffer = resized(*buffer, rows*cols)
	clear(*buffer)
	block := algos.Matrix{Rows: rows, Cols: cols, Data: *buffer}
	scorer(from, block)
	return block
}

// summarise scores one query, ranking it once under each judgement that is wanted.
// The first judgement is "", which stands for Task.Judge.
func (q *query) summarise(r *ranker, wanted []Metric, judgements []string, scopes []int) summary {
	s := summary{values: make([]float64, len(wanted))}
	for _, name := range judgements {
		judge := q.task.Judge
		if name != "" {
			judge = q.task.Judgements[name]
		}
		judge(q.number, q.verdicts)
		q.outcome = r.rank(q.distances, q.verdicts, q.options.Form)
		if name == "" {
			if s.separation = separationOf(q.outcome, q.distances.tied()); len(q.ranks) > 0 {
				s.addCurves(q, scopes)
			}
		}
		for i, m := range wanted {
			if m.judgement != name {
				continue
			}
			if s.values[i] = math.NaN(); len(q.ranks) > 0 || m.Needs == Neighbours {
				s.values[i] = m.of(q, m)
			}
		}
	}
	return s
}
