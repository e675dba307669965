package lab

import (
	"context"
	"reflect"

	"ranklab/experiments"
	"ranklab/tui/internal/task"
)

// InEffect holds the numbers behind the draft's auto or capped parameters.
type InEffect struct {
	Values map[string]float64
	// Stale says that they were found for other settings, and Pending that the
	// present ones are being worked out.
	Stale, Pending bool
}

// lookAhead is the last search for the values in effect.
type lookAhead struct {
	job    *Job
	asked  experiments.Spec // what it was last started for, and need not be again
	found  experiments.Spec // what values are for
	values map[string]float64
}

// InEffect returns what is known of the values in effect. If the run on show does
// not tell, it has them worked out, whenever there is no other work to do.
func (tr *Trainer) InEffect() InEffect {
	ahead, spec, run := &tr.ahead, tr.draft.Spec, tr.runs.Current
	if run != nil && run.Status == experiments.Done && !tr.Edited() {
		ahead.job.Cancel()
		ahead.asked, ahead.found, ahead.values = spec, spec, run.Resolved
	}
	if tr.draft.Dataset != nil && !reflect.DeepEqual(ahead.asked, spec) {
		if ahead.job.Cancel(); tr.work.Job() == nil {
			tr.workOut(spec)
		}
	}
	known := InEffect{Values: map[string]float64{}, Stale: !reflect.DeepEqual(ahead.found, spec), Pending: ahead.job.Running()}
	take := func(from experiments.Spec, values map[string]float64) {
		for name, value := range values {
			if from.Method == spec.Method && from.Data == spec.Data && from.Params[name] == spec.Params[name] {
				known.Values[name] = value
			}
		}
	}
	if take(ahead.found, ahead.values); run != nil && !tr.Edited() && len(run.Resolved) > 0 {
		take(run.Spec, run.Resolved)
		known.Stale = false
	}
	return known
}

// rest starts no work for the present draft. A user who stops a job wants the machine back.
func (tr *Trainer) rest() { tr.ahead.asked = tr.draft.Spec }

func (tr *Trainer) workOut(spec experiments.Spec) {
	ahead, runner, monitor := &tr.ahead, tr.work.Runner, experiments.NewMonitor()
	job := &Job{Title: "working out the values in effect"}
	job.Stopped = func() { ahead.asked = experiments.Spec{} } // it gave way, and is taken up again
	var values map[string]float64
	own := spec.Clone()
	ahead.asked, ahead.job = spec, job
	tr.work.startAside(job, func(ctx context.Context, t *task.Task) (err error) {
		defer job.follow(monitor, t)()
		values, err = runner.InEffect(ctx, own, monitor)
		return err
	}, func(error) { ahead.found, ahead.values = spec, values }) // a run will tell of any fault
}
