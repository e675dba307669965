package sweep

import (
	"cmp"
	"context"
	"errors"

	"ranklab/experiments"
)

// round is runs that can go side by side, with what takes their results.
type round struct {
	specs    []experiments.Spec
	finished func(i int, result *experiments.Result)
}

type executor struct {
	experiments.Executor
	// unstored is the first failure to write to the store, which does not stop a sweep.
	unstored error
}

// carryOut executes rounds as one list.
func (e *executor) carryOut(ctx context.Context, rounds ...round) error {
	var (
		specs []experiments.Spec
		take  []func(*experiments.Result)
	)
	for _, r := range rounds {
		for i, spec := range r.specs {
			specs, take = append(specs, spec), append(take, func(result *experiments.Result) { r.finished(i, result) })
		}
	}
	err := e.Executor(ctx, specs, func(i int, result *experiments.Result) { take[i](result) })
	if ctx.Err() == nil && errors.Is(err, experiments.ErrNotStored) {
		e.unstored, err = cmp.Or(e.unstored, err), nil
	}
	return err
}
