package reproduce

import (
	"context"
	"slices"

	"ranklab/experiments"
	"ranklab/experiments/compare"
)

// contend wants a run for a table of methods, which tuning applies to.
func (s *Study) contend(spec experiments.Spec) *experiments.Result {
	run := s.want(spec)
	if !slices.Contains(s.contending, run) {
		s.contending = append(s.contending, run)
	}
	return run
}

// Tuning returns the work that Request.Tune adds to Specs, or nil if there is none.
// Carry it out after those, and give its results to UseTuned before Write.
func (s *Study) Tuning(ctx context.Context, monitor *experiments.Monitor) (*compare.Plan, error) {
	if s.request.Tune == 0 {
		return nil, nil
	}
	specs := make([]experiments.Spec, len(s.contending))
	for i, run := range s.contending {
		specs[i] = run.Clone()
	}
	return compare.Of(ctx, s.runner, specs, s.request.Tune, monitor)
}

// UseTuned takes all the results of Tuning. The tables then show them, and the claims
// about methods are judged by them.
func (s *Study) UseTuned(results []*experiments.Result) {
	at := -1
	for _, result := range results {
		if result.TunedBy == nil {
			at++
		} else {
			s.tuned[s.contending[at]] = result
		}
	}
}

// withTuned follows each run with its tuned result, if it has one.
func (s *Study) withTuned(runs []*experiments.Result) (all []*experiments.Result) {
	for _, run := range runs {
		if all = append(all, run); s.tuned[run] != nil {
			all = append(all, s.tuned[run])
		}
	}
	return all
}

// judged returns a contender with the results that stand for it in a claim.
func (s *Study) judged(c contender) contender {
	c.runs = slices.Clone(c.runs)
	for i, run := range c.runs {
		if s.tuned[run] != nil {
			c.runs[i] = s.tuned[run]
		}
	}
	return c
}

func (s *Study) allJudged(contenders []contender) (all []contender) {
	for _, c := range contenders {
		all = append(all, s.judged(c))
	}
	return all
}
