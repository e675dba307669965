package parallel

import (
	"bytes"
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Products and factorisations take no context: gonum's LAPACK has no place for one, and
// neither has algos.Mul. So a goroutine ties itself to a context with Watch, and the
// loops beneath it call Check, which unwinds to there. A goroutine that was not tied,
// such as one that a user's method starts, is never unwound.

// watcher is what is known of one goroutine.
type watcher struct {
	ctx  context.Context     // nil for a helper
	job  atomic.Pointer[job] // that a helper is working on
	step *Step               // the outermost in progress; only its goroutine touches this
}

var (
	watchers sync.Map // by goroutine
	// stopping counts the watches that have been cancelled and have not yet ended.
	// While it is zero, no one needs to find out which goroutine they are.
	stopping atomic.Int32
)

// stop is the panic that carries a context's error up to Watch.
type stop struct{ err error }

// Watch lets Check end the calling function once ctx is cancelled, with the context's
// error in *err. Use it as
//
//	defer parallel.Watch(ctx)(&err)
//
// Whatever is called meanwhile must release its locks by defer.
func Watch(ctx context.Context) func(err *error) {
	leave := enter(&watcher{ctx: ctx})
	unwatch := context.AfterFunc(ctx, func() { stopping.Add(1) })
	return func(err *error) {
		if leave(); !unwatch() {
			stopping.Add(-1)
		}
		switch cause := recover().(type) {
		case nil:
		case stop:
			*err = cause.err
		default:
			panic(cause)
		}
	}
}

// Check does not return if the work that called it has been cancelled. It is cheap
// enough for any loop whose turn takes a microsecond.
func Check() {
	if stopping.Load() > 0 {
		current().check()
	}
}

func (w *watcher) check() {
	switch {
	case w == nil:
	case w.ctx == nil:
		if j := w.job.Load(); j != nil {
			j.owner.Load().check()
		}
	case w.ctx.Err() != nil:
		panic(stop{w.ctx.Err()})
	}
}

// enter makes w the calling goroutine's watcher until leave.
func enter(w *watcher) (leave func()) {
	id := goroutine()
	if outer, nested := watchers.Swap(id, w); nested {
		return func() { watchers.Store(id, outer) }
	}
	return func() { watchers.Delete(id) }
}

// current returns the calling goroutine's watcher, or nil. It takes some microseconds.
func current() *watcher {
	found, _ := watchers.Load(goroutine())
	w, _ := found.(*watcher)
	return w
}

// goroutine returns the calling one's number, from its trace: "goroutine 7 [running]:".
func goroutine() string {
	var trace [40]byte
	return string(bytes.Fields(trace[:runtime.Stack(trace[:], false)])[1])
}
