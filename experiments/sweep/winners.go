package sweep

import (
	"context"
	"fmt"
	"slices"
	"time"

	"ranklab/experiments"
	"ranklab/experiments/internal/protocol"
)

// unfinishedError reports a run without which a sweep has no tuned score.
type unfinishedError struct {
	what string
	run  *experiments.Result
}

func (e *unfinishedError) Error() string { return e.what + ": " + e.run.Error }

func (s *sweep) testWinners(ctx context.Context) error {
	winners, err := s.chooseWinners()
	if err == nil {
		err = s.carryOut(ctx, winners)
	}
	if err != nil {
		return err
	}
	return s.join()
}

// chooseWinners returns the test run of each split's best trial. Of equal trials the earlier wins.
func (s *sweep) chooseWinners() (round, error) {
	o := &s.outcome
	if o.Best() < 0 {
		return round{}, &unfinishedError{"no trial finished, so there is no winner; the first ended with", o.Trials[0].Result}
	}
	if first := o.Trials[o.Best()]; len(first.Score.Values) == 0 {
		return round{}, fmt.Errorf("%s has no %s, so there is no winner", o.Request.Base.Method, o.Request.Metric)
	}
	base := o.Request.Base
	specs := make([]experiments.Spec, base.Splits)
	for i := range specs {
		winner := o.best(func(score experiments.Stat) float64 { return score.Values[i] })
		o.Winners = append(o.Winners, Winner{Split: base.FirstSplit + i, Trial: winner})
		specs[i] = o.Spec(winner)
		specs[i].Side, specs[i].FirstSplit, specs[i].Splits = experiments.Test, base.FirstSplit+i, 1
	}
	s.changed()
	s.tested = make([]*experiments.Result, len(specs))
	return round{specs, func(i int, result *experiments.Result) { s.tested[i] = result }}, nil
}

// join makes the winners' test runs the tuned result.
func (s *sweep) join() error {
	o, tuning := &s.outcome, s.outcome.Request.tuning()
	tuning.Trials = len(o.Trials)
	reused := !slices.ContainsFunc(o.Trials, func(t Trial) bool { return t.Status == experiments.Done && !t.Result.Reused })
	for i, result := range s.tested {
		if result.Status != experiments.Done {
			return &unfinishedError{fmt.Sprintf("the winner of split %d did not finish on the test side", o.Winners[i].Split), result}
		}
		o.Winners[i].RunID, reused = result.ID, reused && result.Reused
		tuning.Settings = append(tuning.Settings, o.Trials[o.Winners[i].Trial].Setting)
	}
	o.Tuned = experiments.Join(s.tested)
	if o.Tuned.TrainData == "" {
		o.Tuned.Notes = slices.Concat(o.Tuned.Notes, protocol.Named(o.Tuned.Protocol).NoteOfValidation())
	}
	best := o.Spec(o.Best())
	o.Tuned.ID, o.Tuned.Params, o.Tuned.PostParams = o.ID, best.Params, best.PostParams
	o.Tuned.TunedBy, o.Tuned.Tuning, o.Tuned.Reused = o.Request.command(), tuning, reused
	o.Tuned.Started = time.Now().UTC() // lists show it above its own trials and winners
	return nil
}

func (r Request) command() []string { return append([]string{"sweep"}, r.Args()...) }
