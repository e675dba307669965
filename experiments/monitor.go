package experiments

import (
	"sync"
	"time"
)

// Progress is the state of a run in flight.
type Progress struct {
	Stage       string
	Done, Total int // within the stage; Total is 0 if unknown
	// Step, if set, words how long the stage, or a long product, factorisation or read within it,
	// still needs, as in "factorising 40%, 3 s to go".
	Step                  string
	Split, Splits         int // Split counts from 0
	Iteration, Iterations int
	Remaining             time.Duration // 0 if there is no estimate yet
	Paused                bool
	// Result holds the trace and the scores so far. It is nil until the data is
	// loaded, and never changes once handed out.
	Result *Result
}

// Monitor follows one run at a time, and can pause it. Training only stores its
// latest state here, so a slow reader never slows it and never falls behind.
type Monitor struct {
	mu       sync.Mutex
	progress Progress
	clock    stageClock
	due      time.Time // when Remaining runs out
	changed  chan struct{}
	resume   chan struct{} // non-nil while paused; closed to let one iteration go
}

// NewMonitor returns a monitor for RunOptions.
func NewMonitor() *Monitor { return &Monitor{changed: make(chan struct{}, 1)} }

// Changed delivers a value whenever Progress has something new.
func (m *Monitor) Changed() <-chan struct{} { return m.changed }

// Progress returns the latest state.
func (m *Monitor) Progress() Progress {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.progress
}

// Watch passes the latest state to seen, on another goroutine, whenever it has
// changed. Stop passes it once more, and returns when seen has.
func (m *Monitor) Watch(seen func(Progress)) (stop func()) {
	var watcher sync.WaitGroup
	stopped := make(chan struct{})
	watcher.Go(func() {
		for open := true; open; seen(m.Progress()) {
			select {
			case <-m.changed:
			case _, open = <-stopped:
			}
		}
	})
	return func() { close(stopped); watcher.Wait() }
}

// Pause holds training after its current iteration. It may precede the run.
func (m *Monitor) Pause() {
	m.update(func(p *Progress) {
		if !p.Paused {
			p.Paused, m.resume = true, make(chan struct{})
		}
	})
}

// Step lets a paused run do one more iteration.
func (m *Monitor) Step() {
	m.update(func(p *Progress) {
		if p.Paused {
			close(m.resume)
			m.resume = make(chan struct{})
		}
	})
}

// Resume ends a pause.
func (m *Monitor) Resume() {
	m.update(func(p *Progress) {
		if p.Paused {
			close(m.resume)
			p.Paused, m.resume, m.due = false, nil, time.Now().Add(p.Remaining)
		}
	})
}

// update changes the state and signals it. A nil monitor ignores it.
func (m *Monitor) update(change func(*Progress)) {
	if m == nil {
		return
	}
	m.mu.Lock()
	before := m.progress.Remaining
	if change(&m.progress); m.progress.Remaining != before || m.progress.Paused {
		m.due = time.Now().Add(m.progress.Remaining)
	} else { // the estimate runs down between two iterations
		m.progress.Remaining = max(time.Until(m.due), 0)
	}
	m.mu.Unlock()
	select {
	case m.changed <- struct{}{}:
	default:
	}
}

// pause returns the channel that the next Step or Resume closes, or nil if
// training is not paused.
func (m *Monitor) pause() <-chan struct{} {
	if m == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.resume
}
