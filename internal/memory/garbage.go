package memory

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// Garbage is about how much BoundGarbage lets gather, where memory is not short.
const Garbage = 128 << 20

// watched is the Limit as BoundGarbage last saw it, or 0 if it has not been called.
var watched atomic.Int64

func read(name string) int64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

// BoundGarbage makes the collector run after about a fixed amount of garbage,
// rather than when the heap has doubled, and sooner near the Limit. The heap is mostly
// matrices, which cost nothing to scan and a great deal to hold twice: a whole dhpe run
// at the paper's size takes 27.8 s and 1.8 GB this way, and 32.4 s and 3.2 GB with
// debug.SetMemoryLimit alone.
func BoundGarbage() {
	const leastPercent, mostPercent = 2, 400
	watched.Store(Limit())
	live := read("/gc/heap/live:bytes")
	garbage := min(Garbage, (watched.Load()-live)/4)
	debug.SetGCPercent(int(min(mostPercent, max(leastPercent, 100*garbage/(live+1)))))
	// The marker dies in the next collection, after which the share is set anew.
	runtime.AddCleanup(new([64]byte), func(struct{}) { BoundGarbage() }, struct{}{})
}

// Fits reports whether so many bytes can be had beside all that is in use.
func Fits(bytes int64) bool {
	runtime.GC()
	return read("/gc/heap/live:bytes")+bytes <= installed()
}

// MakeRoom precedes a large allocation. Left alone, the runtime would first grow the heap
// and then collect, so that the new matrix and one that has just been dropped would both
// count. It does nothing in a program that has not called BoundGarbage.
func MakeRoom(bytes int64) {
	const large, small = Garbage / 4, 1 << 20
	limit := watched.Load()
	if limit > 0 && (bytes >= large || bytes >= small && read("/memory/classes/heap/objects:bytes")+bytes > limit/10*7) {
		runtime.GC()
	}
}
