// Package sweeps is the screen that searches a method's parameters, here or on a cluster.
package sweeps

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"ranklab/experiments"
	"ranklab/experiments/report"
	"ranklab/experiments/slurm"
	"ranklab/experiments/sweep"
	"ranklab/internal/outside"
	"ranklab/tui/internal/export"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/lab"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/scores"
	"ranklab/tui/internal/task"
	"ranklab/tui/internal/widget/picker"
	"ranklab/tui/internal/widget/table"
)

type screen struct {
	desk    *lab.Desk
	work    *lab.Work
	draft   *lab.Draft
	shown   *lab.Runs
	exports export.Dialogs
	kept    struct {
		Axes   map[string][]string // as sweep.ParseAxis takes them, by the method's family
		Search sweep.Search
		Trials int
		Metric string
		Sbatch string // options for the cluster
		Shown  string // the ID of the outcome
		Table  bool   // show the table in place of a plot
	}
	outcome sweep.Outcome
	job     *lab.Job
	grid    table.Table // its cursor is the selected trial in every view
	moved   bool        // the user has chosen a trial, so the cursor no longer follows the best
	cluster cluster

	baseline baseline
	pairing  scores.Pairing
}

// New returns the screen.
func New(desk *lab.Desk, work *lab.Work, draft *lab.Draft, shown *lab.Runs, memory *lab.Memory, exports export.Dialogs) lab.Screen {
	w := &screen{desk: desk, work: work, draft: draft, shown: shown, exports: exports, cluster: cluster{desk: desk, work: work, slurm: slurm.New(work.Runner), available: slurm.Available()}}
	w.grid.Open = w.use
	w.kept.Search, w.kept.Trials = sweep.Grid, 20
	if memory.Keep("sweep", &w.kept); w.kept.Axes == nil {
		w.kept.Axes = map[string][]string{}
	}
	if id := w.kept.Shown; id != "" {
		w.stored(func(all []sweep.Outcome) {
			if i := slices.IndexFunc(all, func(o sweep.Outcome) bool { return o.ID == id }); i >= 0 && w.job == nil {
				w.show(all[i])
			}
		})
	}
	return w
}

func (w *screen) Shown() { w.cluster.poll(0) }

func (w *screen) Keys() keys.Table {
	if w.draft.Dataset == nil {
		return nil
	}
	running, empty := w.job.Running(), len(w.outcome.Trials) == 0
	return slices.Concat(keys.Table{
		{Keys: "enter", Short: "run", Help: "run the sweep, or resume it", Off: running, Do: func() { w.run(nil) }},
		{Keys: "esc", Short: "stop", Off: !running, Do: func() { w.work.Stop(w.job) }},
		{Keys: "u", Short: "use in Train", Help: "take the chosen setting to Train", Off: empty, Do: w.use},
		{Keys: "e", Short: "parameters", Help: "choose parameters and values", Do: w.pickAxes},
		{Keys: "x", Short: "export", Help: "export a table or figure", Off: w.outcome.Tuned == nil, Do: w.export},
		{Keys: "g", Short: "table", Help: "table or plot", Off: empty || w.plotKind() == noPlot, Do: func() { w.kept.Table = !w.kept.Table }},
		{Keys: "h", Help: "grid, random or TPE search", Do: w.pickSearch},
		{Keys: "M", Help: "choose the metric to maximise", Do: w.pickMetric},
		{Keys: "b", Short: "earlier", Help: "open an earlier sweep", Off: running, Do: w.pickStored},
	}, w.movingKeys(), keys.Table{
		{Keys: "C", Short: "cluster", Help: "run it on a Slurm cluster", Off: running || !w.cluster.available, Do: func() { lab.AskCluster(w.desk, &w.kept.Sbatch, w.run) }},
		{Keys: "J", Short: "jobs", Help: "follow, cancel or resubmit jobs", Off: len(w.cluster.batches) == 0, Do: w.cluster.open},
	})
}

// selected returns the trial under the cursor.
func (w *screen) selected() int {
	trial, _ := strconv.Atoi(w.grid.Selected()) // without rows there is none to select
	return trial
}

func (w *screen) choose(trial int) {
	w.moved = true
	w.grid.Select(strconv.Itoa(trial))
}

func (w *screen) use() {
	spec := w.outcome.Spec(w.selected())
	spec.Side = w.draft.Spec.Side
	w.draft.UseSpec(spec, func() {
		w.desk.Screen = lab.TrainScreen
		w.desk.Say(look.Warning, "Exploratory setting, picked over all splits: report the sweep's tuned score.")
	})
}

