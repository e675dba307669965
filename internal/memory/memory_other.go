//go:build !linux

package memory

import "math"

func addressSpace() int64 { return math.MaxInt64 }

// PreferHugePages does nothing: only Linux takes such advice.
func PreferHugePages([]byte) {}
