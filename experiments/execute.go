package experiments

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"ranklab/algos"
	"ranklab/experiments/internal/metrics"
	"ranklab/internal/stages"
)

// execution carries a planned run through its splits. It observes the method,
// and passes what it learns on to the monitor.
type execution struct {
	*plan
	ctx     context.Context
	monitor *Monitor
	result  Result
	scores  []metrics.Scores // of the finished splits
	first   *Pipeline

	split, fold int // in training now
	clock       clock
	trainTime   time.Duration
}

// execute returns the result, and for a test run the first split's model.
func execute(ctx context.Context, p *plan, monitor *Monitor) (*Result, *Pipeline, error) {
	e := &execution{plan: p, ctx: ctx, monitor: monitor, result: *p.newResult()}
	err := e.runSplits()
	r := e.snapshot()
	if r.Status = StatusOf(err); err != nil {
		r.Error, e.first = err.Error(), nil
	}
	if r.Advice == "" || r.Status == Diverged {
		r.Advice = advise(r, p.method)
	}
	r.noteUnmatchedQueries()
	return r, e.first, err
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

func (e *execution) runSplits() (err error) {
	defer guard(&err)
	for e.split = e.FirstSplit; e.split < e.FirstSplit+e.Splits; e.split++ {
		if err := e.runSplit(); err != nil {
			return err
		}
	}
	return nil
}

func (e *execution) runSplit() error {
	var parts []metrics.Scores
	summary, queries := SplitResult{Split: e.split}, QueryScores{Split: e.split}
	folds := e.folds(e.split)
	for i, rows := range folds {
		e.fold = i
		e.clock.startFit(e.Splits * len(folds))
		e.monitor.update(func(p *Progress) {
			*p = Progress{Stage: "preparing rows", Split: e.split - e.FirstSplit, Splits: e.Splits, Remaining: e.clock.remaining(0, 0),
				Paused: p.Paused, Result: e.snapshot()}
		})
		f := e.newFold(e.split, rows)
		stop, err := f.fit(e.ctx, e)
		if err != nil {
			return err
		}
		e.trainTime += e.clock.sinceFit() + stages.Saved(f.scope)
		scores, err := f.score(e.ctx, e)
		if err != nil {
			return err
		}
		if e.split == e.FirstSplit && e.Side == Test {
			e.first = &Pipeline{f.transform, f.model}
		}
		e.clock.finishFit()
		parts, queries.Rows = append(parts, scores), append(queries.Rows, rows.Queries...)
		summary.Train, summary.Gallery, summary.Stop = len(rows.Train), len(rows.Gallery), stop
	}
	scores := meanScores(parts)
	summary.Queries, summary.ValidQueries = len(queries.Rows), scores.Valid
	queries.AP, queries.FirstMatch = scores.AP, scores.FirstMatch
	e.scores = append(e.scores, scores)
	r := &e.result
	r.PerSplit, r.Queries = append(r.PerSplit, summary), append(r.Queries, queries)
	r.Metrics, r.Curves = namedStats(e.scores), curvesOf(meanScores(e.scores))
	r.TrainSeconds = e.trainTime.Seconds() / float64(e.clock.finished)
	return nil
}

// snapshot returns the result so far. It can share storage with the growing
// one, whose slices are only appended to and whose maps are only replaced.
func (e *execution) snapshot() *Result {
	r := e.result
	r.Trace, r.Notes = slices.Clip(r.Trace), slices.Clip(r.Notes)
	return &r
}

func (e *execution) Progress(stage string, done, total int) { e.monitor.stage(stage, done, total) }

func (e *execution) Iteration(it algos.Iteration) {
	byName := func(terms []algos.Term) map[string]float64 {
		values := make(map[string]float64, len(terms))
		for _, term := range terms {
			values[term.Name] = term.Value
		}
		return values
	}
	e.result.Advice = cmp.Or(e.result.Advice, it.Advice)
	if e.fold == 0 {
		point := TracePoint{Split: e.split, Iteration: it.Number, Objective: it.Objective, Terms: byName(it.Terms)}
		if len(it.Stats) > 0 {
			point.Stats = byName(it.Stats)
		}
		e.result.Trace = append(e.result.Trace, point)
	}
	e.clock.paused += e.monitor.iterated(e.ctx, func(p *Progress) {
		p.Stage, p.Done, p.Total = "training", it.Number, it.Total
		p.Iteration, p.Iterations = it.Number, it.Total
		p.Remaining, p.Result = e.clock.remaining(it.Number, it.Total), e.snapshot()
	})
}

func (e *execution) Resolved(param string, value float64) {
	if e.clock.finished == 0 {
		e.result.Resolved = maps.Clone(e.result.Resolved)
		e.result.Resolved[param] = value
	}
}

func (e *execution) Note(text string) {
	if e.clock.finished == 0 && !slices.Contains(e.result.Notes, text) {
		e.result.Notes = append(e.result.Notes, text)
	}
}

// clock times a run's fits, without its pauses, and estimates what is left.
type clock struct {
	fits, finished int
	finishedTime   time.Duration
	fitStart       time.Time
	paused         time.Duration // during this fit
	// The first iteration reported in this fit, and when.
	firstIteration int
	firstReport    time.Duration
}

func (c *clock) startFit(fits int) {
	*c = clock{fits: fits, finished: c.finished, finishedTime: c.finishedTime, fitStart: time.Now(), firstIteration: -1}
}

func (c *clock) sinceFit() time.Duration { return time.Since(c.fitStart) - c.paused }

func (c *clock) finishFit() { c.finished, c.finishedTime = c.finished+1, c.finishedTime+c.sinceFit() }

// remaining takes the length of a fit from the finished ones, or else from the
// pace of this one's iterations.
func (c *clock) remaining(iteration, iterations int) time.Duration {
	elapsed := c.sinceFit()
	var each time.Duration
	switch {
	case c.finished > 0:
		each = c.finishedTime / time.Duration(c.finished)
	case iterations == 0:
		return 0
	case c.firstIteration < 0 || iteration <= c.firstIteration:
		c.firstIteration, c.firstReport = iteration, elapsed
		return 0
	default:
		pace := (elapsed - c.firstReport) / time.Duration(iteration-c.firstIteration)
		each = elapsed + pace*time.Duration(max(0, iterations-iteration))
	}
	return max(0, each-elapsed) + each*time.Duration(c.fits-c.finished-1)
}
