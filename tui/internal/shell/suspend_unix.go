//go:build unix

package shell

import "golang.org/x/sys/unix"

// canSuspend reports whether the app is a shell's job. A program that a terminal or
// ssh started directly leads its session, and nothing would ever continue it.
func canSuspend() bool {
	session, _ := unix.Getsid(0)
	group, _ := unix.Getpgid(0)
	return session != group
}
