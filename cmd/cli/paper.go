package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"ranklab/experiments"
	"ranklab/experiments/compare"
	"ranklab/experiments/paper"
	"ranklab/experiments/report"
)

func newPaperCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "paper [FILE]",
		Short: "Make all the tables and figures that paper.toml lists",
		Long: `Make all the tables and figures that a file lists, by default paper.toml. Only the runs
that the store lacks are trained, so the same command brings a paper up to date.

  data    = ["demo-landmarks"]
  methods = ["dhpe", "itq", "lsh"]
  bits    = [16, 32, 64]
  metrics = ["map"]

  [[table]]
  name = "main"

  [[figure]]
  name    = "bits"
  against = "bits"

This writes generated/main.tex and generated/bits.tex, and generated/all.tex to input both.
Most keys are flags of compare and export.`,
		Example: `  ranklab paper
  ranklab paper drafts/paper.toml --yes --slurm`,
		Args: cobra.MaximumNArgs(1),
	}
	cluster := addSlurmFlags(cmd)
	cmd.RunE = withRunner(func(cmd *cobra.Command, runner *experiments.Runner, args []string) error {
		file, err := paper.Read(append(args, "paper.toml")[0])
		if err != nil {
			return err
		}
		monitor, stop := follow(cmd, "checking")
		plan, err := file.Plan(cmd.Context(), runner, monitor)
		if stop(); err != nil {
			return err
		}
		results, err := plan.Make(cmd.Context(), paper.Options{
			Fill: func(_ context.Context, part *compare.Plan) ([]*experiments.Result, error) {
				return runPlan(cmd, runner, part, false, cluster)
			},
			Wrote: func(path string) { printWrote(cmd, path) },
		})
		printNotes(cmd, report.Remarks(results)...)
		printWarnings(cmd, report.Warnings(results)...)
		printCounts(cmd, results)
		return err
	})
	return cmd
}

// printCounts says how many runs were trained. It leaves out the trials of tuning.
func printCounts(cmd *cobra.Command, results []*experiments.Result) {
	var trained, stored, limited int
	for _, result := range results {
		switch {
		case result.TunedBy != nil:
		case result.Status == experiments.Limit:
			limited++
		case result.Reused:
			stored++
		default:
			trained++
		}
	}
	text := fmt.Sprintf("runs: %d trained, %d reused from the store", trained, stored)
	if limited > 0 {
		text += fmt.Sprintf(", %d past a limit", limited)
	}
	fmt.Fprintln(cmd.OutOrStdout(), text)
}
