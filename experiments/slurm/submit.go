package slurm

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"ranklab/experiments"
	"ranklab/internal/atomicfile"
	"ranklab/internal/home"
	"ranklab/internal/outside"
)

// script is all that a shell ever sees. Paths reach it as arguments, and users'
// text not at all.
const script = "#!/bin/sh\nexec \"$@\"\n"

// Resubmit submits again the tasks of a batch that failed or were lost, with the
// batch's options unless others are given.
func (c *Cluster) Resubmit(ctx context.Context, id string, options *Options) error {
	rec, err := c.read(id)
	if err != nil {
		return err
	}
	for _, run := range rec.Runs { // the jobs will run whatever code the batch names
		if _, _, err := c.runner.Resolve(ctx, run.Spec.Method); err != nil && outside.Is(run.Spec.Method) {
			return err
		}
	}
	if options != nil {
		rec.Options = *options
	}
	return c.submit(ctx, rec)
}

// Cancel takes a batch's tasks out of the queue. Finished runs stay in the store.
func (c *Cluster) Cancel(ctx context.Context, id string) error {
	rec, err := c.read(id)
	for _, a := range rec.Arrays {
		if err == nil {
			_, err = call(ctx, "scancel", ownJobs(), "--name="+a.Name)
		}
	}
	return err
}

// submit sends those of a batch's runs that are neither done nor in the queue.
func (c *Cluster) submit(ctx context.Context, rec record) error {
	if err := checkCluster(rec.Options); err != nil {
		return err
	}
	limit, err := maxArraySize(ctx)
	if err != nil {
		return err
	}
	program, err := c.installProgram()
	if err != nil {
		return err
	}
	// Where the file system has no locks, the worst outcome is a task run twice.
	lock := flock.New(filepath.Join(c.dir, "submit.lock"))
	if _, err := lock.TryLockContext(ctx, pollInterval/10); err == nil {
		defer lock.Close()
	}
	if earlier, err := c.read(rec.ID); err == nil {
		rec.Arrays, rec.Created = earlier.Arrays, earlier.Created
	}
	queue, err := readQueue(ctx)
	if err != nil {
		return err
	}
	var needed []int
	for i, task := range c.status(rec, queue).Tasks {
		if task.State == Failed || task.State == Lost || task.State == Done && !c.opens(rec.Runs[i]) {
			needed = append(needed, i)
		}
	}
	for runs := range slices.Chunk(needed, limit) {
		a := array{"ranklab-" + strings.ToLower(rand.Text()[:10]), runs}
		rec.Arrays = append(rec.Arrays, a)
		if err := c.write(rec); err != nil {
			return err
		}
		if err := c.sbatch(ctx, program, rec, a); err != nil {
			return err
		}
	}
	return nil
}

// opens reports whether the store has a run in a state that can be handed back.
func (c *Cluster) opens(run plannedRun) bool {
	_, err := c.runner.Stored(experiments.Plan{Spec: run.Spec, ID: run.ID})
	return err == nil
}

func (c *Cluster) sbatch(ctx context.Context, program string, rec record, a array) error {
	var args []string
	for _, option := range [][2]string{{"partition", rec.Options.Partition}, {"time", rec.Options.Time}, {"mem", rec.Options.Memory}} {
		if option[1] != "" {
			args = append(args, "--"+option[0]+"="+option[1])
		}
	}
	if rec.Options.CPUs > 0 {
		args = append(args, fmt.Sprint("--cpus-per-task=", rec.Options.CPUs))
	}
	// The last of a repeated option wins, and these must not be overridden.
	log := strings.ReplaceAll(c.taskFile(rec.ID, a.Name, "", ""), "%", "%%") + "%a" + logEnding
	args = append(slices.Concat(args, rec.Options.Extra), "--job-name="+a.Name, fmt.Sprint("--array=0-", len(a.Runs)-1),
		"--output="+log, "--open-mode=append", filepath.Join(c.dir, "task.sh"), program, TaskCommand, rec.ID, a.Name)
	if root := home.Root(c.runner.Home()); root != "" {
		args = append(args, root)
	}
	_, err := call(ctx, "sbatch", args...)
	return err
}

// installProgram copies the running program into the store, where every node
// sees it, and where it outlives an upgrade or the temporary file of `go run`.
func (c *Cluster) installProgram() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	content, err := os.ReadFile(self)
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256(content)
	program := filepath.Join(c.dir, fmt.Sprintf("ranklab-%x", sum[:6]))
	if _, err = os.Stat(program); errors.Is(err, fs.ErrNotExist) {
		err = atomicfile.WriteBytes(program, content)
	}
	if err != nil {
		return "", err
	}
	_ = os.Chmod(program, 0o755) // refused only for another user's copy, which has its mode already
	return program, atomicfile.WriteBytes(filepath.Join(c.dir, "task.sh"), []byte(script))
}
