package parallel

import (
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// patience is how long a goroutine polls before it sleeps or ends. A solver
// starts a short loop every few hundred microseconds, and waking a thread for
// each one would cost as much as it saves: on two cores, a whole tprl run on
// demo-people takes 1.25 s this way, and 1.61 s with an errgroup for each loop.
const patience = 300 * time.Microsecond

// job is a function that its caller and some helpers all run.
type job struct {
	work    func()
	helping atomic.Int32
	done    sync.WaitGroup
	// owner is set once the caller has nothing left to do but wait, and so can no
	// longer notice a cancellation for its helpers.
	owner atomic.Pointer[watcher]
}

// A helper that has nothing to do polls its mailbox for the next job.
type mailbox = atomic.Pointer[job]

// helpers holds the goroutines that work beside their callers. Bounding their
// number keeps nested loops from starting more than there are processors.
var helpers struct {
	sync.Mutex
	count int
	idle  []*mailbox
}

// share runs work here and on at most that many helpers, and waits for them all.
func share(work func(), most int) {
	j := &job{work: work}
	for recruited := 0; recruited < most && recruit(j); {
		recruited++
	}
	work()
	if !poll(func() bool { return j.helping.Load() == 0 }) {
		j.owner.Store(current())
	}
	j.done.Wait()
}

// recruit hands a job to an idle helper, or to a new one if there is room.
func recruit(j *job) bool {
	helpers.Lock()
	defer helpers.Unlock()
	last := len(helpers.idle) - 1
	if helpers.count-len(helpers.idle) >= runtime.GOMAXPROCS(0)-1 {
		return false
	}
	j.helping.Add(1)
	j.done.Add(1)
	if last >= 0 {
		helpers.idle[last].Store(j)
		helpers.idle = helpers.idle[:last]
	} else {
		helpers.count++
		go help(j)
	}
	return true
}

func help(j *job) {
	debug.SetPanicOnFault(true)
	box, self := new(mailbox), new(watcher)
	defer enter(self)()
	for ; j != nil; j = box.Swap(nil) {
		self.job.Store(j)
		j.work()
		helpers.Lock()
		helpers.idle = append(helpers.idle, box)
		helpers.Unlock()
		j.done.Done()
		j.helping.Add(-1)
		if !poll(func() bool { return box.Load() != nil }) {
			retire(box)
		}
	}
}

// retire takes a helper off the list, unless it has just been given a job.
func retire(box *mailbox) {
	helpers.Lock()
	defer helpers.Unlock()
	if at := slices.Index(helpers.idle, box); at >= 0 {
		helpers.idle = slices.Delete(helpers.idle, at, at+1)
		helpers.count--
	}
}

// poll reports whether ready came true in time. It lets other goroutines run meanwhile.
func poll(ready func() bool) bool {
	if ready() {
		return true
	}
	for start := time.Now(); time.Since(start) < patience; runtime.Gosched() {
		for range 200 {
			if ready() {
				return true
			}
		}
	}
	return false
}
