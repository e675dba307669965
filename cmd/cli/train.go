package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ranklab/experiments"
	"ranklab/internal/outside"
	"ranklab/internal/usage"
)

// follow shows a monitor's progress under a title until stop is called.
func follow(cmd *cobra.Command, title string) (monitor *experiments.Monitor, stop func()) {
	monitor, bar := experiments.NewMonitor(), newProgress(cmd)
	unwatch := monitor.Watch(func(p experiments.Progress) { bar.update(title+" · "+describeProgress(p), p.Done, p.Total) })
	return monitor, func() { unwatch(); bar.clear() }
}

func describeProgress(p experiments.Progress) string {
	text := p.Stage
	if p.Splits > 1 {
		text = fmt.Sprintf("split %d/%d · %s", p.Split+1, p.Splits, text)
	}
	if p.Iterations > 0 && len(p.Result.Trace) > 0 {
		text += fmt.Sprintf(" · objective %.5g", p.Result.Trace[len(p.Result.Trace)-1].Objective)
	}
	if p.Remaining >= time.Second {
		text += fmt.Sprintf(" · about %s left", p.Remaining.Round(time.Second))
	}
	return text
}

// planAll checks every run of a table before the first one trains. A setting
// that is past a limit is no error here: it will mark its own cell.
func planAll(cmd *cobra.Command, runner *experiments.Runner, specs []experiments.Spec) error {
	monitor, stop := follow(cmd, "checking")
	defer stop()
	for _, spec := range specs {
		if _, err := runner.Plan(cmd.Context(), spec, monitor); err != nil && experiments.StatusOf(err) != experiments.Limit {
			return err
		}
	}
	return nil
}

// runAll runs the cells of a table, here or on the cluster. A cell that fails does
// not stop the others. It returns the results so far even with an error, which is
// nil if every cell either finished or is merely past a limit or diverged.
func runAll(cmd *cobra.Command, runner *experiments.Runner, specs []experiments.Spec, fresh bool, cluster *slurmFlags) ([]*experiments.Result, error) {
	if fresh && cluster.on {
		return nil, usage.Errorf("--fresh does not go with --slurm: delete the stored runs instead")
	}
	bar := newProgress(cmd)
	defer bar.clear()
	execute := runner.InTurn(fresh, func(i int, p experiments.Progress) {
		bar.update(fmt.Sprintf("%s (%d/%d) · %s", outside.Short(specs[i].Method), i+1, len(specs), describeProgress(p)), p.Done, p.Total)
	})
	if cluster.on {
		execute = cluster.executor(cmd, runner)
	}
	results := make([]*experiments.Result, len(specs))
	var failures error
	err := execute(cmd.Context(), specs, func(i int, result *experiments.Result) {
		if results[i] = result; result.Status == experiments.Failed {
			prefix := outside.Short(result.Method) + ": "
			failures = errors.Join(failures, errors.New(prefix+strings.TrimPrefix(result.Error, prefix)))
		}
	})
	return slices.DeleteFunc(results, func(r *experiments.Result) bool { return r == nil }), cmp.Or(err, failures)
}
