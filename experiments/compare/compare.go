// Package compare fills a table: it runs several methods on the same splits, and
// can give each of them the same number of tuning trials.
package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"ranklab/experiments"
	"ranklab/experiments/sweep"
	"ranklab/internal/outside"
	"ranklab/internal/usage"
)

// Request asks for a table.
type Request struct {
	experiments.Comparison
	// Tune is the number of validation trials that each method gets inside each
	// split, or 0 for none.
	Tune int
}

// Plan is a table's work, checked against its data.
type Plan struct {
	runner *experiments.Runner
	cells  []cell
}

// cell is one run, with the sweep that tunes it if there is one.
type cell struct {
	spec                  experiments.Spec
	tuning                *sweep.Request
	dataName, fingerprint string
}

// New lists a request's runs, and makes every check that precedes training. The
// monitor, which may be nil, follows the loading.
func New(ctx context.Context, runner *experiments.Runner, request Request, monitor *experiments.Monitor) (*Plan, error) {
	specs, err := runner.Expand(ctx, request.Comparison)
	if err != nil {
		return nil, err
	}
	p, err := Of(ctx, runner, specs, request.Tune, monitor)
	if err == nil && request.Tune != 0 && p.Len() == len(specs) {
		return nil, usage.Errorf("there is nothing to tune: these methods declare no ranges, or their parameters have all been set by hand")
	}
	return p, err
}

// Of is New for runs that are already listed. A setting that is past a limit is no
// error here: it will mark its own cell.
func Of(ctx context.Context, runner *experiments.Runner, specs []experiments.Spec, trials int, monitor *experiments.Monitor) (*Plan, error) {
	p := &Plan{runner: runner}
	for _, spec := range specs {
		planned, err := runner.Plan(ctx, spec, monitor)
		if err != nil && experiments.StatusOf(err) != experiments.Limit {
			return nil, err
		}
		d, err := runner.OpenData(ctx, spec)
		if err != nil {
			return nil, err
		}
		c := cell{spec: planned.Spec, dataName: d.Name, fingerprint: d.Fingerprint}
		if trials != 0 {
			if c.tuning, err = sweep.Tuning(ctx, runner, c.spec, trials); err != nil {
				return nil, err
			}
		}
		p.cells = append(p.cells, c)
	}
	return p, nil
}

// Len returns the number of results that the table will have.
func (p *Plan) Len() int { return len(p.begin(Options{}).state.Results) }

// Pending returns the table's results as they are before any has started, to check how
// they will be laid out.
func (p *Plan) Pending() []*experiments.Result {
	f := p.begin(Options{})
	for i, c := range p.cells {
		if f.state.Results[f.places[i]].Fingerprint = c.fingerprint; c.tuning != nil {
			f.state.Results[f.places[i]+1].Fingerprint = c.fingerprint
		}
	}
	return f.state.Results
}

// Options holds the choices that do not change a table's numbers.
type Options struct {
	// Execute carries out the runs, all that can go side by side in one list. By
	// default they run here, in turn.
	Execute experiments.Executor
	Fresh   bool // when they run here, train even those that the store has
	// Update, if set, is called whenever the state has changed, one call at a time.
	Update func(State)
}

// State is how far a table is. Once handed out it does not change.
type State struct {
	// Results has each run, followed by its tuned result if it is tuned. Those that
	// have not ended have the status Running.
	Results []*experiments.Result
	// Title names the work in hand, and Progress is that of its run. Both are
	// zero while Options.Execute has the work.
	Title    string
	Progress experiments.Progress
	Share    float64       // of all the work, from 0 to 1
	Left     time.Duration // 0 if there is no estimate yet
}

// Run fills the table, and returns State.Results without those that did not end. A
// cell that fails does not stop the others. The error is nil if every cell either
// finished, or is merely past a limit or diverged.
func (p *Plan) Run(ctx context.Context, options Options) ([]*experiments.Result, error) {
	f := p.begin(options)
	err := f.runAll(ctx)
	if err == nil || ctx.Err() == nil && errors.Is(err, experiments.ErrNotStored) {
		err = cmp.Or(f.tuneAll(ctx), err)
	}
	var failures error
	for _, result := range f.state.Results {
		if prefix := outside.Short(result.Method) + ": "; result.Status == experiments.Failed && result.TunedBy == nil {
			failures = errors.Join(failures, errors.New(prefix+strings.TrimPrefix(result.Error, prefix)))
		} else if result.Status == experiments.Failed {
			failures = errors.Join(failures, fmt.Errorf("tuning %s%s", prefix, result.Error))
		}
	}
	ended := slices.DeleteFunc(slices.Clone(f.state.Results), func(r *experiments.Result) bool { return r.Status == experiments.Running })
	return ended, cmp.Or(err, failures)
}