// run carries out the sweep on this machine, or with options on the cluster.
func (w *screen) run(options *slurm.Options) {
	request, err := w.request()
	if w.desk.Fail("This sweep cannot run", err) {
		return
	}
	var outcome sweep.Outcome
	pinned, scored := w.shown.Pinned, w.baseline
	runner, queue, job := w.work.Runner, w.cluster.slurm, &lab.Job{Title: "sweeping " + outside.Short(request.Base.Method)}
	if options != nil {
		job.Stopped = func() {
			w.desk.Say(look.Muted, "No longer waiting. The jobs go on: J cancels them, and C collects them.")
		}
	}
	w.moved = false
	w.job = w.work.Start(job, func(ctx context.Context, t *task.Task) (err error) {
		o := sweep.Options{Execute: runner.Parallel(0), Update: func(o sweep.Outcome) { t.Latest(func() { w.progressed(job, o) }) }}
		if options != nil {
			o.Execute = queue.Executor("sweep of "+outside.Short(request.Base.Method), *options, func(b slurm.Batch) { t.Post(func() { w.cluster.update(b) }) })
		}
		if outcome, err = sweep.Run(ctx, runner, request, o); err == nil {
			scored = scoreBaseline(ctx, o.Execute, pinned, outcome)
		}
		return err
	}, func(err error) {
		if w.desk.Fail("The sweep could not be completed", err); len(outcome.Trials) > 0 {
			w.baseline = scored
			w.show(outcome)
		}
	})
	job.Stage = "preparing the data"
}

func (w *screen) progressed(job *lab.Job, o sweep.Outcome) {
	stage := fmt.Sprintf("%d of %s done", o.Finished(), look.Count(o.Request.Trials, "trial"))
	if len(o.Winners) > 0 {
		stage = "scoring each split's winner on its test side"
	}
	job.Advance(stage, float64(o.Finished())/float64(o.Request.Trials+1), o.Left)
	w.work.StoreChanges++
	w.show(o)
}

func (w *screen) show(o sweep.Outcome) {
	w.outcome, w.kept.Shown = o, o.ID
	if w.fill(); !w.moved {
		w.grid.Select(strconv.Itoa(max(o.Best(), 0)))
	}
}

func (w *screen) stored(then func([]sweep.Outcome)) {
	store := w.work.Runner.Store()
	task.Fetch(w.work.Tasks, func(context.Context) ([]sweep.Outcome, error) { return sweep.List(store) }, func(all []sweep.Outcome, err error) {
		if err != nil {
			w.desk.Say(look.Warning, err.Error())
		}
		then(all)
	})
}

func (w *screen) pickStored() {
	w.stored(func(all []sweep.Outcome) {
		if len(all) == 0 {
			w.desk.Say(look.Muted, "No sweep is stored yet.")
			return
		}
		var items []picker.Item
		for _, o := range all {
			state := "unfinished"
			if o.Tuned != nil {
				state = "finished"
			}
			items = append(items, picker.Item{Name: o.ID[:min(len(o.ID), 8)], Detail: lab.Protocol(o.Request.Base) + "\n" + axesText(o.Request),
				Summary: look.Dotted(o.Started.Local().Format("2 Jan 15:04"), outside.Short(o.Request.Base.Method), state, axesText(o.Request),
					lab.DataName(o.Request.Base), report.NewEntry(experiments.Summary{Spec: o.Request.Base}).Descriptors)})
		}
		w.desk.Open(picker.One("Earlier sweeps", items, "", func(name string) {
			w.reopen(all[slices.IndexFunc(items, func(item picker.Item) bool { return item.Name == name })])
		}))
	})
}

// reopen shows a stored sweep and takes its request, so that enter resumes it.
func (w *screen) reopen(o sweep.Outcome) {
	w.job.Cancel()
	w.moved = false
	w.show(o)
	w.work.Load([]string{o.ID}, func(tuned []*experiments.Result) { // with its queries' scores
		if len(tuned) > 0 && w.outcome.ID == o.ID {
			w.outcome.Tuned = tuned[0]
		}
	})
	r := o.Request
	var axes []string
	for _, axis := range r.Axes {
		axes = append(axes, axis.String())
	}
	w.kept.Axes[lab.Family(r.Base.Method)], w.kept.Search, w.kept.Metric = axes, r.Search, r.Metric
	if r.Search != sweep.Grid {
		w.kept.Trials = r.Trials
	}
	if r.Base.Side == experiments.Validation {
		r.Base.Side = experiments.Test // a sweep validates whatever Train does
	}
	w.draft.UseSpec(r.Base, nil)
}
