// Package memory tells how much memory the program may use.
package memory

import (
	"fmt"
	"runtime/debug"
)

// assumed stands in for the machine's memory where the system will not tell.
const assumed = 16 << 30

// Limit returns the bytes available to this process: the machine's memory, or
// less under a container's or job's limit, ulimit or GOMEMLIMIT.
func Limit() int64 { return min(installed(), debug.SetMemoryLimit(-1)) }

// CanMap reports whether a file of that size can be mapped and leave the heap some room.
// Only a limit on the address space stands in the way.
func CanMap(bytes int64) bool {
	return addressSpace()-bytes > read("/memory/classes/total:bytes")+Garbage
}

// Installed is Limit without GOMEMLIMIT: what the program cannot go past.
func Installed() int64 { return installed() }

// Format words a number of bytes.
func Format(bytes int64) string {
	switch {
	case bytes >= 1e9:
		return fmt.Sprintf("%.1f GB", float64(bytes)/1e9)
	case bytes >= 1e6:
		return fmt.Sprintf("%.0f MB", float64(bytes)/1e6)
	}
	return fmt.Sprintf("%.0f kB", float64(bytes)/1e3)
}
