package lab

import (
	"context"
	"slices"
	"time"

	"ranklab/data"
	"ranklab/experiments"
	"ranklab/experiments/report"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/task"
)

// Work is the work in progress, and the runner that does it.
type Work struct {
	Runner *experiments.Runner
	Tasks  *task.Pool
	// StoreChanges and SetChanges count the app's changes to the stored runs and
	// to the list of data sets, so that a screen can tell when to list them again.
	StoreChanges, SetChanges int

	desk      *Desk
	jobs      []*Job
	stopped   *Job // the last that the user stopped
	afterStop func()
	aside     *Job
	queued    chan struct{} // closed when the last queued write has ended
}

// Start runs work as a job of the screen on show, and later calls done on the
// screen's goroutine, unless the job was stopped.
func (w *Work) Start(job *Job, work func(context.Context, *task.Task) error, done func(error)) *Job {
	w.aside.Cancel()
	job.screen, job.share = w.desk.Screen, -1
	job.task = w.Tasks.Go(func(ctx context.Context, t *task.Task) error {
		monitor := experiments.NewMonitor() // for a model that the work needs, and that must be trained again
		defer job.follow(monitor, t)()
		return work(experiments.WithMonitor(ctx, monitor), t)
	}, done)
	w.jobs = append(w.jobs, job)
	return job
}

// startAside is Start for work that the user has not asked for. It gives way to any
// other job, and comes onto the status line only once it has lasted a second.
func (w *Work) startAside(job *Job, work func(context.Context, *task.Task) error, done func(error)) {
	w.aside, job.share = job, -1
	job.task = w.Tasks.Go(func(ctx context.Context, t *task.Task) error {
		defer time.AfterFunc(time.Second, func() { t.Post(func() { w.jobs = append(w.jobs, job) }) }).Stop()
		return work(ctx, t)
	}, done)
}

// Stop is Cancel at the user's wish.
func (w *Work) Stop(job *Job) {
	if job.Running() {
		w.desk.Say(look.Muted, "Stopped.")
		w.stopped = job
		job.Cancel()
		w.afterStop()
	}
}

// Stopping returns the job that the user has stopped, while its work has not yet ended.
func (w *Work) Stopping() *Job {
	if w.stopped == nil || w.stopped.task.Ended() {
		return nil
	}
	return w.stopped
}

// Job returns the running job of the screen on show, or else the latest, or nil.
func (w *Work) Job() *Job {
	if w.jobs = slices.DeleteFunc(w.jobs, func(j *Job) bool { return !j.Running() }); len(w.jobs) == 0 {
		return nil
	}
	for _, job := range slices.Backward(w.jobs) {
		if job.screen == w.desk.Screen {
			return job
		}
	}
	return w.jobs[len(w.jobs)-1]
}

// Working reports whether the status line has something that moves.
func (w *Work) Working() bool {
	job := w.Job()
	return job != nil && !job.Paused
}

// Queue does a short piece of disk work in the background, after all that was
// queued before it. Quitting waits for it.
func (w *Work) Queue(work func() error, done func(error)) {
	before, ended := w.queued, make(chan struct{})
	w.queued = ended
	w.Tasks.Go(func(context.Context, *task.Task) error {
		defer close(ended)
		if before != nil {
			<-before
		}
		return work()
	}, done)
}

// DataOptions returns the options with which package data uses the lab's folders.
func (w *Work) DataOptions() data.Options { return data.Options{Home: w.Runner.Home(), Mapped: true} }

// Load reads stored runs in the background. It leaves out those that are gone or
// damaged, which the Runs screen reports.
func (w *Work) Load(ids []string, then func([]*experiments.Result)) *task.Task {
	store := w.Runner.Store()
	return task.Fetch(w.Tasks, func(context.Context) (runs []*experiments.Result, _ error) {
		for _, id := range ids {
			if run, err := report.Load(store, id); id != "" && err == nil {
				runs = append(runs, run)
			}
		}
		return runs, nil
	}, func(runs []*experiments.Result, _ error) { then(runs) })
}
