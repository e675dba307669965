package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/internal/outside"
	"ranklab/internal/seeded"
	"ranklab/internal/usage"
)

// Tuning returns the sweep that gives a run so many trials over the ranges that its
// method declares, or nil if there is nothing to tune. A parameter that the spec
// has changed is held at that value.
func Tuning(ctx context.Context, runner *experiments.Runner, spec experiments.Spec, trials int) (*Request, error) {
	switch {
	case trials < 1 || trials > maxTrials:
		return nil, usage.Errorf("tuning takes from 1 to %d trials", maxTrials)
	case cmp.Or(spec.Side, experiments.Test) != experiments.Test:
		return nil, usage.Errorf("tuning chooses on the validation rows, so its scores must come from the test side, not from %s", spec.Side)
	}
	axes := tunedAxes(spec)
	if len(axes) == 0 {
		return nil, nil
	}
	request, _, _, err := Request{Base: spec, Search: Declared, Axes: axes, Trials: trials}.complete(ctx, runner)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be tuned on validation rows, which leave less to train on: %w", outside.Short(spec.Method), err)
	}
	return &request, nil
}

func tunedAxes(spec experiments.Spec) (axes []Axis) {
	for _, t := range spec.Tunable() {
		axes = append(axes, Axis{Param: t.Param, Min: t.Min, Max: t.Max})
	}
	return axes
}

// tuning describes a complete request, before it has winners.
func (r Request) tuning() *experiments.Tuning {
	t := &experiments.Tuning{Metric: r.Metric, Trials: r.Trials, Start: r.Base.Params}
	for _, axis := range r.Axes {
		t.Params = append(t.Params, axis.Param)
	}
	usual, _, _ := checkAxes(tunedAxes(r.Base), r.Base.Declared(), nil, Declared)
	if r.Search == Declared && r.Metric == r.Base.KeyMetrics()[0] && r.Base.Side == experiments.Validation && fmt.Sprint(r.Axes) == fmt.Sprint(usual) {
		t.Equal = r.Trials
	}
	return t
}

// Pending returns what stands in a table for the sweep's tuned result until there is one.
func (r Request) Pending() *experiments.Result {
	pending := &experiments.Result{Summary: experiments.Summary{Spec: r.Base, Status: experiments.Running}, TunedBy: r.command(), Tuning: r.tuning()}
	pending.Side = experiments.Test
	return pending
}

// Tune carries out sweeps of the Declared search together, and stores them: all
// their trials go to the executor in one list, and then all their winners. It returns
// the tuned result of each. A sweep without one does not stop the others, and its
// result has the status and the reason.
func Tune(ctx context.Context, runner *experiments.Runner, requests []Request, execute experiments.Executor) ([]*experiments.Result, error) {
	var (
		sweeps []*sweep
		rounds []round
	)
	for _, request := range requests {
		s, err := newSweep(ctx, runner, request, Options{})
		if err != nil {
			return nil, err
		}
		trials, err := s.propose(s.spread(ctx))
		if err != nil {
			return nil, err
		}
		sweeps, rounds = append(sweeps, s), append(rounds, trials)
	}
	all := executor{Executor: execute}
	if err := all.carryOut(ctx, rounds...); err != nil {
		return nil, err
	}
	failures := make([]error, len(sweeps))
	for i, s := range sweeps {
		rounds[i], failures[i] = s.chooseWinners()
	}
	if err := all.carryOut(ctx, rounds...); err != nil {
		return nil, err
	}
	results := make([]*experiments.Result, len(sweeps))
	for i, s := range sweeps {
		if failures[i] == nil {
			failures[i] = s.join()
		}
		if results[i] = s.outcome.Tuned; failures[i] != nil {
			results[i] = s.withoutScore(failures[i])
		} else if err := save(runner.Store(), s.outcome); err != nil {
			all.unstored = cmp.Or(all.unstored, fmt.Errorf("%w: %w", experiments.ErrNotStored, err))
		}
	}
	return results, all.unstored
}

// withoutScore returns a tuned result that says why it has no score.
func (s *sweep) withoutScore(cause error) *experiments.Result {
	result := s.outcome.Request.Pending()
	result.Status, result.Error = experiments.Failed, cause.Error()
	if ended, ok := errors.AsType[*unfinishedError](cause); ok {
		result.Status, result.DataName, result.Fingerprint = ended.run.Status, ended.run.DataName, ended.run.Fingerprint
	}
	return result
}

// spread returns the settings of the Declared search: the base's own, and then the
// points of a Halton sequence with a seeded shift. These cover the ranges more evenly
// than independent draws, and more trials begin with the same ones. A repeat, or a
// setting that is past a limit of the data, costs no trial.
func (s *sweep) spread(ctx context.Context) []algos.Params {
	const drawsPerTrial = 20 // a few choices may not have that many combinations
	o := &s.outcome
	rng, shifts := seeded.Rand(o.Request.Base.Seed, 0, "sweep"), map[string]float64{}
	for _, d := range s.space {
		shifts[d.Param] = rng.Float64()
	}
	settings, bases := []algos.Params{s.baseSetting()}, primes(len(s.space))
	for n := 0; len(settings) < o.Request.Trials && n < drawsPerTrial*o.Request.Trials; n++ {
		setting := algos.Params{}
		for i, d := range s.space {
			setting[d.Param] = d.value(math.Mod(radicalInverse(n, bases[i])+shifts[d.Param], 1))
		}
		if slices.ContainsFunc(settings, func(other algos.Params) bool { return maps.Equal(other, setting) }) {
			continue
		}
		_, err := s.runner.Plan(ctx, o.Request.specWith(setting), nil)
		if limit, past := errors.AsType[*algos.LimitError](err); past {
			s.keepWithin(limit, settings[0])
		} else {
			settings = append(settings, setting)
		}
	}
	s.meter.Skip(float64(o.Request.Trials - len(settings)))
	return settings
}

// keepWithin ends a range at a limit of the data. If that leaves nothing of it, the
// parameter stays at the base's value, and the trials go to the others.
func (s *sweep) keepWithin(limit *algos.LimitError, base algos.Params) {
	for i, d := range s.space {
		if d.Param != limit.Param || len(d.Values) > 0 {
			continue
		}
		if s.space[i].Max = min(d.Max, float64(limit.Limit)); s.space[i].Max < d.Min {
			s.space[i].Values = []any{base[d.Param]}
		}
	}
}

// radicalInverse mirrors the digits of n, in that base, about the point.
func radicalInverse(n, base int) (x float64) {
	for place := 1 / float64(base); n > 0; n, place = n/base, place/float64(base) {
		x += float64(n%base) * place
	}
	return x
}

func primes(count int) (found []int) {
	for n := 2; len(found) < count; n++ {
		if !slices.ContainsFunc(found, func(p int) bool { return n%p == 0 }) {
			found = append(found, n)
		}
	}
	return found
}
