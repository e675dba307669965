package array

import (
	"math"

	"golang.org/x/sys/unix"
)

// addressLimit returns what ulimit, as clusters set it, leaves for data.
func addressLimit() int64 {
	const reserved = 3 << 29 // about what the runtime and the threads' stacks map
	limit := uint64(math.MaxInt64)
	var set unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_AS, &set) == nil {
		limit = min(limit, set.Cur-min(reserved, set.Cur/4*3))
	}
	if unix.Getrlimit(unix.RLIMIT_DATA, &set) == nil {
		limit = min(limit, set.Cur)
	}
	return int64(limit)
}

// preferHugePages spares a large, untouched block most of its page faults, which
// otherwise cost more than reading the file does.
func preferHugePages(block []byte) {
	if len(block) >= 1<<22 {
		_ = unix.Madvise(block, unix.MADV_HUGEPAGE) // only advice
	}
}
