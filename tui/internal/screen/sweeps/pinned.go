package sweeps

import (
	"context"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/experiments/report"
	"ranklab/experiments/sweep"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/scores"
	"ranklab/tui/internal/widget/chart"
)

// The pinned run is a sweep's baseline twice over. Its setting is scored on the trials'
// validation rows, to stand beside them, and the tuned result is tested against the run itself.

// baseline is the pinned run's setting, scored as the trials of one sweep are.
type baseline struct {
	pinned, sweep string // their IDs
	run           *experiments.Result
}

// asTrial returns a pinned run's setting on a sweep's validation rows, if it has one that can be scored there.
func asTrial(pinned *experiments.Result, r sweep.Request) (spec experiments.Spec, ok bool) {
	if pinned == nil || pinned.TunedBy != nil || pinned.Declared().Origin == algos.Elsewhere {
		return spec, false
	}
	spec, err := pinned.WithMetrics(r.Base.KeyMetrics())
	spec.Side, spec.FirstSplit, spec.Splits = r.Base.Side, r.Base.FirstSplit, r.Base.Splits
	of := func(s experiments.Spec) *experiments.Result {
		return &experiments.Result{Summary: experiments.Summary{Spec: s}}
	}
	return spec, err == nil && report.Mismatch(of(spec), of(r.Base)) == ""
}

// scoreBaseline runs the pinned setting as one more trial. One that fails is simply not shown.
func scoreBaseline(ctx context.Context, execute experiments.Executor, pinned *experiments.Result, o sweep.Outcome) (b baseline) {
	if spec, ok := asTrial(pinned, o.Request); ok {
		_ = execute(ctx, []experiments.Spec{spec}, func(_ int, run *experiments.Result) { b = baseline{pinned.ID, o.ID, run} })
	}
	return b
}

// pinnedScore returns the pinned setting's score beside the trials, if there is one.
func (w *screen) pinnedScore() (score experiments.Stat, ok bool) {
	b := w.baseline
	if b.run == nil || b.run.Status != experiments.Done || !w.shown.IsPinned(b.pinned) || b.sweep != w.outcome.ID {
		return score, false
	}
	score, ok = b.run.Metrics[w.outcome.Request.Metric]
	return score, ok
}

// addPinned draws the pinned setting's score as a level line across a chart.
func (w *screen) addPinned(c *chart.Chart) {
	if score, ok := w.pinnedScore(); ok {
		x, y := c.Series[0].X, scores.Scaled(score.Mean, w.scale())
		c.Series = append(c.Series, chart.Series{Name: "pinned", X: []float64{x[0], x[len(x)-1]}, Y: []float64{y, y}, Style: 1})
		c.NoLegend = false
	}
}

// pinnedNote gives the pinned setting's score for a panel's edge, or says how to get it.
func (w *screen) pinnedNote(s *look.Styles) string {
	if score, ok := w.pinnedScore(); ok {
		return s.Series(1, "pinned "+w.scale().Stat(score))
	}
	if _, ok := asTrial(w.shown.Pinned, w.outcome.Request); ok && !w.job.Running() && !w.outdated() {
		return s.Hint("enter", "adds the pinned run")
	}
	return ""
}

// againstPinned sets the tuned result against the pinned run.
func (w *screen) againstPinned(s *look.Styles, width int) look.Block {
	tuned, pinned := w.outcome.Tuned, w.shown.Pinned
	if pinned == nil || pinned.ID == tuned.ID {
		return nil
	}
	d, err := w.pairing.Of(tuned, pinned, w.outcome.Request.Metric)
	if err != nil {
		return s.Wrap(look.Muted, "Pinned, but "+err.Error()+".", width)
	}
	mark, tone := scores.Mark(d)
	return s.Bullet(tone, mark, "Against pinned, "+d.Sentence(w.scale()), width)
}
