package reproduce

import (
	"context"
	"time"

	"ranklab/experiments"
)

// Estimate says how much of a study is left to do.
type Estimate struct {
	Runs, Stored int
	Splits       int           // to be trained, over all runs
	Time         time.Duration // on this machine; zero if it was not timed
}

// Estimate checks every run and counts those that the store lacks. If timed is
// set, it also trains one split of the paper's method, and takes every split that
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
	}
	if !timed || e.Splits == 0 {
		return e, nil
	}
	probe := s.bases[s.request.Paper]
	probe.Splits = 1
	start := time.Now()
	if _, err := runner.Run(ctx, probe, experiments.RunOptions{Monitor: monitor, Fresh: true, Unsaved: true}); err == nil {
		e.Time = time.Since(start) * time.Duration(e.Splits)
	}
	return e, ctx.Err()
}
