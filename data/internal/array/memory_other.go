//go:build !linux

package array

func memoryLimit() int64 { return 0 }

func preferHugePages([]byte) {}
