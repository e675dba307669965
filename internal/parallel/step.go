package parallel

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// Work is counted in multiplications, of which a core does some 10¹⁰ a second.
const (
	// longWork is the least that is worth a Step, and countedWork the least that is
	// worth finding the Step that it is a part of.
	longWork    = 1 << 30
	countedWork = 1 << 24

	reportInterval = 100 * time.Millisecond
)

// Report tells how far a long step has come. Its name is empty once it has ended.
type Report struct {
	Name    string
	Share   float64
	Elapsed time.Duration
}

type reporterKey struct{}

// WithReports returns a context under which long steps are reported to see, from
// any goroutine.
func WithReports(ctx context.Context, see func(Report)) context.Context {
	return context.WithValue(ctx, reporterKey{}, see)
}

// Step is a long piece of work. One of linear algebra advances as the products within
// it count theirs. A nil Step does nothing.
type Step struct {
	name  string
	see   func(Report)
	owner *watcher // nil if no other step can begin within it
	depth int      // of the steps begun within it

	mu            sync.Mutex
	phased        bool
	start, last   time.Time
	before, share float64 // of the whole: the earlier phases', and this one's
	done, work    float64 // within the phase
}

var openSteps atomic.Int32

// Begin starts a step of so much work, which must End on the same goroutine. Within
// another step it returns that one. It returns nil if the work is short or no one looks.
func Begin(name string, work float64) *Step {
	if work < countedWork || work < longWork && openSteps.Load() == 0 {
		return nil
	}
	w := current()
	switch {
	case w == nil || w.ctx == nil:
		return nil
	case w.step != nil:
		w.step.depth++
		return w.step
	}
	if work < longWork {
		return nil
	}
	if w.step = Follow(w.ctx, name, work); w.step != nil {
		w.step.owner = w
		openSteps.Add(1)
	}
	return w.step
}

// Follow starts a step for a caller that has the context, and that counts the work
// itself, in any unit. It returns nil if no one looks.
func Follow(ctx context.Context, name string, work float64) *Step {
	see, _ := ctx.Value(reporterKey{}).(func(Report))
	if see == nil {
		return nil
	}
	return &Step{name: name, see: see, start: time.Now(), share: 1, work: work}
}

// Phase starts a part of the step that takes about that share of its time, and in
// which so much work will be counted.
func (s *Step) Phase(share, work float64) {
	if s == nil || s.depth > 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.phased {
		s.before += s.share
	}
	s.phased, s.share, s.done, s.work = true, share, 0, work
}

// Count adds work that has been done. Any goroutine may call it.
func (s *Step) Count(work float64) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.done += work
	if now := time.Now(); now.Sub(s.last) >= reportInterval {
		s.last = now
		s.see(Report{s.name, s.before + s.share*min(s.done/s.work, 1), now.Sub(s.start)})
	}
}

// End ends the step. Defer it.
func (s *Step) End() {
	switch {
	case s == nil:
	case s.depth > 0:
		s.depth--
	default:
		if s.owner != nil {
			s.owner.step = nil
			openSteps.Add(-1)
		}
		s.see(Report{})
	}
}
