package experiments

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"

	"ranklab/internal/memory"
	"ranklab/internal/outside"
)

// Executor carries out a list of runs, here or elsewhere. It calls finished once
// for each, one call at a time and in any order. A run that fails, diverges or
// is past a limit is a result like any other; an error means that the list was
// cancelled, or that results were lost.
type Executor func(ctx context.Context, specs []Spec, finished func(i int, result *Result)) error

// InTurn returns an executor that runs specs one after the other, as a table is
// filled, and passes the progress of each to watch. With fresh, it trains even the
// runs that the store has.
func (r *Runner) InTurn(fresh bool, watch func(i int, p Progress)) Executor {
	return func(ctx context.Context, specs []Spec, finished func(int, *Result)) (unstored error) {
		for i, spec := range specs {
			monitor := NewMonitor()
			stop := monitor.Watch(func(p Progress) { watch(i, p) })
			result, err := r.Run(ctx, spec, RunOptions{Monitor: monitor, Fresh: fresh})
			if stop(); result.Status == Stopped {
				return err
			}
			if result.Status == Done {
				unstored = cmp.Or(unstored, err)
			}
			finished(i, result)
		}
		return unstored
	}
}

// Parallel returns an executor that runs several specs at once: one per
// processor, or fewer if their estimated memory exceeds budget bytes. A budget
// of 0 means half of the machine's memory.
func (r *Runner) Parallel(budget int64) Executor {
	return func(ctx context.Context, specs []Spec, finished func(int, *Result)) error {
		jobs, largest := r.distinctRuns(ctx, specs)
		workers := min(int64(runtime.GOMAXPROCS(0)), max(1, cmp.Or(budget, memory.Limit()/2)/max(largest, 1)))
		if slices.ContainsFunc(specs, func(s Spec) bool { return outside.Is(s.Method) }) {
			workers = 1 // NumPy takes every processor by itself, and a GPU has room for one
		}
		queue := make(chan []int, len(jobs))
		for _, job := range jobs {
			queue <- job
		}
		close(queue)
		var (
			mu       sync.Mutex
			running  sync.WaitGroup
			unstored error
		)
		for range workers {
			running.Go(func() {
				for job := range queue {
					result, err := r.Run(ctx, specs[job[0]], RunOptions{})
					if ctx.Err() != nil {
						return
					}
					mu.Lock()
					if result.Status == Done && unstored == nil {
						unstored = err
					}
					for _, i := range job {
						finished(i, result)
					}
					mu.Unlock()
				}
			})
		}
		running.Wait()
		return errors.Join(ctx.Err(), unstored)
	}
}

// distinctRuns groups the indices of specs that are one and the same run, and
// returns the most memory that any needs.
func (r *Runner) distinctRuns(ctx context.Context, specs []Spec) (jobs [][]int, largest int64) {
	place := map[string]int{}
	for i, spec := range specs {
		p, err := r.Plan(ctx, spec, nil)
		if j, seen := place[p.ID]; seen && err == nil {
			jobs[j] = append(jobs[j], i)
			continue
		}
		if err == nil {
			place[p.ID], largest = len(jobs), max(largest, p.Bytes)
		}
		jobs = append(jobs, []int{i})
	}
	return jobs, largest
}
