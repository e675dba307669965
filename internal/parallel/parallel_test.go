package parallel

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"testing"

	"ranklab/internal/kernels/kerneltest"
)

func useThreads(t *testing.T, threads int) {
	before := runtime.GOMAXPROCS(threads)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
}

func TestChunksCoverEveryIndexOnce(t *testing.T) {
	useThreads(t, 4)
	for _, n := range []int{0, 1, 7, 8, 1000} {
		visits := make([]atomic.Int32, n)
		Chunks(n, 7, func(from, to int) {
			if from%7 != 0 || to != min(n, from+7) {
				t.Errorf("chunk [%d, %d) of %d", from, to, n)
			}
			for i := from; i < to; i++ {
				visits[i].Add(1)
			}
		})
		for i := range visits {
			if visits[i].Load() != 1 {
				t.Fatalf("index %d of %d was visited %d times", i, n, visits[i].Load())
			}
		}
	}
}

func TestNestedLoopsShareTheThreads(t *testing.T) {
	useThreads(t, 3)
	var running, calls atomic.Int32
	Each(20, func(int) {
		Each(20, func(int) {
			if running.Add(1) > 3 {
				t.Error("more workers than threads")
			}
			runtime.Gosched()
			running.Add(-1)
			calls.Add(1)
		})
	})
	if calls.Load() != 400 {
		t.Errorf("%d calls, want 400", calls.Load())
	}
}

func busyHelpers() int {
	helpers.Lock()
	defer helpers.Unlock()
	return helpers.count - len(helpers.idle)
}

func TestAPanicReachesTheCaller(t *testing.T) {
	useThreads(t, 4)
	for _, n := range []int{1, 100} {
		func() {
			defer func() {
				if cause := recover(); cause != "broken" || busyHelpers() != 0 {
					t.Errorf("recovered %v, with %d helpers still busy", cause, busyHelpers())
				}
			}()
			Each(n, func(i int) {
				if i == n/2 {
					panic("broken")
				}
			})
		}()
	}
}

func TestTryReturnsTheLowestFailure(t *testing.T) {
	useThreads(t, 4)
	laterFailed := make(chan struct{})
	err := Try(t.Context(), 4, func(i int) error {
		switch i {
		case 1:
			<-laterFailed
		case 3:
			close(laterFailed)
		default:
			return nil
		}
		return fmt.Errorf("item %d", i)
	})
	if err == nil || err.Error() != "item 1" {
		t.Errorf("got %v, want item 1", err)
	}
}

func TestBlocksStopWhenCancelled(t *testing.T) {
	useThreads(t, 1)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	calls := 0
	err := Blocks(ctx, 100, 10, func(_, _ int) { calls++; cancel() })
	if !errors.Is(err, context.Canceled) || calls != 1 {
		t.Errorf("error %v after %d calls", err, calls)
	}
}

func TestSumKeepsTheOrderOfChunks(t *testing.T) {
	want := 0.0
	for from := 0; from < 5000; from += 3 {
		want += 1 / float64(from+1)
	}
	kerneltest.SameOnAnyThreads(t, func() any {
		got := Sum(5000, 3, func(from, _ int) float64 { return 1 / float64(from+1) })
		if got != want {
			t.Errorf("got %v, want %v", got, want)
		}
		return got
	})
}
