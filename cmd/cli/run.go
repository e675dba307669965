package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"ranklab/experiments"
	"ranklab/experiments/report"
	"ranklab/internal/outside"
	"ranklab/internal/usage"
)

func newRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run --data D --method M",
		Short: "Run one experiment",
		Example: `  ranklab run --data demo-landmarks --method dhpe --set bits=32
  ranklab run --data VIPeR --method tprl --set β=0.3 --set K=150 --splits 5 --json
  ranklab run --spec tuned.toml --seed 1`,
		Args: cobra.NoArgs,
	}
	flags := addSpecFlags(cmd)
	flags.addMethod("the method to train (see ranklab methods), or FILE.py, py:package.Class or exec:PROGRAM")
	fresh := addFreshFlag(cmd)
	cmd.RunE = withRunner(func(cmd *cobra.Command, runner *experiments.Runner, _ []string) error {
		spec, err := flags.single(runner)
		if err != nil {
			return err
		}
		monitor, stop := follow(cmd, outside.Short(spec.Method))
		result, err := runner.Run(cmd.Context(), spec, experiments.RunOptions{Monitor: monitor, Fresh: *fresh})
		if stop(); len(result.PerSplit) == 0 && result.Status != experiments.Diverged {
			return err
		}
		if err = errors.Join(err, printRun(cmd, result, flags.json)); err == nil && !flags.json && result.TrainData != "" {
			printYardstick(cmd, runner, result)
		}
		return err
	})
	return cmd
}

// printYardstick gives the scores of plain cosine beside those of a run that was
// trained on another set, since what is learned there often does worse than nothing.
func printYardstick(cmd *cobra.Command, runner *experiments.Runner, result *experiments.Result) {
	spec, _ := result.WithMethod("cosine").WithPost("")
	monitor, stop := follow(cmd, spec.Method)
	plain, err := runner.Run(cmd.Context(), spec, experiments.RunOptions{Monitor: monitor})
	if stop(); err != nil || plain.ID == result.ID { // cosine cannot search by text, for one
		return
	}
	var scores []string
	for _, name := range plain.KeyMetrics() {
		if score, scored := plain.Metrics[name]; scored {
			scores = append(scores, report.MetricTitle(name)+" "+report.ScaleOf(plain.Protocol).Score(score.Mean))
		}
	}
	fmt.Fprintln(cmd.OutOrStdout(), "plain cosine on the same splits:", strings.Join(scores, ", "))
}

func addFreshFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("fresh", false, "train again even if the store has the run")
}

// single returns the one run that the flags describe.
func (f *specFlags) single(runner *experiments.Runner) (experiments.Spec, error) {
	base, err := f.spec()
	if err != nil {
		return base, err
	}
	if base.Method == experiments.AllMethods {
		return base, usage.Errorf("this command takes one method: use `ranklab compare --methods all`")
	}
	if len(f.post) > 1 {
		return base, usage.Errorf("this command takes one --post: join steps with +, or use `ranklab compare`")
	}
	specs, err := runner.Expand(f.cmd.Context(), experiments.Comparison{Base: base, Methods: []string{base.Method}, Set: f.set, AutoSplits: f.splits.auto})
	if err != nil {
		return base, err
	}
	return specs[0], nil
}
