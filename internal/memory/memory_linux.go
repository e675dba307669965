package memory

import (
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
	limit := int64(info.Totalram) * int64(info.Unit)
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
