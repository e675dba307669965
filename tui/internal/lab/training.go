package lab

import (
	"context"
	"slices"

	"ranklab/experiments"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/task"
)

// keptRuns bounds Earlier.
const keptRuns = 12

// TrainOptions holds the ways to start a run.
type TrainOptions struct {
	Fresh  bool // train even if the store has the run
	Paused bool // hold after the first iteration
}

// Train runs the spec, in place of any run in flight.
func (l *Lab) Train(options TrainOptions) {
	if l.opening.Running() {
		l.whenOpen = func() { l.Train(options) }
		return
	}
	l.training.Cancel()
	spec, runner, monitor := l.Spec.Clone(), l.Runner, experiments.NewMonitor()
	if options.Paused {
		monitor.Pause()
	}
	job := &Job{Title: spec.Method, Stopped: l.stopped}
	var result *experiments.Result
	l.monitor, l.Progress, l.Refusal = monitor, experiments.Progress{}, ""
	l.training = l.Start(job, func(ctx context.Context, t *task.Task) (err error) {
		result, err = Run(ctx, t, runner, spec, experiments.RunOptions{Monitor: monitor, Fresh: options.Fresh},
			func(p experiments.Progress) { l.progressed(job, p) })
		return err
	}, func(err error) {
		if l.finished(result, err); l.Refusal == "" {
			l.usual.learn(spec, result.Spec)
		}
	})
}

// Training reports whether a run is in flight.
func (l *Lab) Training() bool { return l.training.Running() }

// StopTraining stops the run in flight.
func (l *Lab) StopTraining() { l.Stop(l.training) }

// Paused reports whether a run is in flight and held.
func (l *Lab) Paused() bool { return l.Training() && l.monitor.Progress().Paused }

// TogglePause holds the run in flight after its current iteration, or lets it go on.
func (l *Lab) TogglePause() {
	if l.Paused() {
		l.monitor.Resume()
	} else if l.Training() {
		l.monitor.Pause()
	}
}

// Step trains for one iteration more and holds. It starts a run if there is none.
func (l *Lab) Step() {
	switch {
	case l.Paused():
		l.monitor.Step()
	case l.Training():
		l.monitor.Pause()
	default:
		l.Train(TrainOptions{Fresh: true, Paused: true})
	}
}

func (l *Lab) progressed(job *Job, p experiments.Progress) {
	stage, share := Describe(p)
	job.Advance(stage, share, p.Remaining)
	if l.Progress, job.Paused = p, p.Paused && p.Stage == "training"; p.Result != nil {
		l.advance(p.Result)
	}
}

func (l *Lab) stopped() {
	l.StoreChanges++
	l.Current = Halted(l.Current)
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

func (l *Lab) finished(result *experiments.Result, err error) {
	l.StoreChanges++
	if result == nil || result.Status != experiments.Done && l.Progress.Result == nil && !result.Reused {
		l.stopped()
		if l.Refusal = err.Error(); l.Screen != TrainScreen {
			l.Say(look.Bad, l.Refusal)
		}
		return
	}
	l.advance(result)
	if result.Status != experiments.Done {
		return
	}
	if l.Fail("The run is finished, but not kept", err); result.Reused {
		l.Say(look.Muted, "This run was stored, so nothing was trained. F in Train runs it afresh.")
	}
	if key := result.Fingerprint + result.Method; result.Side == experiments.Test && !slices.Contains(l.triedOnTest[key], tuning(result)) {
		l.triedOnTest[key] = append(l.triedOnTest[key], tuning(result))
	}
}

// TriedOnTest counts the settings of the current run's method that have been
// scored on its test rows since the app started.
func (l *Lab) TriedOnTest() int {
	if l.Current == nil || l.Current.Side != experiments.Test {
		return 0
	}
	return len(l.triedOnTest[l.Current.Fingerprint+l.Current.Method])
}

// Show makes a finished run the current one, in place of any run in flight.
func (l *Lab) Show(run *experiments.Result) {
	l.training.Cancel()
	l.Refusal = ""
	l.advance(run)
}

func (l *Lab) advance(run *experiments.Result) {
	if old := l.Current; old != nil && old.ID != run.ID && old.Status == experiments.Done {
		l.Earlier = slices.Insert(l.Earlier, 0, old)
	}
	l.Earlier = slices.DeleteFunc(l.Earlier, func(r *experiments.Result) bool { return r.ID == run.ID })
	l.Current, l.Earlier = run, l.Earlier[:min(len(l.Earlier), keptRuns)]
}

// IsPinned reports whether the run of that ID is the pinned one.
func (l *Lab) IsPinned(id string) bool { return l.Pinned != nil && l.Pinned.ID == id }

// TogglePin pins a finished run in place of the pinned one, or unpins it.
func (l *Lab) TogglePin(run *experiments.Result) {
	if run == nil || run.Status != experiments.Done {
		l.Say(look.Warning, "Only a finished run can be pinned.")
		return
	}
	old := l.Pinned
	if old != nil {
		l.Relabel(old.ID, func(label *experiments.Label) { label.Pinned = false })
	}
	if l.IsPinned(run.ID) {
		l.Pinned = nil
		l.Say(look.Muted, "Unpinned.")
		return
	}
	l.Pinned = run
	l.Relabel(run.ID, func(label *experiments.Label) { label.Pinned = true })
	l.Say(look.Good, "Pinned. Other runs are now measured against this one.")
}

// Relabel changes a stored run's label. A run that is gone is left at that.
func (l *Lab) Relabel(id string, change func(*experiments.Label)) {
	store := l.Runner.Store()
	var label experiments.Label
	l.Queue(func() error {
		if !store.Has(id) {
			return nil
		}
		run, err := store.Load(id)
		if err != nil {
			return err
		}
		label = run.Label
		change(&label)
		return store.SetLabel(id, label)
	}, func(err error) {
		if l.StoreChanges++; !l.Fail("The label was not kept", err) {
			l.replace(id, func(run experiments.Result) *experiments.Result { run.Label = label; return &run })
		}
	})
}

// Forget drops a run that has been deleted from the store.
func (l *Lab) Forget(id string) {
	l.StoreChanges++
	l.replace(id, func(experiments.Result) *experiments.Result { return nil })
	l.Earlier = slices.DeleteFunc(l.Earlier, func(r *experiments.Result) bool { return r == nil })
}

func (l *Lab) replace(id string, with func(experiments.Result) *experiments.Result) {
	places := []**experiments.Result{&l.Current, &l.Pinned}
	for i := range l.Earlier {
		places = append(places, &l.Earlier[i])
	}
	for _, place := range places {
		if *place != nil && (*place).ID == id {
			*place = with(**place)
		}
	}
}
