package reproduce

import (
	"context"
	"slices"
	"time"

	"ranklab/experiments"
)

// Estimate says how much of a study is left to do.
type Estimate struct {
	Runs, Stored int
	Splits       int           // to be trained, over all runs
	Trials       int           // fits that tuning takes besides, stored or not
	Time         time.Duration // of the Splits on this machine; zero if it was not timed
}

// Estimate checks every run and counts those that the store lacks. If timed is
// set, it also times the paper's method on one split, and takes every split that
// is left to cost as much.
func (s *Study) Estimate(ctx context.Context, runner *experiments.Runner, timed bool, monitor *experiments.Monitor) (Estimate, error) {
	e := Estimate{Runs: len(s.runs)}
	for _, run := range s.runs {
		plan, err := runner.Plan(ctx, run.Spec, monitor)
		switch {
		case experiments.StatusOf(err) == experiments.Limit: // it will mark its own cell
		case err != nil:
			return e, err
		case runner.Store().Has(plan.ID):
			e.Stored++
		default:
			e.Splits += plan.Spec.Splits
		}
		if slices.Contains(s.contending, run) && len(run.Tunable()) > 0 {
			e.Trials += s.request.Tune * plan.Spec.Splits
		}
	}
	if !timed || e.Splits == 0 {
		return e, nil
	}
	// The first fit also computes the stages that later runs of its split reuse.
	probe := s.bases[s.request.Paper]
	for _, splits := range []int{min(probe.Splits, e.Splits), max(0, e.Splits-probe.Splits)} {
		probe.Splits = 1
		start := time.Now()
		if result, _ := runner.Run(ctx, probe, experiments.RunOptions{Monitor: monitor, Fresh: true, Unsaved: true}); isDone(result) {
			e.Time += time.Since(start) * time.Duration(splits)
		}
	}
	return e, ctx.Err()
}
