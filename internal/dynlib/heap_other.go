//go:build !linux

package dynlib

// ShareOneHeap does nothing: only glibc gives each thread a heap.
func ShareOneHeap() {}
