package experiments

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"ranklab/algos"
	"ranklab/internal/outside"
)

// capPatience bounds the search for values that can only have been capped, and seldom are.
const capPatience = time.Second

// InEffect returns what Result.Resolved would hold: the numbers behind a spec's auto
// or capped parameters. It trains the first split only until they are known, and at
// most to its first iteration; a later run reuses those stages. It stores nothing,
// and starts no outside method. If no value is auto it gives up after a second, with
// context.DeadlineExceeded. The monitor may be nil.
func (r *Runner) InEffect(ctx context.Context, spec Spec, monitor *Monitor) (values map[string]float64, err error) {
	defer guard(&err)
	method := spec.Declared()
	params, err := algos.Complete(method.Params, spec.Params)
	if err != nil {
		return nil, err
	}
	seen := &firstSteps{monitor: monitor, values: map[string]float64{}, awaited: map[string]bool{}, iterates: len(method.Objective) > 0}
	for _, p := range method.Params {
		if params.IsAuto(p.Name) && p.Type != algos.Choice {
			seen.awaited[p.Name] = true
		}
	}
	if outside.Is(spec.Method) || len(seen.awaited) == 0 && !seen.iterates {
		return seen.values, nil
	}
	if len(seen.awaited) == 0 {
		var giveUp func()
		ctx, giveUp = context.WithTimeout(ctx, capPatience)
		defer giveUp()
	}
	p, err := r.plan(ctx, spec, monitor)
	if err != nil {
		return nil, err
	}
	training, enough := context.WithCancel(WithMonitor(ctx, monitor))
	defer enough()
	seen.enough = enough
	_, err = p.newFold(p.FirstSplit, p.folds(p.FirstSplit)[0]).fit(training, seen)
	if errors.Is(err, context.Canceled) {
		err = ctx.Err()
	}
	seen.mu.Lock()
	defer seen.mu.Unlock()
	return maps.Clone(seen.values), err
}

// firstSteps observes a training, and ends it once its values are known.
type firstSteps struct {
	monitor  *Monitor
	enough   func()
	iterates bool // so it is cheap to go on to the first iteration, and learn of any caps

	mu      sync.Mutex
	values  map[string]float64
	awaited map[string]bool
}

func (f *firstSteps) Progress(stage string, done, total int) { f.monitor.stage(stage, done, total) }
func (f *firstSteps) Iteration(algos.Iteration)              { f.enough() }
func (f *firstSteps) Note(string)                            {}

func (f *firstSteps) Resolved(param string, value float64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.values[param] = value
	if delete(f.awaited, param); len(f.awaited) == 0 && !f.iterates {
		f.enough()
	}
}
