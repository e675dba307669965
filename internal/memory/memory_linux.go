package memory

import (
	"fmt"
	"math"
	"os"
	"path"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"ranklab/internal/mapped"
)

func installed() int64 {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) != nil {
		return assumed
	}
	limit := min(int64(info.Totalram)*int64(info.Unit), withinUlimits())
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

// overhead returns what counts against ulimit -v and -d besides the heap: what the runtime
// and the libraries have reserved, and the stacks of threads that are yet to start.
var overhead = sync.OnceValues(func() (address, data int64) {
	const spareThreads, arena, mostStack = 8, 64 << 20, 64 << 20 // the heap reserves whole arenas
	status, _ := os.ReadFile("/proc/self/status")
	field := func(name string) (value int64) {
		_, rest, _ := strings.Cut(string(status), name+":")
		_, _ = fmt.Sscan(rest, &value)
		return value
	}
	stack := ulimit(unix.RLIMIT_STACK)
	if stack > mostStack { // unlimited, for which the C library takes a small size
		stack = 8 << 20
	}
	stacks := stack * max(2, int64(runtime.GOMAXPROCS(0))+spareThreads-field("Threads"))
	heap := read("/memory/classes/total:bytes")
	return field("VmSize")<<10 - heap - mapped.Bytes() + stacks + arena, field("VmData")<<10 - heap + stacks
})

func ulimit(resource int) int64 {
	var set unix.Rlimit
	if unix.Getrlimit(resource, &set) != nil {
		return math.MaxInt64
	}
	return int64(min(set.Cur, math.MaxInt64))
}

// addressSpace returns what ulimit -v leaves for the heap and for more mapped files.
func addressSpace() int64 {
	address, _ := overhead()
	return ulimit(unix.RLIMIT_AS) - address - mapped.Bytes()
}

// withinUlimits returns what ulimit, as clusters set it, leaves for the heap. The gaps
// between its blocks count too, and are allowed a twentieth.
func withinUlimits() int64 {
	_, data := overhead()
	return max(0, min(addressSpace(), ulimit(unix.RLIMIT_DATA)-data)/20*19)
}

// SpareAddressSpace starts the program again under ulimit -v, with one heap of the C library
// for all threads. glibc otherwise reserves 64 MB for each, before any Go code has run.
func SpareAddressSpace() {
	const setting = "MALLOC_ARENA_MAX"
	if self, err := os.Executable(); err == nil && ulimit(unix.RLIMIT_AS) < math.MaxInt64 && os.Getenv(setting) == "" {
		_ = syscall.Exec(self, os.Args, append([]string{setting + "=1"}, os.Environ()...)) // or else it goes on as it is
	}
}

// PreferHugePages spares a large, untouched block most of its page faults, which
// otherwise cost more than filling it does.
func PreferHugePages(block []byte) {
	if len(block) >= 1<<22 {
		_ = unix.Madvise(block, unix.MADV_HUGEPAGE) // only advice
	}
}
