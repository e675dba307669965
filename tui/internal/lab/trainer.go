package lab

import (
	"context"
	"fmt"
	"slices"

	"ranklab/experiments"
	"ranklab/internal/outside"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/task"
)

// Trainer runs the draft, and puts the result on show.
type Trainer struct {
	// AutoRun starts a run after each edit.
	AutoRun bool
	// Progress is the state of the run in flight.
	Progress experiments.Progress

	desk        *Desk
	work        *Work
	draft       *Draft
	runs        *Runs
	training    *Job
	monitor     *experiments.Monitor
	ahead       lookAhead
	triedOnTest map[string][]string // settings, by data and method
}

func (tr *Trainer) runEdited() {
	if tr.AutoRun && tr.desk.Screen == TrainScreen {
		tr.Train(TrainOptions{})
	}
}

// TrainOptions holds the ways to start a run.
type TrainOptions struct {
	Fresh  bool // train even if the store has the run
	Paused bool // hold after the first iteration
}

// Train runs the spec, in place of any run in flight.
func (tr *Trainer) Train(options TrainOptions) {
	if tr.draft.opening.Running() {
		tr.draft.whenOpen = func() { tr.Train(options) }
		return
	}
	if tr.draft.deferred(func() { tr.Train(options) }) {
		return
	}
	tr.training.Cancel()
	spec, runner, monitor := tr.draft.Spec.Clone(), tr.work.Runner, experiments.NewMonitor()
	if options.Paused {
		monitor.Pause()
	}
	job := &Job{Title: outside.Short(spec.Method), Stopped: tr.stopped}
	var result *experiments.Result
	tr.monitor, tr.Progress, tr.draft.Refusal = monitor, experiments.Progress{}, ""
	tr.training = tr.work.Start(job, func(ctx context.Context, t *task.Task) (err error) {
		defer monitor.Watch(func(p experiments.Progress) { t.Latest(func() { tr.progressed(job, p) }) })()
		result, err = runner.Run(ctx, spec, experiments.RunOptions{Monitor: monitor, Fresh: options.Fresh})
		return err
	}, func(err error) {
		if tr.finished(result, err); tr.draft.Refusal == "" {
			tr.draft.usual.learn(spec, result.Spec)
		}
	})
}

// Training reports whether a run is in flight.
func (tr *Trainer) Training() bool { return tr.training.Running() }

// StopTraining stops the run in flight.
func (tr *Trainer) StopTraining() { tr.work.Stop(tr.training) }

// Paused reports whether a run is in flight and held.
func (tr *Trainer) Paused() bool { return tr.Training() && tr.monitor.Progress().Paused }

// TogglePause holds the run in flight after its current iteration, or lets it go on.
func (tr *Trainer) TogglePause() {
	if tr.Paused() {
		tr.monitor.Resume()
	} else if tr.Training() {
		tr.monitor.Pause()
	}
}

// Step trains for one iteration more and holds. It starts a run if there is none.
func (tr *Trainer) Step() {
	switch {
	case tr.Paused():
		tr.monitor.Step()
	case tr.Training():
		tr.monitor.Pause()
	default:
		tr.Train(TrainOptions{Fresh: true, Paused: true})
	}
}

func (tr *Trainer) progressed(job *Job, p experiments.Progress) {
	stage, share := Describe(p)
	job.Advance(stage, share, p.Remaining)
	if tr.Progress, job.Paused = p, p.Paused && p.Stage == "training"; p.Result != nil {
		tr.runs.advance(p.Result)
	}
}

func (tr *Trainer) stopped() {
	tr.work.StoreChanges++
	tr.runs.Current = Halted(tr.runs.Current)
}

// Halted returns a run, which may be nil, marked as stopped if it was in flight.
func Halted(run *experiments.Result) *experiments.Result {
	if run == nil || run.Status != experiments.Running {
		return run
	}
	stopped := *run
	stopped.Status = experiments.Stopped
	return &stopped
}

func (tr *Trainer) finished(result *experiments.Result, err error) {
	tr.work.StoreChanges++
	if result == nil || result.Status != experiments.Done && tr.Progress.Result == nil && !result.Reused {
		tr.stopped()
		if tr.draft.Refusal = err.Error(); tr.desk.Screen != TrainScreen {
			tr.desk.Say(look.Bad, tr.draft.Refusal)
		}
		return
	}
	tr.runs.advance(result)
	if result.Status != experiments.Done {
		return
	}
	if tr.desk.Fail("The run is finished, but not kept", err); result.Reused {
		tr.desk.Say(look.Muted, "This run was stored, so nothing was trained. F in Train runs it afresh.")
	}
	if key, setting := result.Fingerprint+result.Method, fmt.Sprint(result.Params, result.PostParams); result.Side == experiments.Test && !slices.Contains(tr.triedOnTest[key], setting) {
		tr.triedOnTest[key] = append(tr.triedOnTest[key], setting)
	}
}

// TriedOnTest counts the settings of the current run's method that have been
// scored on its test rows since the app started.
func (tr *Trainer) TriedOnTest() int {
	if tr.runs.Current == nil || tr.runs.Current.Side != experiments.Test {
		return 0
	}
	return len(tr.triedOnTest[tr.runs.Current.Fingerprint+tr.runs.Current.Method])
}

// Show makes a finished run the current one, in place of any run in flight.
func (tr *Trainer) Show(run *experiments.Result) {
	tr.training.Cancel()
	tr.draft.Refusal = ""
	tr.runs.advance(run)
}

// Edited reports whether the spec would give another run than the current one.
func (tr *Trainer) Edited() bool {
	return tr.runs.Current != nil && !Asks(tr.draft.filled(), tr.runs.Current.Spec)
}
