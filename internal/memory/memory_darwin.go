package memory

import "golang.org/x/sys/unix"

func installed() int64 {
	bytes, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return assumed
	}
	return int64(bytes)
}
