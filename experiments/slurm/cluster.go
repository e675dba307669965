// Package slurm runs experiments as Slurm job arrays that write to the shared
// run store. What has been submitted is kept in the store too, so any later
// process can follow, cancel or resubmit it.
package slurm

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"time"

	"ranklab/algos"
	"ranklab/experiments"
)

// Options holds what is passed on to sbatch. Empty fields take the cluster's defaults.
type Options struct {
	Partition string   `json:"partition,omitempty"`
	Time      string   `json:"time,omitempty"`   // per task, as sbatch --time takes it
	Memory    string   `json:"memory,omitempty"` // per task, as sbatch --mem takes it
	CPUs      int      `json:"cpus,omitempty"`   // per task
	Extra     []string `json:"extra,omitempty"`  // further options, such as --account=lab
}

// Cluster submits and follows the batches of one store.
type Cluster struct {
	runner *experiments.Runner
	dir    string
}

// New returns the cluster that works on a runner's store.
func New(runner *experiments.Runner) *Cluster {
	return &Cluster{runner, filepath.Join(filepath.Dir(runner.Store().Dir()), "slurm")}
}

// pollInterval keeps the load on a shared controller low.
const pollInterval = 2 * time.Second

// Executor returns an executor that submits a task for each run that is neither
// stored nor queued already, and waits for them. Cancelling its context stops the
// waiting and leaves the jobs running. Watch, which may be nil, sees every poll.
func (c *Cluster) Executor(title string, options Options, watch func(Batch)) experiments.Executor {
	return func(ctx context.Context, specs []experiments.Spec, finished func(int, *experiments.Result)) error {
		batch, waiting, err := c.prepare(ctx, title, options, specs, finished)
		if err != nil || len(waiting) == 0 {
			return err
		}
		if err := c.submit(ctx, batch); err != nil {
			return err
		}
		return c.await(ctx, batch.ID, waiting, finished, watch)
	}
}

// prepare reports at once the runs that need no task. It returns the batch, and
// for each run still to be made its places among the specs.
func (c *Cluster) prepare(ctx context.Context, title string, options Options, specs []experiments.Spec,
	finished func(int, *experiments.Result)) (record, map[string][]int, error) {
	batch := record{Format: batchFormat, Title: title, Options: options, Created: time.Now().UTC()}
	waiting, identity, listed := map[string][]int{}, sha256.New(), map[string]bool{}
	for i, spec := range specs {
		plan, err := c.runner.Plan(ctx, spec, nil)
		if ctx.Err() != nil {
			return batch, nil, ctx.Err()
		}
		if err != nil && !experiments.IsMemoryLimit(err) { // a node may have more memory than this machine
			refused, _ := c.runner.Run(ctx, spec, experiments.RunOptions{})
			finished(i, refused)
			continue
		}
		if method, err := algos.Lookup(plan.Spec.Method); err == nil && method.Revision == 0 {
			return batch, nil, fmt.Errorf("%s has no Revision, so its results cannot be taken from the store, through which a cluster returns them", method.Name)
		}
		if !listed[plan.ID] {
			listed[plan.ID] = true
			batch.Runs = append(batch.Runs, plannedRun{plan.ID, plan.Spec})
			identity.Write([]byte(plan.ID))
		}
		if stored, err := c.runner.Stored(plan); err == nil {
			finished(i, stored)
		} else {
			waiting[plan.ID] = append(waiting[plan.ID], i)
		}
	}
	batch.ID = fmt.Sprintf("%x", identity.Sum(nil)[:6])
	return batch, waiting, nil
}

func (c *Cluster) await(ctx context.Context, id string, waiting map[string][]int,
	finished func(int, *experiments.Result), watch func(Batch)) error {
	const patience = 30 // polls in a row that may fail, as they do while a controller restarts
	for failures := 0; ; {
		batch, err := c.Batch(ctx, id)
		if failures++; err == nil {
			failures = 0
			if watch != nil {
				watch(batch)
			}
			if err := c.collect(batch, waiting, finished); err != nil || len(waiting) == 0 {
				return err
			}
		} else if failures > patience {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}

// collect reports the tasks that have ended. Once none is active, it reports the
// lost ones too, and returns an error for them.
func (c *Cluster) collect(batch Batch, waiting map[string][]int, finished func(int, *experiments.Result)) error {
	var lost []Task
	active := batch.Count(Queued)+batch.Count(Running) > 0
	for _, task := range batch.Tasks {
		places := waiting[task.RunID]
		if places == nil || task.State == Queued || task.State == Running || task.State == Lost && active {
			continue
		}
		result, err := c.runner.Stored(experiments.Plan{Spec: task.Spec, ID: task.RunID})
		if err != nil {
			result = &experiments.Result{Summary: experiments.Summary{ID: task.RunID, Spec: task.Spec,
				Status: experiments.Failed, Error: task.Detail}}
		}
		result.Reused = false // it comes through the store, but was trained for this call
		if task.State == Lost {
			lost = append(lost, task)
		}
		for _, i := range places {
			finished(i, result)
		}
		delete(waiting, task.RunID)
	}
	if len(lost) > 0 {
		return fmt.Errorf("%d of %d Slurm tasks ended without a result (%s; log: %s): the same command, or `ranklab jobs resubmit %s`, submits them again",
			len(lost), len(batch.Tasks), lost[0].Detail, lost[0].Log, batch.ID)
	}
	return nil
}
