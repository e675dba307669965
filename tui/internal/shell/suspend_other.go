//go:build !unix

package shell

func canSuspend() bool { return false }
