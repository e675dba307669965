package sweep

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/experiments/internal/pace"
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
	executor
	runner  *experiments.Runner
	space   space
	outcome Outcome
	tested  []*experiments.Result // the winners' runs on the test side
	meter   pace.Meter            // in trials; the winners together count as one
}

// Run carries out a sweep and stores it. With an error it returns what it has.
func Run(ctx context.Context, runner *experiments.Runner, request Request, options Options) (Outcome, error) {
	s, err := newSweep(ctx, runner, request, options)
	if err == nil {
		err = s.search(ctx)
	}
	if err == nil {
		err = s.testWinners(ctx)
	}
	if s.outcome.Left = 0; err != nil {
		return s.outcome, err
	}
	s.changed()
	if err := save(runner.Store(), s.outcome); err != nil {
		return s.outcome, fmt.Errorf("the sweep could not be stored: %w", err)
	}
	return s.outcome, s.unstored
}

// newSweep returns a sweep with its request even with an error.
func newSweep(ctx context.Context, runner *experiments.Runner, request Request, options Options) (*sweep, error) {
	request, declared, baseID, err := request.complete(ctx, runner)
	s := &sweep{Options: options, executor: executor{Executor: options.Execute}, runner: runner, outcome: Outcome{Request: request}}
	if err != nil {
		return s, err
	}
	identity := sha256.Sum256(fmt.Append(nil, baseID, request.Search, request.Axes, request.Trials, " ", request.Metric))
	s.outcome.ID, s.outcome.Started = fmt.Sprintf("%x", identity[:8]), time.Now().UTC()
	s.meter = pace.Start(float64(request.Trials+1), time.Now())
	if s.Executor == nil {
		s.Executor = runner.Parallel(0)
	}
	for i, axis := range request.Axes {
		s.space = append(s.space, dimension{axis, declared[i]})
	}
	if request.Search == TPE && request.Base.Splits > 1 {
		s.outcome.Notes = []string{sharedGuidance}
	}
	return s, nil
}

func (s *sweep) changed() {
	if s.Update != nil {
		s.Update(s.outcome.clone())
	}
}

func (s *sweep) search(ctx context.Context) error {
	request := s.outcome.Request
	switch request.Search {
	case Grid:
		return s.try(ctx, s.space.grid(request.Trials))
	case Declared:
		return s.try(ctx, s.spread(ctx))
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
	if err := s.try(ctx, []algos.Params{s.baseSetting()}); err != nil {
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

// baseSetting returns the base's value on each axis.
func (s *sweep) baseSetting() algos.Params {
	setting := algos.Params{}
	for _, d := range s.space {
		setting[d.Param] = valuesWith(s.outcome.Request.Base, d.Param)[d.Param]
	}
	return setting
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
	trials, err := s.propose(settings)
	if err != nil {
		return err
	}
	return s.carryOut(ctx, trials)
}

// propose adds settings to the trials, and returns their runs.
func (s *sweep) propose(settings []algos.Params) (round, error) {
	o := &s.outcome
	first, specs := len(o.Trials), make([]experiments.Spec, len(settings))
	for i, setting := range settings {
		o.Trials = append(o.Trials, Trial{Setting: setting})
		specs[i] = o.Spec(first + i)
	}
	// Any other failure to save is met again, and reported, at the end.
	if err := saveUnfinished(s.runner.Store(), *o); errors.As(err, new(*experiments.NewerFormatError)) {
		return round{}, err
	}
	s.changed()
	return round{specs, func(i int, result *experiments.Result) {
		trial := &o.Trials[first+i]
		trial.RunID, trial.Status, trial.Result = result.ID, result.Status, result
		if result.Status == experiments.Done {
			trial.Score = result.Metrics[o.Request.Metric]
		}
		if result.Reused || result.Status == experiments.Limit {
			s.meter.Skip(1)
		} else {
			s.meter.Do(1)
		}
		o.Left = s.meter.Left(time.Now())
		s.changed()
	}}, nil
}
