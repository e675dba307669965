package algotest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
	"ranklab/internal/stages"
)

// watcher is a Trace that also hands on each iteration, while its snapshot is valid.
type watcher struct {
	toy.Trace
	each func(algos.Iteration)
}

func (w *watcher) Iteration(it algos.Iteration) {
	w.Trace.Iteration(it)
	w.each(it)
}

func (s suite) objective(t *testing.T) {
	last := -1
	trace := &watcher{each: func(it algos.Iteration) {
		if it.Number > it.Total || it.Number <= last {
			t.Errorf("iteration %d of %d follows %d", it.Number, it.Total, last)
		}
		last = it.Number
		if !slices.EqualFunc(it.Terms, s.Objective, func(a algos.Term, b algos.TermInfo) bool { return a.Name == b.Name && b.Formula != "" }) {
			t.Errorf("it reports %v and declares %v", it.Terms, s.Objective)
		}
		sum := 0.0
		for _, term := range it.Terms {
			sum += term.Value
		}
		toy.Near(t, "the sum of the terms", sum, it.Objective, 1e-6)
		if it.Snapshot == nil {
			return
		}
		if codes, rows := it.Snapshot(); codes.Rows != len(rows) && (rows != nil || codes.Rows != small().X.Rows) {
			t.Errorf("a snapshot has %d codes for %d rows", codes.Rows, len(rows))
		}
	}}
	_, stop, err := s.Fit(t.Context(), small(), s.quick(), trace)
	toy.Must(t, err)
	if !slices.Contains([]algos.Stop{algos.Solved, algos.Converged, algos.IterationLimit}, stop) {
		t.Errorf("it succeeded as %q", stop)
	}
	if len(s.Objective) > 0 && len(trace.Iterations) == 0 {
		t.Error("it declares an objective and reports none")
	}
	for name := range trace.Values {
		if _, err := algos.FindParam(s.Params, name); err != nil {
			t.Errorf("resolved: %v", err)
		}
	}
}

func (s suite) threads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	set := toy.Clusters(300, width, classes) // more than one block of rows
	want := s.run(t, set, s.quick())
	if want.Err != "" {
		t.Fatal(want.Err)
	}
	runtime.GOMAXPROCS(5)
	checkSame(t, "the thread count", s.run(t, set, s.quick()), want)
}

// sharedCache serves every method and setting in turn, so a key that leaves out a
// parameter, or a stage that someone modifies, shows as a difference.
var sharedCache = stages.NewCache(1 << 30)

func (s suite) caches(t *testing.T) {
	own, shared := small(), small()
	own.Stages = stages.NewScope(stages.NewCache(1<<30), "small")
	shared.Stages = stages.OwnedBy(stages.NewScope(sharedCache, "small"), s.Name)
	want := s.run(t, small(), s.quick())
	checkSame(t, "a cold cache", s.run(t, own, s.quick()), want)
	checkSame(t, "a warm cache", s.run(t, own, s.quick()), want)
	checkSame(t, "a shared cache", s.run(t, shared, s.quick()), want)
	current, err := algos.Complete(s.Params, s.quick())
	toy.Must(t, err)
	for _, p := range s.Params {
		for _, value := range otherValues(p, current[p.Name], want.Resolved) {
			params := s.quickWith(p.Name, value)
			checkSame(t, fmt.Sprintf("the cache, at %s = %v,", p.Name, value), s.run(t, shared, params), s.run(t, small(), params))
		}
	}
}

// otherValues returns settings of a parameter that differ from its current one.
func otherValues(p algos.Param, current any, resolved map[string]float64) (values []any) {
	switch p.Type {
	case algos.Bool:
		return []any{current != true}
	case algos.Choice:
		for _, choice := range p.Choices {
			if choice != current {
				values = append(values, choice)
			}
		}
		return values
	}
	number, _ := current.(float64)
	if inEffect, ok := resolved[p.Name]; ok {
		number = inEffect
	}
	value := number / 2
	if p.Type == algos.Int {
		value = math.Floor(min(value, 12)) // low enough to matter on the small set
	}
	if value < p.Min || value == number {
		value = min(p.Max, number+1)
	}
	return []any{value}
}

func (s suite) cancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	trace := &watcher{each: func(algos.Iteration) { cancel() }}
	_, stop, err := s.Fit(ctx, small(), s.quick(), trace)
	if ctx.Err() != nil && (stop != algos.Cancelled || !errors.Is(err, context.Canceled) || len(trace.Iterations) > 1) {
		t.Errorf("it ended as %q (%v), after %d iterations", stop, err, len(trace.Iterations))
	}
	if s.Task == algos.AnyTask {
		return
	}
	// Fit would refuse a cancelled context itself, so this asks the method.
	cancel()
	params, err := algos.Complete(s.Params, s.quick())
	toy.Must(t, err)
	if _, _, err := s.Train(ctx, small(), params, algos.Discard); !errors.Is(err, context.Canceled) {
		t.Errorf("training with a cancelled context gave the error %v", err)
	}
}
