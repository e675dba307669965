package experiments

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"slices"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments/internal/metrics"
	"ranklab/internal/parallel"
)

// Trained is one split of a run brought back to life: its model, its encodings
// and its rankings. Under cross-validation it is the first fold.
type Trained struct {
	Dataset  *data.Dataset
	Pipeline *Pipeline
	// Train, Queries and Gallery list rows of the data set. Train and TagColumns are
	// empty if the model was trained on another.
	Train, Queries, Gallery []int
	// TagColumns gives the data set's tag behind each one that the method saw.
	TagColumns                     []int
	QueryEncoding, GalleryEncoding algos.Encoding

	task metrics.Task
}

// Restore returns one split of a run. It takes the stored model if there is one
// and observer is nil. Otherwise it trains again, which gives the same model,
// and the observer sees every iteration; without one, a monitor given by WithMonitor does.
func (r *Runner) Restore(ctx context.Context, run Summary, split int, observer algos.Observer) (t *Trained, err error) {
	defer guard(&err)
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	following := newStageObserver(monitorOf(ctx))
	if split < run.FirstSplit || split >= run.FirstSplit+run.Splits {
		return nil, fmt.Errorf("run %s has splits %d to %d, not %d", run.ID, run.FirstSplit, run.FirstSplit+run.Splits-1, split)
	}
	p, err := r.plan(ctx, run.Spec, following.monitor)
	if err != nil {
		return nil, explainMoved(run, err)
	}
	if p.protocol.Data.Fingerprint != run.Fingerprint || p.TrainData != "" && p.source.Data.Fingerprint != run.TrainFingerprint {
		return nil, fmt.Errorf("%s or its descriptors have changed since run %s: run it again, "+
			"or point it at the earlier content with `ranklab runs relocate`", run.DataName, run.ID)
	}
	if err := p.checkCode(run); err != nil {
		return nil, err
	}
	f := p.newFold(split, p.folds(split)[0])
	defer f.release(ctx)
	defer parallel.Watch(ctx)(&err)
	if split == run.FirstSplit && observer == nil {
		if stored, err := r.store.Pipeline(run.ID); err == nil {
			f.transform, f.model = stored.transform, stored.model
		} else if rec, _ := r.store.record(run.ID); rec.LargeModel && p.id != run.ID {
			return nil, fmt.Errorf("the model of run %s has left the cache, and %s or its protocol has been revised since ranklab %s: run it again",
				run.ID, run.Method, run.Version)
		}
	}
	retrained := f.model == nil
	if retrained {
		if _, err := f.fit(ctx, cmp.Or[algos.Observer](observer, following)); err != nil {
			return nil, err
		}
	}
	following.Progress("encoding", 0, 0)
	if err := f.encode(ctx, following); err != nil {
		return nil, err
	}
	task, err := f.ranking(ctx)
	if err != nil {
		return nil, err
	}
	t = &Trained{p.protocol.Data, f.pipeline(), f.rows.Train, f.rows.Queries, f.rows.Gallery, f.tags().Columns, f.queries, f.gallery, task}
	if retrained && split == run.FirstSplit && observer == nil && p.id == run.ID && p.keepsModel() {
		r.store.renewModel(run.ID, t.Pipeline)
	}
	if f.foreign() {
		t.Train, t.TagColumns = nil, nil
	}
	return t, nil
}

// Distances returns the distances that evaluation saw, from queries [from, to)
// to the whole gallery.
func (t *Trained) Distances(from, to int) algos.Matrix {
	distances := algos.NewMatrix(to-from, len(t.Gallery))
	t.task.Distances(from, distances)
	return distances
}

// Match is one result of a query.
type Match struct {
	Row      int // of the data set
	Distance float32
	Relevant bool
}

// Ranking returns the gallery as it was ranked for Queries[query], without the
// items that the protocol ignores.
func (t *Trained) Ranking(query int) []Match {
	verdicts := make([]metrics.Verdict, len(t.Gallery))
	t.task.Judge(query, verdicts)
	matches := make([]Match, 0, len(t.Gallery))
	for j, distance := range t.Distances(query, query+1).Data {
		if verdicts[j] != metrics.Ignored {
			matches = append(matches, Match{t.Gallery[j], distance, verdicts[j] == metrics.Relevant})
		}
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(a.Distance, b.Distance) })
	return matches
}
