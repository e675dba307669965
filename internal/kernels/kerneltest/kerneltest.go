// Package kerneltest runs a test under each set of kernels and thread count.
package kerneltest

import (
	"reflect"
	"runtime"
	"testing"

	"ranklab/internal/kernels"
)

// EachSet runs test once for every set of kernels that the processor has.
func EachSet(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	defer kernels.Use(kernels.Active())
	for _, set := range kernels.Available() {
		kernels.Use(set)
		t.Run(set.String(), test)
	}
}

// SameOnAnyThreads fails unless compute returns the same on 1, 2 and 7 threads.
func SameOnAnyThreads(t *testing.T, compute func() any) {
	t.Helper()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	want := compute()
	for _, threads := range []int{2, 7} {
		runtime.GOMAXPROCS(threads)
		if !reflect.DeepEqual(compute(), want) {
			t.Errorf("the result on %d threads differs from that on one", threads)
		}
	}
}
