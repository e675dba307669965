package slurm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ranklab/data"
	"ranklab/experiments"
	"ranklab/internal/atomicfile"
)

// State says where a task stands.
type State string

// The states.
const (
	Queued  State = "queued"
	Running State = "running"
	Done    State = "done"   // its run is in the store
	Failed  State = "failed" // the run itself ended with an error
	Lost    State = "lost"   // cancelled, pre-empted, or out of time or memory
)

// Task is one run of a batch.
type Task struct {
	RunID  string           `json:"run"`
	Spec   experiments.Spec `json:"spec"`
	State  State            `json:"state"`
	Detail string           `json:"detail,omitempty"` // why it waits, failed or was lost
	Log    string           `json:"log,omitempty"`    // the path of its latest output
}

// Batch is a list of runs that were submitted together.
type Batch struct {
	ID      string    `json:"id"`
	Title   string    `json:"title"`
	Created time.Time `json:"created"`
	Options Options   `json:"options"`
	Tasks   []Task    `json:"tasks"`
}

// Count returns the number of tasks in a state.
func (b Batch) Count(state State) (n int) {
	for _, task := range b.Tasks {
		if task.State == state {
			n++
		}
	}
	return n
}

// Summary words the counts, as in "3 done, 1 running, 2 lost".
func (b Batch) Summary() string {
	var parts []string
	for _, state := range []State{Done, Running, Queued, Failed, Lost} {
		if n := b.Count(state); n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", state))
		}
	}
	return strings.Join(parts, ", ")
}

const (
	batchFormat = 1
	batchFile   = "batch.json"
)

// record is a batch as it is stored.
type record struct {
	Format  int          `json:"format"`
	ID      string       `json:"id"`
	Title   string       `json:"title"`
	Created time.Time    `json:"created"`
	Options Options      `json:"options"`
	Runs    []plannedRun `json:"runs"`
	Arrays  []array      `json:"arrays"` // oldest first
}

type plannedRun struct {
	ID   string           `json:"id"`
	Spec experiments.Spec `json:"spec"`
}

// array is one call of sbatch. Its job is found by name, which unlike the job's
// number is known, and stored, before the call.
type array struct {
	Name string `json:"name"`
	Runs []int  `json:"runs"` // the run of each array index
}

// taskFile returns the path of a task's log or ending.
func (c *Cluster) taskFile(batch, array string, index any, ending string) string {
	return filepath.Join(c.dir, batch, fmt.Sprint(array, "-", index, ending))
}

func (c *Cluster) read(id string) (rec record, err error) {
	path := filepath.Join(c.dir, filepath.Base(id), batchFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return rec, fmt.Errorf("no batch %q (`ranklab jobs` lists them): %w", id, err)
	}
	err = json.Unmarshal(text, &rec)
	if rec.Format > batchFormat {
		return rec, &experiments.NewerFormatError{Path: path, Format: rec.Format, Readable: batchFormat}
	}
	for i, run := range rec.Runs {
		rec.Runs[i].Spec.Features = data.StoredFeatures(run.Spec.Features)
	}
	for _, a := range rec.Arrays {
		if slices.ContainsFunc(a.Runs, func(run int) bool { return run < 0 || run >= len(rec.Runs) }) {
			err = errors.New("an array names a run that it does not have")
		}
	}
	if err != nil {
		return rec, fmt.Errorf("%s is damaged: %w", path, err)
	}
	return rec, nil
}

func (c *Cluster) write(rec record) error {
	text, err := json.Marshal(rec)
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(filepath.Join(c.dir, rec.ID, batchFile), text)
}

// Batch returns the present state of a batch.
func (c *Cluster) Batch(ctx context.Context, id string) (Batch, error) {
	rec, err := c.read(id)
	if err != nil {
		return Batch{}, err
	}
	queue, err := readQueue(ctx)
	if err != nil {
		return Batch{}, err
	}
	return c.status(rec, queue), nil
}

// Batches returns every batch, newest first. With none it does not call Slurm.
// The error names those that cannot be read; the rest are returned with it.
func (c *Cluster) Batches(ctx context.Context) (batches []Batch, err error) {
	entries, err := os.ReadDir(c.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	queue, queueErr := readQueue(ctx)
	if queueErr != nil {
		return nil, queueErr
	}
	for _, entry := range entries {
		rec, readErr := c.read(entry.Name())
		switch {
		case readErr == nil:
			batches = append(batches, c.status(rec, queue))
		case entry.IsDir() && !errors.Is(readErr, fs.ErrNotExist):
			err = errors.Join(err, readErr)
		}
	}
	slices.SortFunc(batches, func(a, b Batch) int { return b.Created.Compare(a.Created) })
	return batches, err
}

// status must be given a queue that was read before it looks at the store, or a
// task that ends in between would seem lost.
func (c *Cluster) status(rec record, queue queue) Batch {
	batch := Batch{rec.ID, rec.Title, rec.Created, rec.Options, make([]Task, len(rec.Runs))}
	for i, run := range rec.Runs {
		batch.Tasks[i] = Task{RunID: run.ID, Spec: run.Spec, State: Lost, Detail: "not submitted"}
		if c.runner.Store().Has(run.ID) {
			batch.Tasks[i].State, batch.Tasks[i].Detail = Done, ""
		}
	}
	for _, a := range rec.Arrays {
		for index, run := range a.Runs {
			task := &batch.Tasks[run]
			task.Log = c.taskFile(rec.ID, a.Name, index, logEnding)
			if task.State != Done {
				task.State, task.Detail = c.unfinishedState(rec.ID, a.Name, index, queue[slot{a.Name, index}])
			}
		}
	}
	return batch
}

func (c *Cluster) unfinishedState(batch, array string, index int, job queued) (State, string) {
	switch job.state {
	case "", "BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "REVOKED", "TIMEOUT":
		// Only these are final. Any other state, even a new one, may lead to a result.
	case "RUNNING", "CONFIGURING", "COMPLETING", "RESIZING", "SIGNALING", "STAGE_OUT":
		return Running, ""
	default:
		return Queued, job.reason
	}
	ending, err := os.ReadFile(c.taskFile(batch, array, index, endEnding))
	switch {
	case len(ending) > 0:
		return Failed, string(ending)
	case err == nil:
		return Lost, "its run is no longer in the store"
	case job.state == "COMPLETED": // a network file system can be slow to show its files
		return Running, ""
	}
	return Lost, cmp.Or(strings.ReplaceAll(strings.ToLower(job.state), "_", " "), "gone from the queue")
}
