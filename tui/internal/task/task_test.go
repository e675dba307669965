package task

import (
	"context"
	"slices"
	"strings"
	"testing"
)

func deliver(p *Pool) {
	p.Wait()
	p.Deliver(func(act func()) { act() })
}

func TestWorkNeverWaitsAndProgressIsCoalesced(t *testing.T) {
	p := NewPool(t.Context())
	var heard []int
	running := p.Go(func(_ context.Context, task *Task) error {
		task.Post(func() { heard = append(heard, -1) })
		for i := range 10000 {
			task.Latest(func() { heard = append(heard, i) })
		}
		return nil
	}, func(error) { heard = append(heard, -2) })
	if !running.Running() || p.Idle() {
		t.Error("the task counts as ended before its end was delivered")
	}
	deliver(p) // the work has finished though nothing was taken from it
	if !slices.Equal(heard, []int{-1, 9999, -2}) || running.Running() || !p.Idle() {
		t.Errorf("heard %v, running %v, idle %v", heard, running.Running(), p.Idle())
	}
}

func TestLateNewsOfACancelledTaskIsDropped(t *testing.T) {
	p := NewPool(t.Context())
	p.Go(func(ctx context.Context, task *Task) error {
		<-ctx.Done()
		task.Post(func() { t.Error("a late event was delivered") })
		return nil
	}, func(error) { t.Error("the end was delivered") }).Cancel()
	if deliver(p); !p.Idle() {
		t.Error("the pool is not idle")
	}
}

func TestPanicBecomesAnError(t *testing.T) {
	p := NewPool(t.Context())
	var got error
	Fetch(p, func(context.Context) (int, error) { panic("boom") }, func(_ int, err error) { got = err })
	if deliver(p); got == nil || !strings.Contains(got.Error(), "boom") {
		t.Errorf("got %v", got)
	}
}
