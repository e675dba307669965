package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ranklab/experiments"
	"ranklab/experiments/compare"
	"ranklab/internal/usage"
)

// follow shows a monitor's progress under a title until stop is called.
func follow(cmd *cobra.Command, title string) (monitor *experiments.Monitor, stop func()) {
	monitor, bar := experiments.NewMonitor(), newProgress(cmd)
	unwatch := monitor.Watch(func(p experiments.Progress) {
		if text := describeProgress(p); text != "" {
			bar.update(title+" · "+text, p.Done, p.Total)
		}
	})
	return monitor, func() { unwatch(); bar.clear() }
}

// followSteps shows the progress of the steps that a command gives no monitor, such as
// reading a large file or training a stored run's model again, until stop is called.
func followSteps(cmd *cobra.Command) (stop func()) {
	monitor, stop := follow(cmd, cmd.Name())
	cmd.SetContext(experiments.WithMonitor(cmd.Context(), monitor))
	return stop
}

func describeProgress(p experiments.Progress) string {
	text := strings.Trim(p.Stage+" · "+p.Step, " ·")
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

func addTuneFlag(cmd *cobra.Command) *int {
	return cmd.Flags().Int("tune", 0, "also give each method `N` validation trials inside each split, over the ranges that it declares")
}

// runPlan fills a table, here or on the cluster, as compare.Plan.Run does.
func runPlan(cmd *cobra.Command, runner *experiments.Runner, plan *compare.Plan, fresh bool, cluster *slurmFlags) ([]*experiments.Result, error) {
	if fresh && cluster.on {
		return nil, usage.Errorf("--fresh does not go with --slurm: delete the stored runs instead")
	}
	if cluster.on {
		return plan.Run(cmd.Context(), compare.Options{Execute: cluster.executor(cmd, runner)})
	}
	bar := newProgress(cmd)
	defer bar.clear()
	return plan.Run(cmd.Context(), compare.Options{Fresh: fresh, Update: func(s compare.State) {
		if p := s.Progress; s.Title != "" {
			p.Remaining = s.Left
			bar.update(s.Title+" · "+describeProgress(p), p.Done, p.Total)
		}
	}})
}
