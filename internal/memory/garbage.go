package memory

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// BoundGarbage makes the collector run after about a fixed amount of garbage,
// rather than when the heap has doubled. The heap is mostly matrices, which cost
// nothing to scan and a great deal to hold twice: a whole dhpe run at the paper's
// size takes 27.8 s and 1.8 GB this way, and 32.4 s and 3.2 GB with
// debug.SetMemoryLimit alone.
func BoundGarbage() {
	const garbage, leastPercent, mostPercent = 128 << 20, 5, 400
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(min(mostPercent, max(leastPercent, 100*garbage/(live[0].Value.Uint64()+1)))))
	// The marker dies in the next collection, after which the share is set anew.
	runtime.AddCleanup(new([64]byte), func(struct{}) { BoundGarbage() }, struct{}{})
}
