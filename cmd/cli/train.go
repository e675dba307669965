package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"ranklab/experiments"
)

// follow shows a monitor's progress under a title until stop is called.
func follow(cmd *cobra.Command, title string) (monitor *experiments.Monitor, stop func()) {
	monitor = experiments.NewMonitor()
	bar, quit, done := newProgress(cmd), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for {
			select {
			case <-quit:
				return
			case <-monitor.Changed():
				p := monitor.Progress()
				bar.update(title+" · "+describeProgress(p), p.Done, p.Total)
			}
		}
	}()
	return monitor, func() {
		close(quit)
		<-done
		bar.clear()
	}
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

// runOne runs a spec with its progress on standard error.
func runOne(cmd *cobra.Command, runner *experiments.Runner, spec experiments.Spec, title string, fresh bool) (*experiments.Result, error) {
	monitor, stop := follow(cmd, title)
	defer stop()
	return runner.Run(cmd.Context(), spec, experiments.RunOptions{Monitor: monitor, Fresh: fresh})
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

// runAll runs the cells of a table in turn. A cell that fails does not stop the
// others. It returns the results so far even with an error, which is nil if
// every cell either finished or is merely past a limit or diverged.
func runAll(cmd *cobra.Command, runner *experiments.Runner, specs []experiments.Spec, fresh bool) ([]*experiments.Result, error) {
	var results []*experiments.Result
	var failures []error
	for i, spec := range specs {
		result, err := runOne(cmd, runner, spec, fmt.Sprintf("%s (%d/%d)", spec.Method, i+1, len(specs)), fresh)
		if errors.Is(err, context.Canceled) {
			return results, err
		}
		if err != nil && (result.Status == experiments.Failed || result.Status == experiments.Done) {
			failures = append(failures, fmt.Errorf("%s: %w", spec.Method, err))
		}
		results = append(results, result)
	}
	return results, errors.Join(failures...)
}
