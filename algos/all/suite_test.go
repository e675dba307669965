package all

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
	"ranklab/internal/stages"
)

// The suite holds every registered method to the contract of package algos.

const classes = 12

func small() algos.Training { return toy.Clusters(96, 24, classes) }

// unseen returns rows from the clusters of small that it does not hold.
func unseen() algos.Rows {
	set := toy.Clusters(144, 24, classes)
	return algos.Rows{X: set.X.Slice(96, 144), Cameras: set.Cameras[96:]}
}

func everyMethod(t *testing.T, check func(*testing.T, algos.Method)) {
	for _, m := range algos.Methods() {
		t.Run(m.Name, func(t *testing.T) { check(t, m) })
	}
}

// quick returns settings that suit the toy data and train briefly.
func quick(m algos.Method) algos.Params {
	params := algos.Params{}
	for name, value := range map[string]int{"bits": 8, "iterations": 3, "atoms": 32} {
		if p, err := algos.FindParam(m.Params, name); err == nil {
			params[p.Name] = value
		}
	}
	return params
}

func with(params algos.Params, name string, value any) algos.Params {
	changed := maps.Clone(params)
	changed[name] = value
	return changed
}

// outcome is all that a caller can see of a model.
type outcome struct {
	Training, Unseen algos.Encoding
	Distances        algos.Matrix
	LearnedRows      []int
	LearnedCodes     algos.Codes
}

func observe(t *testing.T, model algos.Model, set algos.Training) (seen outcome) {
	t.Helper()
	var err error
	seen.Training, err = model.Encode(t.Context(), set.Rows)
	toy.Must(t, err)
	seen.Unseen, err = model.Encode(t.Context(), unseen())
	toy.Must(t, err)
	seen.Distances = model.Distance().Between(seen.Unseen, seen.Training)
	if learner, ok := model.(algos.CodeLearner); ok {
		seen.LearnedRows, seen.LearnedCodes = learner.LearnedCodes()
	}
	return seen
}

// result is what comes of training: an outcome and its objectives, or an error.
type result struct {
	Model      outcome
	Objectives []float64
	Resolved   map[string]float64
	Notes      []string
	Err        string
}

func run(t *testing.T, m algos.Method, set algos.Training, params algos.Params) result {
	t.Helper()
	trace := &toy.Trace{}
	model, _, err := m.Fit(t.Context(), set, params, trace)
	if err != nil {
		checkClear(t, err)
		return result{Err: err.Error()}
	}
	got := result{Model: observe(t, model, set), Resolved: trace.Values, Notes: trace.Notes}
	for _, it := range trace.Iterations {
		got.Objectives = append(got.Objectives, it.Objective)
	}
	return got
}

func checkClear(t *testing.T, err error) {
	t.Helper()
	if strings.Contains(err.Error(), "internal error") {
		t.Error(err)
	}
}

func checkSame(t *testing.T, what string, got, want result) {
	t.Helper()
	for field, value := range reflect.ValueOf(got).Fields() {
		if !reflect.DeepEqual(value.Interface(), reflect.ValueOf(want).FieldByIndex(field.Index).Interface()) {
			t.Errorf("%s changed %s", what, field.Name)
		}
	}
}

func TestRefitsGiveTheSameAtAnyThreadCount(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	set := toy.Clusters(300, 24, classes) // more than one block of rows
	everyMethod(t, func(t *testing.T, m algos.Method) {
		runtime.GOMAXPROCS(1)
		want := run(t, m, set, quick(m))
		if want.Err != "" {
			t.Fatal(want.Err)
		}
		runtime.GOMAXPROCS(5)
		checkSame(t, "the thread count", run(t, m, set, quick(m)), want)
	})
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
		value = math.Floor(min(value, 12)) // low enough to matter on the toy data
	}
	if value < p.Min || value == number {
		value = min(p.Max, number+1)
	}
	return []any{value}
}

// One cache serves every method and setting in turn, so a key that leaves out a
// parameter, or a stage that someone modifies, shows as a difference.
func TestStageCacheChangesNothing(t *testing.T) {
	plain, shared := small(), small()
	shared.Stages = stages.NewScope(stages.NewCache(1<<30), "small")
	everyMethod(t, func(t *testing.T, m algos.Method) {
		want, own := run(t, m, plain, quick(m)), small()
		own.Stages = stages.NewScope(stages.NewCache(1<<30), "small")
		checkSame(t, "a cold cache", run(t, m, own, quick(m)), want)
		checkSame(t, "a warm cache", run(t, m, own, quick(m)), want)
		checkSame(t, "a shared cache", run(t, m, shared, quick(m)), want)
		current, err := algos.Complete(m.Params, quick(m))
		toy.Must(t, err)
		for _, p := range m.Params {
			for _, value := range otherValues(p, current[p.Name], want.Resolved) {
				params := with(quick(m), p.Name, value)
				checkSame(t, fmt.Sprintf("the cache, at %s = %v,", p.Name, value), run(t, m, shared, params), run(t, m, plain, params))
			}
		}
	})
}

