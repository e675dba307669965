package experiments

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"ranklab/experiments/internal/metrics"
	"ranklab/experiments/internal/protocol"
)

// The metrics that a spec asks for are no part of its ID: a stored run gains
// those that it lacks.

// KeyMetrics names the scores that the spec's tables show, the main one first.
func (s Spec) KeyMetrics() []string {
	if len(s.Columns) > 0 {
		return slices.Clone(s.Columns)
	}
	return KeyMetrics(s.Protocol)
}

// WithMetrics returns the spec with Columns set to these metrics, in their proper
// spelling, or an error for one that is not known. It needs the spec's Protocol.
func (s Spec) WithMetrics(names []string) (_ Spec, err error) {
	s.Columns, err = metrics.Columns(names, protocol.Named(s.Protocol).Judgements)
	return s, err
}

// Lacks lists those of the named metrics that a finished run could have and has not.
func (s Summary) Lacks(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, scored := s.Metrics[name]
		return s.Status != Done || scored || slices.Contains(s.Inapplicable, name)
	})
}

// noteInapplicable records the wanted metrics that scoring gave no value.
func (r *Result) noteInapplicable(wanted []string) {
	for _, name := range r.Lacks(wanted) {
		reason := "no query has a relevant item in that setting"
		if m, _ := metrics.Parse(name, protocol.Named(r.Protocol).Judgements); m.Needs == metrics.Codes {
			reason = "it needs codes that are ranked by Hamming distance"
		}
		r.Inapplicable, r.Notes = append(r.Inapplicable, name), append(r.Notes, name+" is not scored: "+reason)
	}
}

// Rescore returns a stored run with these metrics as its Columns. If it lacks any,
// its splits are scored again, which needs its data, and the store keeps the new scores.
func (r *Runner) Rescore(ctx context.Context, run *Result, names []string, monitor *Monitor) (*Result, error) {
	shown := *run
	var err error
	if shown.Spec, err = run.WithMetrics(names); err != nil || len(run.Lacks(shown.Columns)) == 0 {
		return &shown, err
	}
	lacking := run.Lacks(shown.Columns)[0]
	if run.TunedBy != nil {
		return nil, fmt.Errorf("%s has no %s: repeat its sweep with --metrics", run.ID, lacking)
	}
	p, err := r.plan(ctx, shown.Spec, monitor)
	if err == nil && p.id != run.ID {
		err = errors.New("its data or its method has changed since")
	}
	if err == nil {
		err = r.addScores(ctx, p, &shown, monitor)
	}
	if err != nil {
		return nil, fmt.Errorf("run %s has no %s, and it cannot be added: %w", run.ID, lacking, err)
	}
	return &shown, nil
}

var errOtherScores = errors.New("it now gives other scores than it did")

// addScores scores a stored run again, with its stored model for the first split,
// and adds the metrics that it lacked both to it and to the store.
func (r *Runner) addScores(ctx context.Context, p *plan, stored *Result, monitor *Monitor) error {
	again := *p
	again.Columns = slices.Concat(p.Columns, slices.Sorted(maps.Keys(stored.Metrics))) // for each query's share of them
	again.firstModel, _ = r.store.Pipeline(stored.ID)                                  // without it, that split trains too
	scored, first, err := execute(ctx, &again, monitor)
	if err != nil {
		return err
	}
	if !slices.Equal(scored.Metrics["map"].Values, stored.Metrics["map"].Values) {
		return errOtherScores
	}
	add := func(to *Result) {
		all := maps.Clone(scored.Metrics)
		maps.Copy(all, to.Metrics)
		to.Metrics, to.Notes, to.Queries = all, slices.Clip(to.Notes), scored.Queries
		to.noteInapplicable(p.Columns)
	}
	add(stored)
	// A store that cannot be written costs no more than scoring again next time.
	if kept, err := r.store.load(stored.ID); err == nil && !p.unsaved {
		add(kept)
		kept.Label, kept.given = Label{}, p.given
		_ = r.store.write(kept, first)
	}
	return nil
}
