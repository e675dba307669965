package sweep

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/internal/seeded"
)

// Options holds the choices that do not change a sweep's numbers.
type Options struct {
	// Execute runs the trials; by default in parallel on this machine.
	Execute experiments.Executor
	// Update, if set, is called whenever the outcome has changed.
	Update func(Outcome)
}

type sweep struct {
	Options
	runner  *experiments.Runner
	space   space
	outcome Outcome
	// unstored is the first failure to write to the store, which does not stop the sweep.
	unstored error
}

// Run carries out a sweep and stores it. With an error it returns what it has.
func Run(ctx context.Context, runner *experiments.Runner, request Request, options Options) (Outcome, error) {
	request, declared, baseID, err := request.complete(ctx, runner)
	if err != nil {
		return Outcome{Request: request}, err
	}
	identity := sha256.Sum256(fmt.Append(nil, baseID, request.Search, request.Axes, request.Trials, " ", request.Metric))
	s := &sweep{Options: options, runner: runner,
		outcome: Outcome{ID: fmt.Sprintf("%x", identity[:8]), Request: request, Started: time.Now().UTC()}}
	if s.Execute == nil {
		s.Execute = runner.Parallel(0)
	}
	for i, axis := range request.Axes {
		s.space = append(s.space, dimension{axis, declared[i]})
	}
	if request.Search == TPE && request.Base.Splits > 1 {
		s.outcome.Notes = []string{sharedGuidance}
	}
	if err := s.search(ctx); err != nil {
		return s.outcome, err
	}
	if err := s.testWinners(ctx); err != nil {
		return s.outcome, err
	}
	s.changed()
	return s.outcome, cmp.Or(save(runner.Store(), s.outcome), s.unstored)
}

func (s *sweep) execute(ctx context.Context, specs []experiments.Spec, finished func(int, *experiments.Result)) error {
	err := s.Execute(ctx, specs, finished)
	if ctx.Err() == nil && errors.Is(err, experiments.ErrNotStored) {
		s.unstored, err = cmp.Or(s.unstored, err), nil
	}
	return err
}

func (s *sweep) changed() {
	if s.Update != nil {
		s.Update(s.outcome.clone())
	}
}

func (s *sweep) search(ctx context.Context) error {
	request := s.outcome.Request
	if request.Search == Grid {
		return s.try(ctx, s.space.grid(request.Trials))
	}
	if err := s.closeRanges(ctx); err != nil {
		return err
	}
	rng := seeded.Rand(request.Base.Seed, 0, "sweep")
	random := request.Trials
	if request.Search == TPE {
		random = min(random, tpeStart)
	}
	settings := make([]algos.Params, random-len(s.outcome.Trials))
	for i := range settings {
		settings[i] = s.space.draw(func(dimension) float64 { return rng.Float64() })
	}
	err := s.try(ctx, settings)
	for err == nil && len(s.outcome.Trials) < request.Trials {
		settings, err = proposeTPE(s.space, s.history(), min(tpeRound, request.Trials-len(s.outcome.Trials)), rng.Int64())
		if err == nil {
			err = s.try(ctx, settings)
		}
	}
	return err
}

// closeRanges gives each open axis a range about the base's value. The base is
// then the first trial, which also tells what its auto values come to.
func (s *sweep) closeRanges(ctx context.Context) error {
	if !slices.ContainsFunc(s.space, dimension.open) {
		return nil
	}
	base := s.outcome.Request.Base
	setting := algos.Params{}
	for _, d := range s.space {
		setting[d.Param] = valuesWith(base, d.Param)[d.Param]
	}
	if err := s.try(ctx, []algos.Params{setting}); err != nil {
		return err
	}
	for i, d := range s.space {
		if !d.open() {
			continue
		}
		centre, resolved := s.outcome.Trials[0].Result.Resolved[d.Param]
		if !resolved {
			centre = valuesWith(base, d.Param).Float(d.Param)
		}
		s.space[i] = d.around(centre)
	}
	return nil
}

// history lists the trials for TPE. One that did not finish scores zero, which
// steers the search away from it.
func (s *sweep) history() (history []observation) {
	for _, trial := range s.outcome.Trials {
		history = append(history, observation{trial.Setting, trial.Score.Mean})
	}
	return history
}

// try scores a round of settings.
func (s *sweep) try(ctx context.Context, settings []algos.Params) error {
	o := &s.outcome
	first, specs := len(o.Trials), make([]experiments.Spec, len(settings))
	for i, setting := range settings {
		o.Trials = append(o.Trials, Trial{Setting: setting})
		specs[i] = o.Spec(first + i)
	}
	// Any other failure to save is met again, and reported, at the end.
	if err := saveUnfinished(s.runner.Store(), *o); errors.As(err, new(*experiments.NewerFormatError)) {
		return err
	}
	s.changed()
	return s.execute(ctx, specs, func(i int, result *experiments.Result) {
		trial := &o.Trials[first+i]
		trial.RunID, trial.Status, trial.Result = result.ID, result.Status, result
		if result.Status == experiments.Done {
			trial.Score = result.Metrics[o.Request.Metric]
		}
		s.changed()
	})
}

func (s *sweep) testWinners(ctx context.Context) error {
	o := &s.outcome
	if o.Best() < 0 {
		return fmt.Errorf("no trial finished, so there is no winner; the first ended with: %s", o.Trials[0].Result.Error)
	}
	if first := o.Trials[o.Best()]; len(first.Score.Values) == 0 {
		return fmt.Errorf("%s has no %s, so there is no winner", o.Request.Base.Method, o.Request.Metric)
	}
	base := o.Request.Base
	specs, results := make([]experiments.Spec, base.Splits), make([]*experiments.Result, base.Splits)
	for i := range specs {
		winner := o.best(func(score experiments.Stat) float64 { return score.Values[i] })
		o.Winners = append(o.Winners, Winner{Split: base.FirstSplit + i, Trial: winner})
		specs[i] = o.Spec(winner)
		specs[i].Side, specs[i].FirstSplit, specs[i].Splits = experiments.Test, base.FirstSplit+i, 1
	}
	s.changed()
	if err := s.execute(ctx, specs, func(i int, result *experiments.Result) { results[i] = result }); err != nil {
		return err
	}
	for i, result := range results {
		if result.Status != experiments.Done {
			return fmt.Errorf("the winner of split %d did not finish on the test side: %s", o.Winners[i].Split, result.Error)
		}
		o.Winners[i].RunID = result.ID
	}
	o.Tuned = experiments.Join(results)
	best := o.Spec(o.Best())
	o.Tuned.ID, o.Tuned.Params, o.Tuned.PostParams = o.ID, best.Params, best.PostParams
	o.Tuned.TunedBy = append([]string{"sweep"}, o.Request.Args()...)
	return nil
}
