package experiments

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"ranklab/algos"
	"ranklab/experiments/internal/metrics"
	"ranklab/internal/parallel"
)

// splitRun trains and scores one split of an execution, and observes the method
// while it does. The execution's mutex guards what the two share.
type splitRun struct {
	*execution
	index       int // among the run's splits
	fold, folds int
	clock       clock
	shown       chan struct{} // closed once it is the head
	unshown     []TracePoint
	logged      bool // the method has printed something

	codeBytes int

	ended   bool
	err     error
	scores  metrics.Scores
	summary SplitResult
	queries QueryScores
	model   *Pipeline // for the first split of a test run
}

func (s *splitRun) run() (err error) {
	defer guard(&err)
	if err := s.ctx.Err(); err != nil {
		return err
	}
	split := s.FirstSplit + s.index
	s.summary.Split, s.queries.Split = split, split
	var parts []metrics.Scores
	folds := s.plan.folds(split)
	for i, rows := range folds {
		s.fold, s.folds, s.clock = i, len(folds), clock{start: time.Now(), firstIteration: -1}
		f := s.newFold(split, rows)
		scores, err := s.runFold(f)
		if err != nil {
			return err
		}
		parts, s.queries.Rows = append(parts, scores), append(s.queries.Rows, f.rows.Queries...)
		s.queries.Groups = s.queryGroups(rows, scores)
		s.summary.Train, s.summary.Gallery = len(rows.Train), len(rows.Gallery)
	}
	s.scores = meanScores(parts)
	s.summary.Queries, s.summary.ValidQueries = len(s.queries.Rows), s.scores.Valid
	s.queries.AP, s.queries.FirstMatch = s.scores.AP, s.scores.FirstMatch
	s.queries.PrecisionScope, s.queries.PrecisionRecall = s.scores.PrecisionScope, s.scores.PrecisionRecall
	return nil
}

func (s *splitRun) runFold(f *fold) (scores metrics.Scores, err error) {
	defer f.release(s.ctx)
	ctx := parallel.WithReports(s.ctx, func(r parallel.Report) {
		if s.isShown() {
			s.monitor.step(r)
		}
	})
	defer parallel.Watch(ctx)(&err)
	var trainTime time.Duration
	if s.index == 0 && s.firstModel != nil {
		f.transform, f.model = s.firstModel.transform, s.firstModel.model
	} else if s.summary.Stop, trainTime, err = f.fitOnce(ctx, s, s.clock.elapsed); err != nil {
		return scores, err
	}
	if scores, err = f.score(ctx, s); err != nil {
		return scores, err
	}
	if s.index == 0 && s.keepsModel() {
		s.model = f.pipeline()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fitted, s.fitTime, s.trainTime = s.fitted+1, s.fitTime+s.clock.elapsed(), s.trainTime+trainTime
	s.querySeconds, s.codeBytes = s.querySeconds+f.querySeconds(), f.codeBytes()
	return scores, nil
}

func (s *splitRun) isShown() bool {
	select {
	case <-s.shown:
		return true
	default:
		return false
	}
}

func (s *splitRun) Progress(stage string, done, total int) {
	if s.isShown() {
		s.monitor.stage(stage, done, total)
	}
}

func (s *splitRun) Iteration(it algos.Iteration) {
	resume, shown := s.record(it)
	if resume == nil {
		return
	}
	// A split behind the head sits the pause out, until it is the head itself.
	var turn <-chan struct{}
	if !shown {
		turn = s.shown
	}
	for start := time.Now(); resume != nil; {
		select {
		case <-resume:
			if resume = nil; !shown {
				resume = s.monitor.pause()
			}
		case <-turn:
			shown, turn, resume = true, nil, s.monitor.pause()
		case <-s.ctx.Done():
			resume = nil
		}
		s.clock.paused, start = s.clock.paused+time.Since(start), time.Now()
	}
}

// record adds an iteration to the trace. It returns the channel that ends the
// pause, if there is one, and whether this split is the head.
func (s *splitRun) record(it algos.Iteration) (resume <-chan struct{}, shown bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fold == 0 {
		s.unshown = append(s.unshown, TracePoint{s.FirstSplit + s.index, it.Number, it.Objective, byName(it.Terms), byName(it.Stats)})
	}
	if s.describes() {
		s.result.Advice = cmp.Or(s.result.Advice, it.Advice)
	}
	remaining := s.remaining(it)
	if s.index != s.head {
		return s.monitor.pause(), false
	}
	s.result.Trace, s.unshown = append(s.result.Trace, s.unshown...), nil
	s.monitor.update(func(p *Progress) {
		p.Stage, p.Done, p.Total, p.Step = "training", it.Number, it.Total, ""
		p.Iteration, p.Iterations, p.Remaining, p.Result = it.Number, it.Total, remaining, s.snapshot()
		resume = s.monitor.resume // read with the update, so that a step taken on seeing it is not missed
	})
	return resume, true
}

func byName(terms []algos.Term) map[string]float64 {
	if len(terms) == 0 {
		return nil
	}
	values := make(map[string]float64, len(terms))
	for _, term := range terms {
		values[term.Name] = term.Value
	}
	return values
}

// describes reports whether this is the fit whose remarks stand for the run's.
func (s *splitRun) describes() bool { return s.index == 0 && s.fold == 0 }

func (s *splitRun) Resolved(param string, value float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.describes() {
		s.result.Resolved = maps.Clone(s.result.Resolved)
		s.result.Resolved[param] = value
	}
}

func (s *splitRun) Note(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.describes() && !slices.Contains(s.result.Notes, text) {
		s.result.Notes, s.tally.Notes = append(s.result.Notes, text), append(s.tally.Notes, text)
	}
}

// remaining estimates the run's time left. It takes the length of a fit from the
// finished ones, or else from the pace of this one's iterations.
func (s *splitRun) remaining(it algos.Iteration) time.Duration {
	each := s.clock.projected(it.Number, it.Total)
	if s.fitted > 0 {
		each = s.fitTime / time.Duration(s.fitted)
	}
	rounds := (s.Splits*s.folds - s.fitted - 1) / s.workers
	return max(0, each-s.clock.elapsed()) + each*time.Duration(rounds)
}

// clock times one fit, without its pauses.
type clock struct {
	start  time.Time
	paused time.Duration
	// The first iteration that was reported, and when.
	firstIteration int
	firstReport    time.Duration
}

func (c *clock) elapsed() time.Duration { return time.Since(c.start) - c.paused }

// projected returns the length of the fit at its pace so far, or 0 if it has none yet.
func (c *clock) projected(iteration, iterations int) time.Duration {
	elapsed := c.elapsed()
	if c.firstIteration < 0 || iteration <= c.firstIteration {
		c.firstIteration, c.firstReport = iteration, elapsed
		return 0
	}
	pace := (elapsed - c.firstReport) / time.Duration(iteration-c.firstIteration)
	return elapsed + pace*time.Duration(max(0, iterations-iteration))
}