func TestModelsKeepTheirContract(t *testing.T) {
	everyMethod(t, func(t *testing.T, m algos.Method) {
		set, params := small(), quick(m)
		model, _ := toy.Fit[algos.Model](t, m, set, params)
		seen := observe(t, model, set)
		if !reflect.DeepEqual(set, small()) || !reflect.DeepEqual(params, quick(m)) {
			t.Error("its inputs were modified")
		}
		checkCodes(t, m, model, seen)
		checkSaving(t, model, set, seen)
		checkRowsAlone(t, model, seen.Unseen)
		for _, width := range []int{0, 23, 25} {
			if _, err := model.Encode(t.Context(), algos.Rows{X: algos.NewMatrix(2, width), Cameras: []int{0, 1}}); err == nil {
				t.Errorf("it encoded rows of width %d", width)
			}
		}
		if none, err := model.Encode(t.Context(), algos.Rows{X: algos.NewMatrix(0, 24), Cameras: []int{}}); err != nil || none.Len() != 0 {
			t.Errorf("no rows gave %d encodings and the error %v", none.Len(), err)
		}
	})
}

func checkCodes(t *testing.T, m algos.Method, model algos.Model, seen outcome) {
	if m.Task != algos.Hashing {
		return
	}
	if model.Distance().Kind != algos.Hamming || seen.Unseen.Codes.Bits != 8 {
		t.Errorf("8 bits gave %d, compared by %s", seen.Unseen.Codes.Bits, model.Distance().Kind)
	}
	if rows := slices.Sorted(slices.Values(seen.LearnedRows)); len(rows) > 0 {
		inRange := rows[0] >= 0 && rows[len(rows)-1] < seen.Training.Len()
		if !inRange || len(slices.Compact(rows)) != seen.LearnedCodes.Rows || seen.LearnedCodes.Bits != 8 {
			t.Error("the learned codes are not one for each of some training rows")
		}
	}
}

func checkSaving(t *testing.T, model algos.Model, set algos.Training, want outcome) {
	var stored bytes.Buffer
	toy.Must(t, saveModel(&stored, model))
	loaded, err := loadModel(&stored)
	toy.Must(t, err)
	got := observe(t, loaded, set)
	// A model of vectors may store a product of its factors, which rounds otherwise.
	toy.Same(t, "the loaded model's distances", got.Distances, want.Distances, 1e-3)
	if model.Distance().Kind == algos.Hamming && !reflect.DeepEqual(got, want) {
		t.Error("saving and loading changed the codes")
	}
}

func checkRowsAlone(t *testing.T, model algos.Model, batch algos.Encoding) {
	rows := unseen()
	for i := range rows.X.Rows {
		alone, err := model.Encode(t.Context(), algos.Rows{X: rows.X.Slice(i, i+1), Cameras: rows.Cameras[i : i+1]})
		toy.Must(t, err)
		if !slices.Equal(alone.Codes.Row(0), batch.Codes.Row(i)) || !slices.Equal(alone.Vectors.Row(0), batch.Vectors.Row(i)) {
			t.Fatalf("row %d is encoded otherwise alone than in a batch", i)
		}
	}
}

// interrupter cancels training at its first iteration.
type interrupter struct {
	toy.Trace
	cancel context.CancelFunc
}

func (o *interrupter) Iteration(it algos.Iteration) {
	o.Trace.Iteration(it)
	o.cancel()
}

func TestCancellingStopsTraining(t *testing.T) {
	everyMethod(t, func(t *testing.T, m algos.Method) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		observer := &interrupter{cancel: cancel}
		_, stop, err := m.Fit(ctx, small(), quick(m), observer)
		if ctx.Err() != nil && (stop != algos.Cancelled || !errors.Is(err, context.Canceled) || len(observer.Iterations) > 1) {
			t.Errorf("it ended as %q (%v), after %d iterations", stop, err, len(observer.Iterations))
		}
		if m.Task == algos.AnyTask {
			return
		}
		// Fit would refuse a cancelled context itself, so this asks the method.
		cancel()
		params, err := algos.Complete(m.Params, quick(m))
		toy.Must(t, err)
		if _, _, err := m.Train(ctx, small(), params, algos.Discard); !errors.Is(err, context.Canceled) {
			t.Errorf("training with a cancelled context gave the error %v", err)
		}
	})
}

// By chance, one nearest row in twelve would be of the query's class.
func TestEasyDataIsRankedAboveChance(t *testing.T) {
	everyMethod(t, func(t *testing.T, m algos.Method) {
		set, params := small(), algos.Params{}
		if m.Task == algos.Hashing {
			params["bits"] = 8
		}
		model, _ := toy.Fit[algos.Model](t, m, set, params)
		distances, hits := observe(t, model, set).Distances, 0
		for i := range distances.Rows {
			if set.Labels[linalg.ArgMin(distances.Row(i))] == i%classes {
				hits++
			}
		}
		if hits < distances.Rows/3 {
			t.Errorf("the nearest row is of the right class for %d of %d queries", hits, distances.Rows)
		}
	})
}
