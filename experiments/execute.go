package experiments

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"ranklab/experiments/internal/metrics"
	"ranklab/internal/memory"
	"ranklab/internal/parallel"
)

// execution carries a planned run through its splits. Small splits run side by
// side, which uses the processors better than sharing out each small product. The
// monitor and the result still get them one after the other: the head is the
// earliest split that has not ended, and only it is shown.
type execution struct {
	*plan
	ctx     context.Context
	cancel  context.CancelFunc
	monitor *Monitor
	workers int

	mu     sync.Mutex
	splits []*splitRun
	head   int
	result Result           // up to the head
	scores []metrics.Scores // of the splits before the head
	tally  tally
	err    error
	// Totals over the models that have been trained and scored.
	fitted             int
	fitTime, trainTime time.Duration
	querySeconds       float64
}

// execute returns the result, and for a test run the first split's model.
func execute(ctx context.Context, p *plan, monitor *Monitor) (r *Result, first *Pipeline, err error) {
	e := &execution{plan: p, monitor: monitor, result: *p.newResult()}
	e.ctx, e.cancel = context.WithCancel(ctx)
	defer e.cancel()
	e.workers = p.workers(memory.Limit())
	p.stages.KeepWithin(p.spareBytes(memory.Limit()))
	for i := range p.Splits {
		e.splits = append(e.splits, &splitRun{execution: e, index: i, shown: make(chan struct{})})
	}
	if p.earlier != nil {
		e.continueFrom(p.earlier)
	}
	e.showHead()
	var next atomic.Int64
	next.Store(int64(e.head))
	parallel.Each(e.workers, func(int) {
		for i := int(next.Add(1)) - 1; i < p.Splits; i = int(next.Add(1)) - 1 {
			e.finish(e.splits[i], e.splits[i].run())
		}
	})

	if r = e.snapshot(); e.err == nil {
		e.err = r.auditScores(p.subject, e.scores)
	}
	if r.Status = StatusOf(e.err); e.err != nil {
		r.Error = e.err.Error()
	} else {
		e.tally.Advice = r.Advice
		first, r.tally = e.splits[0].model, new(e.tally)
	}
	if r.Advice == "" || r.Status == Diverged {
		r.Advice = advise(r, p.method)
	}
	r.noteUnmatchedQueries()
	r.noteInapplicable(p.KeyMetrics())
	return r, first, e.err
}

// finish records the end of a split, and moves the head past all that have ended.
// The first to have failed ends the run, as it would if they ran in turn.
func (e *execution) finish(s *splitRun, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	s.ended, s.err = true, err
	for e.err == nil && e.head < len(e.splits) && e.splits[e.head].ended {
		head := e.splits[e.head]
		if e.err = head.err; e.err != nil {
			e.cancel()
			return
		}
		e.scores, e.tally.Separation = append(e.scores, head.scores), e.tally.Separation.Plus(head.scores.Separation)
		r := &e.result
		r.PerSplit, r.Queries = append(r.PerSplit, head.summary), append(r.Queries, head.queries)
		r.Metrics, r.Curves = namedStats(e.scores), curvesOf(meanScores(e.scores))
		if r.CodeBytes = e.splits[0].codeBytes; e.given == nil {
			r.TrainSeconds, r.QuerySeconds = e.trainTime.Seconds()/float64(e.fitted), e.querySeconds/float64(e.fitted)
		}
		e.head++
		e.showHead()
	}
}

// showHead hands the monitor to the head, with what it has done so far.
func (e *execution) showHead() {
	if e.head == len(e.splits) {
		e.monitor.update(func(p *Progress) { p.Remaining, p.Result = 0, e.snapshot() })
		return
	}
	head := e.splits[e.head]
	e.result.Trace, head.unshown = append(e.result.Trace, head.unshown...), nil
	close(head.shown)
	e.monitor.update(func(p *Progress) {
		*p = Progress{Stage: "preparing rows", Split: e.head, Splits: e.Splits, Remaining: p.Remaining, Paused: p.Paused, Result: e.snapshot()}
		if p.Remaining == 0 && e.fitted > 0 { // as for a method that does not iterate
			rounds := (e.Splits - e.head + e.workers - 1) / e.workers
			p.Remaining = e.fitTime / time.Duration(e.fitted) * time.Duration(rounds*e.splits[0].folds)
		}
	})
}

// snapshot returns the result so far. It can share storage with the growing
// one, whose slices are only appended to and whose maps are only replaced.
func (e *execution) snapshot() *Result {
	r := e.result
	r.Trace, r.Notes = slices.Clip(r.Trace), slices.Clip(r.Notes)
	return &r
}

func (r *Result) noteUnmatchedQueries() {
	var valid, queries int
	for _, s := range r.PerSplit {
		valid, queries = valid+s.ValidQueries, queries+s.Queries
	}
	if valid < queries {
		r.Notes = append(r.Notes, fmt.Sprintf("scores cover %d of %d queries: the others have no match in the gallery", valid, queries))
	}
}
