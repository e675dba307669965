package memory

import (
	"math"
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func installed() int64 {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) != nil {
		return assumed
	}
	limit := min(int64(info.Totalram)*int64(info.Unit), addressLimit())
	// A limit may sit on the process's control group or on any above it.
	membership, _ := os.ReadFile("/proc/self/cgroup")
	_, group, _ := strings.Cut(string(membership), "0::")
	for dir := path.Join("/", strings.TrimSpace(group)); ; dir = path.Dir(dir) {
		text, _ := os.ReadFile(path.Join("/sys/fs/cgroup", dir, "memory.max"))
		if bytes, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
			limit = min(limit, bytes)
		}
		if dir == "/" {
			return limit
		}
	}
}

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

// PreferHugePages spares a large, untouched block most of its page faults, which
// otherwise cost more than filling it does.
func PreferHugePages(block []byte) {
	if len(block) >= 1<<22 {
		_ = unix.Madvise(block, unix.MADV_HUGEPAGE) // only advice
	}
}
