// Package parallel spreads work over the processors. Work is cut into chunks
// that depend on its size alone, so results do not depend on the number of
// threads. A panic in a worker is raised again in the caller, and a fault in a
// mapped file is such a panic. Under Watch, every loop ends soon after a cancellation.
package parallel

import (
	"context"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Each calls do(i) for every i in [0, n), in any order.
func Each(n int, do func(i int)) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	if Check(); n == 1 {
		do(0)
		return
	}
	var (
		next     atomic.Int64
		panicked atomic.Pointer[any]
	)
	work := func() {
		defer func() {
			if cause := recover(); cause != nil {
				panicked.CompareAndSwap(nil, &cause)
				next.Store(int64(n))
			}
		}()
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			Check()
			do(i)
		}
	}
	share(work, n-1)
	if cause := panicked.Load(); cause != nil {
		panic(*cause)
	}
}

// Chunks cuts [0, n) into ranges of the given size and calls do on each.
func Chunks(n, size int, do func(from, to int)) {
	Each((n+size-1)/size, func(i int) { do(i*size, min(n, (i+1)*size)) })
}

// Try is Each for work that can fail or be cancelled. It starts no more work
// after either, and returns the error of the lowest index that failed.
func Try(ctx context.Context, n int, do func(i int) error) error {
	var (
		mu       sync.Mutex
		first    error
		failedAt atomic.Int64
	)
	failedAt.Store(int64(n))
	Each(n, func(i int) {
		if int64(i) > failedAt.Load() || ctx.Err() != nil {
			return
		}
		if err := do(i); err != nil {
			mu.Lock()
			defer mu.Unlock()
			if int64(i) < failedAt.Load() {
				first = err
				failedAt.Store(int64(i))
			}
		}
	})
	if err := ctx.Err(); err != nil {
		return err
	}
	return first
}

// Blocks is Chunks for work long enough to be worth cancelling.
func Blocks(ctx context.Context, n, size int, do func(from, to int)) error {
	return Try(ctx, (n+size-1)/size, func(i int) error {
		do(i*size, min(n, (i+1)*size))
		return nil
	})
}

// Sum adds up do over the chunks of [0, n), in the chunks' order.
func Sum(n, size int, do func(from, to int) float64) float64 {
	parts := make([]float64, (n+size-1)/size)
	Chunks(n, size, func(from, to int) { parts[from/size] = do(from, to) })
	total := 0.0
	for _, part := range parts {
		total += part
	}
	return total
}

// Counter returns a function with which workers add what they have done. It passes
// the rising sum and the total to report, one call at a time. Report may be nil.
func Counter(total int, report func(done, total int)) (advance func(by int)) {
	var (
		mu   sync.Mutex
		done int
	)
	return func(by int) {
		if report == nil {
			return
		}
		mu.Lock()
		defer mu.Unlock()
		done += by
		report(done, total)
	}
}
