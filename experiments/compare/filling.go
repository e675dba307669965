package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"ranklab/experiments"
	"ranklab/experiments/internal/pace"
	"ranklab/experiments/sweep"
	"ranklab/internal/outside"
)

// filling carries a plan out. Its unit of work is one split of one run.
type filling struct {
	*Plan
	Options
	state  State
	places []int // of each cell's run in the results
	meter  pace.Meter
}

func (p *Plan) begin(options Options) *filling {
	f, work := &filling{Plan: p, Options: options}, 0
	for _, c := range p.cells {
		waiting := experiments.Summary{Spec: c.spec, Status: experiments.Running, DataName: c.dataName}
		f.places, work = append(f.places, len(f.state.Results)), work+c.spec.Splits
		if f.state.Results = append(f.state.Results, &experiments.Result{Summary: waiting}); c.tuning != nil {
			f.state.Results, work = append(f.state.Results, c.tuning.Pending()), work+(c.tuning.Trials+1)*c.spec.Splits
		}
	}
	f.meter = pace.Start(float64(work), time.Now())
	f.changed(f.meter)
	return f
}

func (f *filling) changed(meter pace.Meter) {
	f.state.Share, f.state.Left = meter.Share(), meter.Left(time.Now())
	if f.Update != nil {
		f.Update(f.state)
	}
}

func (f *filling) set(place int, result *experiments.Result) {
	f.state.Results = slices.Clone(f.state.Results)
	f.state.Results[place] = result
}

// executor returns the options' executor or the local one, with its work metered.
// Watch names the i-th of the specs, and may take its result so far.
func (f *filling) executor(watch func(specs []experiments.Spec, i int, soFar *experiments.Result) (title string)) experiments.Executor {
	return func(ctx context.Context, specs []experiments.Spec, finished func(int, *experiments.Result)) error {
		execute := f.Execute
		if execute == nil {
			execute = f.runner.InTurn(f.Fresh, func(i int, p experiments.Progress) {
				meter := f.meter
				if p.Result != nil && p.Splits > 0 {
					meter.Skip(float64(p.Result.ReusedSplits))
					meter.Do(float64(p.Split-p.Result.ReusedSplits) + float64(p.Iteration)/float64(p.Iterations+1))
				}
				f.state.Title, f.state.Progress = watch(specs, i, p.Result), p
				f.changed(meter)
			})
		}
		return execute(ctx, specs, func(i int, result *experiments.Result) {
			trained := len(result.PerSplit) - result.ReusedSplits
			if result.Reused {
				trained = 0
			}
			f.meter.Do(float64(trained))
			f.meter.Skip(float64(specs[i].Splits - trained))
			finished(i, result)
			f.changed(f.meter)
		})
	}
}

// runAll runs every cell as it is set.
func (f *filling) runAll(ctx context.Context) error {
	specs := make([]experiments.Spec, len(f.cells))
	for i, c := range f.cells {
		specs[i] = c.spec
	}
	execute := f.executor(func(_ []experiments.Spec, i int, soFar *experiments.Result) string {
		if shown := f.state.Results[f.places[i]]; soFar != nil && (shown.ID == "" || len(soFar.PerSplit) != len(shown.PerSplit)) {
			f.set(f.places[i], soFar)
		}
		return fmt.Sprintf("%s (%d/%d)", outside.Short(specs[i].Method), i+1, len(specs))
	})
	return execute(ctx, specs, func(i int, result *experiments.Result) { f.set(f.places[i], result) })
}

// tuneAll tunes the cells: here one after the other, so that the table fills as it
// goes, and elsewhere all together.
func (f *filling) tuneAll(ctx context.Context) (unstored error) {
	var tuned []int
	for i, c := range f.cells {
		if c.tuning != nil {
			tuned = append(tuned, i)
		}
	}
	together := 1
	if f.Execute != nil {
		together = max(1, len(tuned))
	}
	for cells := range slices.Chunk(tuned, together) {
		err := f.tune(ctx, cells)
		if err != nil && (ctx.Err() != nil || !errors.Is(err, experiments.ErrNotStored)) {
			return err
		}
		unstored = cmp.Or(unstored, err)
	}
	return unstored
}

func (f *filling) tune(ctx context.Context, cells []int) error {
	requests := make([]sweep.Request, len(cells))
	for i, at := range cells {
		requests[i] = *f.cells[at].tuning
	}
	results, err := sweep.Tune(ctx, f.runner, requests, f.executor(func(specs []experiments.Spec, i int, _ *experiments.Result) string {
		step := "trial"
		if specs[i].Side == experiments.Test {
			step = "winner"
		}
		return fmt.Sprintf("tuning %s, %s %d/%d", outside.Short(specs[i].Method), step, i+1, len(specs))
	}))
	for i, result := range results {
		f.set(f.places[cells[i]]+1, result)
	}
	for i, result := range results {
		if result.Tuning != nil {
			f.meter.Skip(float64((requests[i].Trials - result.Tuning.Trials) * result.Splits))
		}
	}
	f.changed(f.meter)
	return err
}
