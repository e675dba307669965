package array

import "golang.org/x/sys/unix"

func memoryLimit() int64 {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) != nil {
		return 0
	}
	return int64(info.Totalram) * int64(info.Unit)
}

// preferHugePages spares a large, untouched block most of its page faults, which
// otherwise cost more than reading the file does.
func preferHugePages(block []byte) {
	if len(block) >= 1<<22 {
		_ = unix.Madvise(block, unix.MADV_HUGEPAGE) // only advice
	}
}
