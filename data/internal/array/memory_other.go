//go:build !linux

package array

import "math"

func addressLimit() int64 { return math.MaxInt64 }

func preferHugePages([]byte) {}
