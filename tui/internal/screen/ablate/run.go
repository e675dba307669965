package ablate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ranklab/experiments"
	"ranklab/experiments/compare"
	"ranklab/experiments/report"
	"ranklab/experiments/slurm"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/lab"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/task"
	"ranklab/tui/internal/widget/dialog"
)

// request returns what enter would run.
func (a *screen) request() compare.Request {
	return compare.Request{Comparison: a.comparison(), Tune: a.kept.Tune}
}

// effortKeys returns the bindings that say how much is run, and where.
func (a *screen) effortKeys() keys.Table {
	running := a.job.Running()
	more := keys.Binding{Keys: "E", Help: "take enough splits for verdicts", Off: running, Do: a.switchSplits}
	switch {
	case a.autoSplits():
		more.Help = "take the splits set in Train"
	case a.lacksSplits():
		more.Short = "add splits"
	case len(a.sheets) > 0:
		more.Off = true
	}
	return keys.Table{
		more,
		{Keys: "u", Short: "tune", Help: "tune every method equally", Do: a.askTrials},
		{Keys: "C", Help: "run on a Slurm cluster", Off: running || !a.hasCluster, Do: func() { lab.AskCluster(a.desk, &a.kept.Sbatch, a.run) }},
	}
}

// splitsSetting identifies what the choice of automatic splits was made for. Other
// data, or another number in the protocol's editor, ends that choice.
func (a *screen) splitsSetting() string {
	return fmt.Sprint(a.draft.Spec.Data, " ", a.draft.Spec.Splits)
}

// autoSplits reports whether the table takes the splits that its tests need.
func (a *screen) autoSplits() bool {
	return a.draft.HasDemoSplits() != (a.kept.Switched == a.splitsSetting())
}

// switchSplits turns to automatic splits and runs those that are missing, or turns back.
func (a *screen) switchSplits() {
	if setting := a.splitsSetting(); a.kept.Switched == setting {
		a.kept.Switched = ""
	} else {
		a.kept.Switched = setting
	}
	if len(a.sheets) > 0 {
		a.run(nil)
	}
}

// lacksSplits reports whether the table on show has too few splits for a verdict.
func (a *screen) lacksSplits() bool {
	return len(a.sheets) > 0 && slices.ContainsFunc(slices.Concat(a.sheets[a.sheet].differences...), func(d *report.Difference) bool {
		return d != nil && d.LacksSplits()
	})
}

// splitsText words the number of splits that enter would run.
func (a *screen) splitsText() string {
	switch shown := len(a.results) > 0 && !a.changed(); {
	case shown && a.autoSplits():
		return look.Count(a.results[0].Splits, "split") + " (auto)"
	case shown:
		return look.Count(a.results[0].Splits, "split")
	case a.autoSplits():
		return "auto splits"
	}
	return a.draft.SplitsText()
}

// changed reports whether enter would run another table than the one on show.
func (a *screen) changed() bool { return a.kept.Asked != fmt.Sprint(a.request()) }

func (a *screen) askTrials() {
	const help = "Validation trials for each method, inside each split, over the ranges that it declares. " +
		"A parameter that is changed in Train is held there. 0 turns tuning off."
	offer := "10"
	if a.kept.Tune > 0 {
		offer = strconv.Itoa(a.kept.Tune)
	}
	a.desk.Open(dialog.Ask("Tune every method", help, offer, func(text string) error {
		trials, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil || trials < 0 {
			return errors.New("give a whole number of trials, or 0")
		}
		a.job.Cancel()
		a.kept.Tune = trials
		a.run(nil)
		return nil
	}))
}

// run fills the table on this machine, or with options on the cluster.
func (a *screen) run(cluster *slurm.Options) {
	request, runner, title := a.request(), a.work.Runner, "comparison on "+a.draft.Dataset.Name
	job := &lab.Job{Title: "comparing", Stopped: a.stopped}
	if cluster != nil {
		job.Stopped = func() {
			a.stopped()
			a.desk.Say(look.Muted, "No longer waiting. The jobs go on: C collects them, and J in Sweep cancels them.")
		}
	}
	a.job = a.work.Start(job, func(ctx context.Context, t *task.Task) error {
		monitor := experiments.NewMonitor()
		stop := monitor.Watch(func(p experiments.Progress) {
			t.Latest(func() { stage, share := lab.Describe(p); job.Advance(stage, share, 0) })
		})
		plan, err := compare.New(ctx, runner, request, monitor)
		if stop(); err != nil {
			return err
		}
		options := compare.Options{Update: func(s compare.State) { t.Latest(func() { a.progressed(job, request, s) }) }}
		if cluster != nil {
			options.Execute = slurm.New(runner).Executor(title, *cluster, func(b slurm.Batch) { t.Post(func() { job.Title = "cluster: " + b.Summary() }) })
		}
		results, err := plan.Run(ctx, options)
		if len(results) == plan.Len() && !errors.Is(err, experiments.ErrNotStored) {
			return nil // a cell that failed says why
		}
		return err
	}, func(err error) {
		a.stopped()
		a.desk.Fail("The comparison could not be completed", err)
	})
}

func (a *screen) progressed(job *lab.Job, request compare.Request, s compare.State) {
	stage, _ := lab.Describe(s.Progress)
	if job.Advance(stage, s.Share, s.Left); s.Title != "" {
		job.Title = s.Title
	}
	if a.kept.Asked = fmt.Sprint(request); !slices.Equal(s.Results, a.results) {
		a.work.StoreChanges++
		a.setResults(s.Results)
	}
}

// stopped marks the runs that will not now end.
func (a *screen) stopped() {
	results := slices.Clone(a.results)
	for i, run := range results {
		results[i] = lab.Halted(run)
	}
	a.setResults(results)
}
