//go:build !linux

package memory

import "math"

func addressSpace() int64 { return math.MaxInt64 }

// SpareAddressSpace does nothing: only glibc is so lavish with it.
func SpareAddressSpace() {}

// PreferHugePages does nothing: only Linux takes such advice.
func PreferHugePages([]byte) {}
