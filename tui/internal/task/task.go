// Package task runs work away from the screen's goroutine and carries its news
// back. Work never waits for the screen, and the screen never waits for work.
package task

import (
	"context"
	"runtime/debug"
	"sync"

	"ranklab/internal/mapped"
)

// Pool starts tasks and holds their news until the screen takes it. Its methods,
// apart from News, Post and Wait, belong to the screen's goroutine.
type Pool struct {
	ctx     context.Context
	news    chan struct{}
	running sync.WaitGroup
	open    int // tasks whose end has not been delivered

	mu      sync.Mutex
	pending []letter
}

type letter struct {
	from *Task
	act  func()
	last bool
}

// NewPool returns a pool whose tasks end with ctx.
func NewPool(ctx context.Context) *Pool { return &Pool{ctx: ctx, news: make(chan struct{}, 1)} }

// Task is one piece of background work.
type Task struct {
	pool   *Pool
	cancel context.CancelFunc
	// These belong to the screen's goroutine.
	dropped, ended bool
	// These are guarded by the pool's lock.
	latest func()
}

// Go starts work, and later calls done on the screen's goroutine. A panic in
// work comes back as its error.
func (p *Pool) Go(work func(context.Context, *Task) error, done func(error)) *Task {
	ctx, cancel := context.WithCancel(p.ctx)
	t := &Task{pool: p, cancel: cancel}
	p.open++
	p.running.Go(func() {
		debug.SetPanicOnFault(true)
		var err error
		defer func() {
			if cause := recover(); cause != nil {
				err = mapped.Explain(cause)
			}
			cancel()
			p.send(letter{t, func() { done(err) }, true})
		}()
		err = work(ctx, t)
	})
	return t
}

// Fetch is Go for work that only computes a value.
func Fetch[T any](p *Pool, work func(context.Context) (T, error), done func(T, error)) *Task {
	var value T
	return p.Go(func(ctx context.Context, _ *Task) (err error) {
		value, err = work(ctx)
		return err
	}, func(err error) { done(value, err) })
}

func (p *Pool) send(l letter) {
	p.mu.Lock()
	p.pending = append(p.pending, l)
	p.mu.Unlock()
	select {
	case p.news <- struct{}{}:
	default:
	}
}

// Post is Task.Post for news that belongs to no task.
func (p *Pool) Post(act func()) { (&Task{pool: p}).Post(act) }

// Post has act called on the screen's goroutine, in order. Any goroutine may call it.
func (t *Task) Post(act func()) { t.pool.send(letter{from: t, act: act}) }

// Latest is Post for progress: of the acts that are waiting, only the newest runs.
func (t *Task) Latest(act func()) {
	t.pool.mu.Lock()
	waiting := t.latest != nil
	t.latest = act
	t.pool.mu.Unlock()
	if waiting {
		return
	}
	t.Post(func() {
		t.pool.mu.Lock()
		act := t.latest
		t.latest = nil
		t.pool.mu.Unlock()
		act()
	})
}

// Cancel stops the task. Nothing more is heard of it, not even its end. A nil
// task may be cancelled.
func (t *Task) Cancel() {
	if t != nil {
		t.dropped = true
		t.cancel()
	}
}

// Running reports whether there is more to be heard of the task, which may be nil.
func (t *Task) Running() bool { return t != nil && !t.dropped && !t.ended }

// Ended reports whether the task's work has returned, which may be a while after Cancel.
func (t *Task) Ended() bool { return t.ended }

// News signals that Deliver has something to do.
func (p *Pool) News() <-chan struct{} { return p.news }

// Deliver runs all that tasks have posted, each act through guard.
func (p *Pool) Deliver(guard func(act func())) {
	p.mu.Lock()
	letters := p.pending
	p.pending = nil
	p.mu.Unlock()
	for _, l := range letters {
		if l.last {
			l.from.ended = true
			p.open--
		}
		if !l.from.dropped {
			guard(l.act)
		}
	}
}

// Idle reports whether every task has ended and been heard out.
func (p *Pool) Idle() bool { return p.open == 0 }

// Wait returns when every task's goroutine has.
func (p *Pool) Wait() { p.running.Wait() }
