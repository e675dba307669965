package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ranklab/experiments"
	"ranklab/experiments/report"
	"ranklab/internal/usage"
)

func newRunsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "runs",
		Short: "List the stored runs",
		Example: `  ranklab runs --filter "tprl viper" --sort rank1
  ranklab runs name 3fa9 best-so-far
  ranklab runs delete 3fa9`,
		Args: noSubcommand,
	}
	filter := cmd.Flags().String("filter", "", "list only the runs that have all of these `words`")
	order := cmd.Flags().String("sort", "", "sort by this `metric`, best first (default: newest first)")
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = withRunner(func(cmd *cobra.Command, runner *experiments.Runner, _ []string) error {
		runs, damage, err := report.List(runner.Store())
		if err != nil {
			return err
		}
		for _, d := range damage {
			printNotes(cmd, strings.Split(d.Err.Error(), "\n")...)
		}
		runs = slices.DeleteFunc(runs, func(run experiments.Summary) bool { return !report.NewEntry(run).Matches(*filter) })
		if err := sortRuns(runs, *order); err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd, runs)
		}
		rows := [][]string{{"id", "started", "data", "features", "method", "protocol", "n", "score", "name", "settings"}}
		for _, run := range runs {
			rows = append(rows, runColumns(report.NewEntry(run)))
		}
		printColumns(cmd.OutOrStdout(), rows)
		return nil
	})
	cmd.AddCommand(newNameCommand(), newRelocateCommand(), newDeleteCommand())
	return cmd
}

func runColumns(run report.Entry) []string {
	score := string(run.Status)
	if metric := run.KeyMetrics()[0]; run.Status == experiments.Done {
		score = metric + " " + fractions.Stat(run.Metrics[metric])
	}
	if run.Side != experiments.Test {
		run.Setting = string(run.Side) + " " + run.Setting
	}
	if run.Pinned {
		run.Name = strings.TrimSpace(run.Name + " (pinned)")
	}
	return []string{run.ID, run.Started.Local().Format("2006-01-02 15:04"), run.DataName, cmp.Or(run.Descriptors, "own"), report.MarkedMethod(run.Spec), run.Protocol,
		fmt.Sprint(run.Splits), score, run.Name, run.Setting}
}

func sortRuns(runs []experiments.Summary, metric string) error {
	if metric == "" || len(runs) == 0 {
		return nil
	}
	if !slices.ContainsFunc(runs, func(run experiments.Summary) bool { return run.Metrics[metric].Values != nil }) {
		return usage.Errorf("--sort: no run has a metric %q; try map, map@50 or rank1", metric)
	}
	slices.SortStableFunc(runs, func(a, b experiments.Summary) int { return cmp.Compare(b.Metrics[metric].Mean, a.Metrics[metric].Mean) })
	return nil
}

func newNameCommand() *cobra.Command {
	return &cobra.Command{Use: "name ID NAME", Short: "Name a run; the name then serves as its ID",
		Args: cobra.ExactArgs(2), ValidArgsFunction: completeRuns,
		RunE: withRunner(func(_ *cobra.Command, runner *experiments.Runner, args []string) error {
			run, err := runner.Store().Load(args[0])
			if err != nil {
				return err
			}
			return runner.Store().SetLabel(run.ID, experiments.Label{Name: args[1], Pinned: run.Pinned})
		})}
}

func newDeleteCommand() *cobra.Command {
	return &cobra.Command{Use: "delete ID…", Short: "Delete runs for good",
		Args: cobra.MinimumNArgs(1), ValidArgsFunction: completeRuns,
		RunE: withRunner(func(_ *cobra.Command, runner *experiments.Runner, args []string) error {
			for _, ref := range args {
				if err := report.Delete(runner.Store(), ref); err != nil {
					return err
				}
			}
			return nil
		})}
}
