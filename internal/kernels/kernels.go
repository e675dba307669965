// Package kernels holds the innermost loops of ranklab's arithmetic, in
// assembly for AVX-512, AVX2 and NEON and in portable Go. The best set that
// the processor runs is chosen at start-up; the build tag purego leaves only
// the portable one.
//
// Every exported function checks its bounds before it enters assembly. Strides
// count elements.
package kernels

import "unsafe"

//go:generate go run -C gen . -out ../kernels_amd64.s -stubs ../stubs_amd64.go -pkg kernels

// Float is an element type.
type Float interface{ float32 | float64 }

// Set is a family of kernels.
type Set int

// The sets. AVX512 falls back on AVX2 for loops that memory bounds.
const (
	Portable Set = iota
	NEON
	AVX2
	AVX512
)

func (s Set) String() string { return [...]string{"portable", "NEON", "AVX2", "AVX-512"}[s] }

var active = Available()[0]

// Active returns the set in use.
func Active() Set { return active }

// Use switches to one of the Available sets, for tests and benchmarks. No
// kernel may be running.
func Use(s Set) { active = s }

// Size returns the bytes of a T.
func Size[T Float]() int {
	var element T
	return int(unsafe.Sizeof(element))
}

// need panics unless data holds a block of that shape.
func need[T any](data []T, rows, cols, stride int) {
	if stride < 0 || (rows-1)*stride+cols > len(data) {
		panic("kernels: a block reaches outside its slice")
	}
}
