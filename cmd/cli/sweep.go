package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/experiments/report"
	"ranklab/experiments/sweep"
	"ranklab/internal/outside"
	"ranklab/internal/usage"
)

func newSweepCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sweep --data D --method M",
		Short: "Search a method's parameters on validation splits",
		Long: `Search a method's parameters on validation splits. A winner is chosen inside each
split and scored on that split's test side. The trials go to standard output, and
the tuned test score to standard error and the store. The same command resumes.`,
		Example: `  ranklab sweep --data demo-people --method tprl --grid beta=0.1,0.7 --grid tau=1,2
  ranklab sweep --data demo-landmarks --method dhpe --search tpe --trials 30
  ranklab sweep --data VIPeR --method tprl --search random --grid beta=0.05:2 --slurm --time 10:00`,
		Args: cobra.NoArgs,
	}
	flags, cluster := addSpecFlags(cmd), addSlurmFlags(cmd)
	flags.addMethod("the method to tune")
	var request sweep.Request
	axes := cmd.Flags().StringArray("grid", nil, "`name=a,b,c`; for random and tpe also name=low:high, or a bare name (repeatable)")
	cmd.Flags().StringVar((*string)(&request.Search), "search", "grid", "grid, random, tpe, or declared for the method's own ranges, as compare --tune takes them")
	cmd.Flags().IntVar(&request.Trials, "trials", 20, "number of trials, for all but grid")
	cmd.Flags().StringVar(&request.Metric, "metric", "", "the score to maximise (default: map@50 for landmarks, rank1 for people)")
	budget := cmd.Flags().Float64("memory-budget", 0, "`GB` that parallel trials may use together (default: half of the machine's)")
	cmd.RunE = withRunner(func(cmd *cobra.Command, runner *experiments.Runner, _ []string) (err error) {
		if cmd.Flags().Changed("trials") && (request.Search == sweep.Grid || request.Trials < 1) {
			return usage.Errorf("--trials takes 1 or more, and goes with --search random, tpe or declared")
		}
		for _, text := range *axes {
			axis, err := sweep.ParseAxis(text)
			if err != nil {
				return err
			}
			request.Axes = append(request.Axes, axis)
		}
		if request.Base, err = flags.single(runner); err != nil {
			return err
		}
		bar := newProgress(cmd)
		options := sweep.Options{Execute: runner.Parallel(int64(*budget * 1e9)), Update: func(o sweep.Outcome) {
			stage := fmt.Sprintf("%d of %d trials", o.Finished(), o.Request.Trials)
			bar.update(describeProgress(experiments.Progress{Stage: stage, Remaining: o.Left}), o.Finished(), o.Request.Trials)
		}}
		if cluster.on {
			options = sweep.Options{Execute: cluster.executor(cmd, runner)}
		}
		outcome, err := sweep.Run(cmd.Context(), runner, request, options)
		bar.clear()
		if outcome.Finished() == 0 {
			return err
		}
		return errors.Join(err, printSweep(cmd, outcome, err == nil, flags.json))
	})
	return cmd
}

func printSweep(cmd *cobra.Command, o sweep.Outcome, stored, asJSON bool) (err error) {
	if asJSON {
		var runs []*experiments.Result
		for _, trial := range o.Trials {
			if trial.Result != nil {
				runs = append(runs, trial.Result)
			}
		}
		err = printJSON(cmd, runs)
	} else {
		printTrials(cmd, o)
	}
	printNotes(cmd, o.Notes...)
	if o.Tuned != nil {
		printNotes(cmd, report.Remarks([]*experiments.Result{o.Tuned})...)
		var scores []string
		for _, name := range o.Tuned.KeyMetrics() {
			scores = append(scores, name+" "+fractions.Stat(o.Tuned.Metrics[name]))
		}
		place := ""
		if stored {
			place = "; stored as " + o.ID
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "tuned test score, with each split's own winner (n = %d%s):\n  %s\n",
			o.Tuned.Splits, place, strings.Join(scores, "  "))
		printWarnings(cmd, o.Tuned.Warnings...)
	}
	return err
}

func printTrials(cmd *cobra.Command, o sweep.Outcome) {
	base := o.Request.Base
	fmt.Fprintf(cmd.OutOrStdout(), "%s · %s · %s · n = %d · seed %d\n", strings.Join(append([]string{outside.Short(base.Method)}, base.Steps()...), " + "), base.Protocol, base.Side, base.Splits, base.Seed)
	header := []string{"trial"}
	for _, axis := range o.Request.Axes {
		header = append(header, axis.Param)
	}
	rows := [][]string{append(header, o.Request.Metric, "splits won", "")}
	for i, trial := range o.Trials {
		row := []string{fmt.Sprint(i + 1)}
		for _, axis := range o.Request.Axes {
			row = append(row, algos.FormatValue(trial.Setting[axis.Param]))
		}
		won := len(slices.DeleteFunc(slices.Clone(o.Winners), func(w sweep.Winner) bool { return w.Trial != i }))
		switch {
		case i == o.Best():
			row = append(row, fractions.Stat(trial.Score), fmt.Sprint(won), "best mean (exploratory)")
		case trial.Status == experiments.Done:
			row = append(row, fractions.Stat(trial.Score), fmt.Sprint(won))
		case trial.Result != nil:
			reason, _, _ := strings.Cut(trial.Result.Error, "\n")
			row = append(row, string(trial.Status), "0", reason)
		}
		rows = append(rows, row)
	}
	printColumns(cmd.OutOrStdout(), rows)
}
