package parallel

import (
	"context"
	"errors"
	"runtime"
	"testing"
)

func watched(ctx context.Context, work func()) (err error) {
	defer Watch(ctx)(&err)
	work()
	return nil
}

func forever() {
	for {
		Check()
		runtime.Gosched()
	}
}

func TestCancellingEndsAHelperThatItsCallerWaitsFor(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	ctx, cancel := context.WithCancel(t.Context())
	err := watched(ctx, func() {
		caller, helping := goroutine(), make(chan struct{})
		Each(2, func(int) {
			if goroutine() == caller {
				<-helping
				return
			}
			select {
			case helping <- struct{}{}:
				cancel()
				Each(3, func(int) { forever() })
			case <-ctx.Done():
			}
		})
	})
	if !errors.Is(err, context.Canceled) || stopping.Load() > 0 {
		t.Errorf("got %v, with %d watches still stopping", err, stopping.Load())
	}
}

func TestCancellingEndsNoOtherWork(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var sums [2]float64
	var otherErr error
	err := watched(ctx, func() {
		for cancel(); stopping.Load() == 0; {
			runtime.Gosched()
		}
		done := make(chan struct{})
		go func() { // as a user's method might start, with nothing to recover a panic
			defer close(done)
			count := func(from, to int) float64 { return float64(to - from) }
			sums[0] = Sum(100, 10, count)
			otherErr = watched(t.Context(), func() { sums[1] = Sum(100, 10, count) })
		}()
		<-done
		forever()
	})
	if !errors.Is(err, context.Canceled) || otherErr != nil || sums != [2]float64{100, 100} {
		t.Errorf("the cancelled work gave %v; the other gave %v and %v", err, sums, otherErr)
	}
}

func TestWatchPassesOtherPanicsOn(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "fault" || current() != nil {
			t.Errorf("recovered %v, with the watcher %v", cause, current())
		}
	}()
	_ = watched(t.Context(), func() { panic("fault") })
}
