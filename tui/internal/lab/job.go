package lab

import (
	"fmt"
	"time"

	"ranklab/experiments"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/task"
)

// Job is a task that the user waits for: it shows on the status line, and esc stops it.
type Job struct {
	Title, Stage string
	Paused       bool
	// Stopped, if set, is called when the user stops the job.
	Stopped func()

	screen string
	task   *task.Task
	share  float64   // negative if unknown
	end    time.Time // zero if unknown
}

// Running reports whether the job, which may be nil, is under way.
func (j *Job) Running() bool { return j != nil && j.task.Running() }

// Cancel ends the job, which may be nil, at once and without a word.
func (j *Job) Cancel() {
	if j.Running() {
		j.task.Cancel()
		if j.Stopped != nil {
			j.Stopped()
		}
	}
}

// Advance notes how far the job is, from 0 to 1 or negative if unknown, and the
// time it still needs, or 0 if unknown.
func (j *Job) Advance(stage string, share float64, remaining time.Duration) {
	j.Stage, j.share, j.end = stage, share, time.Time{}
	if remaining > 0 {
		j.end = time.Now().Add(remaining)
	}
}

// follow advances the job as a monitor does, until stop is called.
func (j *Job) follow(monitor *experiments.Monitor, t *task.Task) (stop func()) {
	return monitor.Watch(func(p experiments.Progress) {
		if stage, share := Describe(p); stage != "" {
			t.Latest(func() { j.Advance(stage, share, p.Remaining) })
		}
	})
}

// Share returns how far the job is, and whether that is known.
func (j *Job) Share() (float64, bool) { return j.share, j.share >= 0 }

// TimeLeft words the estimate, if there is one.
func (j *Job) TimeLeft() string {
	switch left := time.Until(j.end); {
	case j.Paused:
		return "paused"
	case left <= 0:
		return ""
	case left < 10*time.Second:
		return fmt.Sprintf("about %d s left", left/time.Second+1)
	default:
		return "about " + look.Duration(left) + " left"
	}
}

// Describe words a run's progress, and says how far it is, or −1 if that is unknown.
func Describe(p experiments.Progress) (stage string, share float64) {
	stage, share = p.Stage, -1
	if p.Total > 0 {
		stage, share = fmt.Sprintf("%s %s/%s", p.Stage, look.Thousands(p.Done), look.Thousands(p.Total)), float64(p.Done)/float64(p.Total)
	}
	if p.Splits == 0 { // the data is still being prepared
		return look.Dotted(stage, p.Step), share
	}
	if p.Stage == "training" {
		stage = fmt.Sprintf("iteration %d/%d", p.Iteration, p.Iterations)
	}
	if p.Splits > 1 {
		stage = look.Dotted(fmt.Sprintf("split %d/%d", p.Split+1, p.Splits), stage)
	}
	return look.Dotted(stage, p.Step), (float64(p.Split) + float64(p.Iteration)/float64(p.Iterations+1)) / float64(p.Splits)
}
