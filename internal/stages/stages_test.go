package stages

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
)

func kilobyte() ([]byte, error) { return make([]byte, 1000), nil }

func TestConcurrentCallersComputeOnce(t *testing.T) {
	cache := NewCache(1 << 20)
	var callers sync.WaitGroup
	for i := range 16 {
		callers.Go(func() {
			if got, err := Do(t.Context(), NewScope(cache, fmt.Sprint(i%2)), "stage", "", kilobyte); err != nil || len(got) != 1000 {
				t.Errorf("got %d bytes, %v", len(got), err)
			}
		})
	}
	callers.Wait()
	if n := cache.Computed()["stage"]; n != 2 {
		t.Errorf("computed %d times for two scopes", n)
	}
}

func TestTheBoundHolds(t *testing.T) {
	cache := NewCache(3500)
	for i := range 10 {
		if _, err := Do(t.Context(), NewScope(cache, ""), "stage", fmt.Sprint(i), kilobyte); err != nil {
			t.Fatal(err)
		}
	}
	if cache.Bytes() != 3000 {
		t.Errorf("holds %d bytes, want three results", cache.Bytes())
	}
}

func TestFailuresAndPanicsAreNotRemembered(t *testing.T) {
	scope := NewScope(NewCache(1<<20), "")
	if _, err := Do(t.Context(), scope, "stage", "", func() ([]byte, error) { return nil, context.Canceled }); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	func() {
		defer func() { _ = recover() }()
		_, _ = Do(t.Context(), scope, "stage", "", func() ([]byte, error) { panic("broken") })
	}()
	if got, err := Do(t.Context(), scope, "stage", "", kilobyte); err != nil || len(got) != 1000 {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
}

func TestSizeCountsSharedStorageOnce(t *testing.T) {
	values := make([]float32, 100)
	if got := SizeOf(&struct{ a, b, c []float32 }{values, values, make([]float32, 10)}); got != 440 {
		t.Errorf("got %d bytes", got)
	}
}
