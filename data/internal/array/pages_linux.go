package array

import "golang.org/x/sys/unix"

// preferHugePages spares a large, untouched block most of its page faults, which
// otherwise cost more than reading the file does.
func preferHugePages(block []byte) {
	if len(block) >= 1<<22 {
		_ = unix.Madvise(block, unix.MADV_HUGEPAGE) // only advice
	}
}
