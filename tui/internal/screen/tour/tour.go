// Package tour is the guided lesson on the two papers. Each step explains an
// idea, runs one change for real, and words the outcome from what was measured.
package tour

import (
	"context"
	"os"
	"slices"

	"ranklab/experiments"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/lab"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/screen/inspect"
	"ranklab/tui/internal/task"
	"ranklab/tui/internal/widget/picture"
)

const (
	// Name is the screen's name.
	Name = "Tour"
	// Key opens the tour from any screen.
	Key = "L"
)

// splits is the fewest on which a paired test can pass.
const splits = 6

// trial is one change of one step.
type trial struct{ step, change int }

type screen struct {
	desk    *lab.Desk
	work    *lab.Work
	trainer *lab.Trainer
	splits  int
	at      int   // the step on show; len(steps) is the recap
	chosen  []int // per step, its change
	// runs holds each trial's latest run, which may be in flight or have failed.
	runs map[trial]*experiments.Result

	job     *lab.Job
	monitor *experiments.Monitor
	running trial

	shelf   *picture.Shelf
	set     sampleSet
	reading *task.Task
}

// New returns the screen.
func New(desk *lab.Desk, work *lab.Work, trainer *lab.Trainer) lab.Screen {
	return &screen{desk: desk, work: work, trainer: trainer, splits: splits, chosen: make([]int, len(steps)), runs: map[trial]*experiments.Result{},
		shelf: picture.NewShelf(work.Tasks, picture.Sharp(desk.Terminal, os.Getenv))}
}

// Left implements lab.Leaver.
func (t *screen) Left() {
	t.job.Cancel()
	t.shelf.Hide()
}

// Shown implements lab.Shower.
func (t *screen) Shown() { t.shelf.Show() }

func (t *screen) trial(step int) trial { return trial{step, t.chosen[step]} }

// baseOf returns the first trial of a step's paper.
func baseOf(at int) trial {
	return trial{step: slices.IndexFunc(steps, func(st step) bool { return st.paper == steps[at].paper })}
}

// finished returns a trial's run, or nil if it has no final scores.
func (t *screen) finished(tr trial) *experiments.Result {
	if run := t.runs[tr]; run != nil && run.Status == experiments.Done {
		return run
	}
	return nil
}

// run trains a trial, after its paper's first if that was skipped. The tour's
// runs are always trained, and leave the store alone.
func (t *screen) run(wanted trial, paused bool) {
	t.job.Cancel()
	now := wanted
	if base := baseOf(wanted.step); t.finished(base) == nil {
		now = base
	}
	st, monitor, runner := steps[now.step], experiments.NewMonitor(), t.work.Runner
	if paused && now == wanted {
		monitor.Pause()
	}
	spec := st.spec(st.changes[now.change], t.splits)
	job := &lab.Job{Title: spec.Method, Stopped: func() { delete(t.runs, now) }}
	var result *experiments.Result
	delete(t.runs, now)
	t.monitor, t.running = monitor, now
	progressed := func(p experiments.Progress) {
		stage, share := lab.Describe(p)
		job.Advance(stage, share, p.Remaining)
		t.runs[now], job.Paused = p.Result, p.Paused && p.Stage == "training"
	}
	t.job = t.work.Start(job, func(ctx context.Context, work *task.Task) (err error) {
		defer monitor.Watch(func(p experiments.Progress) { work.Latest(func() { progressed(p) }) })()
		result, err = runner.Run(ctx, spec, experiments.RunOptions{Monitor: monitor, Fresh: true, Unsaved: true})
		return err
	}, func(err error) {
		if t.runs[now] = result; !t.desk.Fail("This step's run did not finish", err) && now != wanted {
			t.run(wanted, paused)
		}
	})
}

func (t *screen) paused() bool { return t.job.Running() && t.monitor.Progress().Paused }

// iterate trains for one iteration more and holds. It starts a run if there is none.
func (t *screen) iterate() {
	switch {
	case t.paused():
		t.monitor.Step()
	case t.job.Running():
		t.monitor.Pause()
	default:
		t.run(t.trial(t.at), true)
	}
}

func (t *screen) turn(by int) {
	if to := max(min(t.at+by, len(steps)), 0); to != t.at {
		t.job.Cancel()
		t.at = to
	}
}

func (t *screen) choose(by int) {
	count := len(steps[t.at].changes)
	t.job.Cancel()
	t.chosen[t.at] = (t.chosen[t.at] + by + count) % count
}

func (t *screen) Keys() keys.Table {
	turning := keys.Sideways("step", "next or previous step", t.turn)
	leave := func() { t.desk.Screen = lab.TrainScreen }
	if t.at == len(steps) {
		return append(keys.Table{{Keys: "enter", Short: "open the lab", Help: "leave the tour", Do: leave}}, turning...)
	}
	now, running := t.trial(t.at), t.job.Running()
	done, several := t.finished(now), len(steps[t.at].changes) > 1
	if t.finished(baseOf(t.at)) == nil { // it was started again and stopped
		done = nil
	}
	return slices.Concat(keys.Table{
		{Keys: "enter", Short: "run", Help: "run the change; then go on", Off: running || done != nil, Do: func() { t.run(now, false) }},
		{Keys: "enter", Short: "next", Off: done == nil, Do: func() { t.turn(1) }},
		{Keys: "space", Short: "pause", Help: "pause or resume training", Off: !running || t.paused(), Do: func() { t.monitor.Pause() }},
		{Keys: "space enter", Short: "resume", Off: !t.paused(), Do: func() { t.monitor.Resume() }},
		{Keys: "n", Short: "iterate", Help: "train one iteration, and hold", Do: t.iterate},
		{Keys: "down", Label: "↑↓", Short: "value", Help: "try another value", Off: !several || running, Do: func() { t.choose(1) }},
		{Keys: "up", Off: !several || running, Do: func() { t.choose(-1) }},
	}, turning, keys.Table{
		{Keys: "i", Short: "inspect", Help: "look at this run's pictures", Off: done == nil, Do: func() {
			t.trainer.Show(done)
			t.desk.Screen = inspect.Name
			t.desk.Say(look.Muted, Key+" goes back to the tour.")
		}},
		{Keys: "esc", Help: "stop the run, or leave the tour", Off: running, Do: leave},
	})
}
