package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"

	"ranklab/experiments"
	"ranklab/internal/atomicfile"
)

// TaskCommand is the first argument with which a job starts the submitting
// program. That program must hand the other arguments to Work.
const TaskCommand = "slurm-task"

const (
	logEnding = ".log"
	// The file that a task writes last: empty after a stored run, else the error.
	endEnding = ".end"
)

// Work does the task that Slurm has started this process for.
func Work(ctx context.Context, args []string) error {
	index, err := strconv.Atoi(os.Getenv("SLURM_ARRAY_TASK_ID"))
	if err != nil || len(args) < 2 {
		return errors.New("this command is for ranklab's own Slurm jobs to call")
	}
	keepToAllocation()
	var config experiments.Config
	if len(args) > 2 {
		config.Home = args[2]
	}
	runner, err := experiments.NewRunner(config)
	if err != nil {
		return err
	}
	c := New(runner)
	rec, err := c.read(args[0])
	if err != nil {
		return err
	}
	at := slices.IndexFunc(rec.Arrays, func(a array) bool { return a.Name == args[1] })
	if at < 0 || index < 0 || index >= len(rec.Arrays[at].Runs) {
		return fmt.Errorf("batch %s has no task %s[%d]", rec.ID, args[1], index)
	}
	run := rec.Runs[rec.Arrays[at].Runs[index]]
	fmt.Printf("run %s: %s on %d CPUs\n", run.ID, run.Spec.Method, runtime.GOMAXPROCS(0))
	err = c.carryOut(ctx, run)
	if ctx.Err() != nil { // Slurm is ending the task, and knows why
		return ctx.Err()
	}
	var ending []byte
	if err != nil {
		ending = []byte(err.Error())
	}
	return errors.Join(err, atomicfile.WriteBytes(c.taskFile(rec.ID, args[1], index, endEnding), ending))
}

func (c *Cluster) carryOut(ctx context.Context, run plannedRun) error {
	c.runner.Allow(run.Spec.Method) // whoever submitted the job has named it, or agreed to it
	defer c.runner.Close()
	plan, err := c.runner.Plan(ctx, run.Spec, nil)
	if err != nil {
		return err
	}
	if was, now := run.Spec.Code, plan.Spec.Code; was != nil && now != nil && was.Digest != now.Digest {
		return fmt.Errorf("%s has changed since the job was submitted, or this node has other packages (%v, not %v)", run.Spec.Method, now.Packages, was.Packages)
	}
	if plan.ID != run.ID {
		return fmt.Errorf("%s has changed since the job was submitted", run.Spec.Data)
	}
	if _, err := c.runner.Run(ctx, plan.Spec, experiments.RunOptions{}); err != nil && !c.opens(run) {
		return err // a run that diverged is stored, and is no failure of the task
	}
	return nil
}

// keepToAllocation limits the process to the CPUs and memory that it was given,
// which Slurm does not enforce everywhere.
func keepToAllocation() {
	number := func(name string) int {
		n, _ := strconv.Atoi(os.Getenv(name))
		return n
	}
	cpus := cmp.Or(number("SLURM_CPUS_PER_TASK"), number("SLURM_CPUS_ON_NODE"), 1)
	runtime.GOMAXPROCS(min(cpus, runtime.GOMAXPROCS(0)))
	if megabytes := cmp.Or(number("SLURM_MEM_PER_NODE"), cpus*number("SLURM_MEM_PER_CPU")); megabytes > 0 {
		debug.SetMemoryLimit(int64(megabytes) << 20)
	}
}
