package cli

import (
	"github.com/spf13/cobra"

	"ranklab/experiments"
	"ranklab/experiments/report"
)

func newShowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show ID",
		Short: "Show a stored run",
		Long:  "Show a stored run. ID may be the start of one, a run's name, or a sweep's ID for its tuned result.",
		Example: `  ranklab show 3fa9
  ranklab show 3fa9 --json | jq .metrics.map.mean`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeRuns,
	}
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = withRunner(func(cmd *cobra.Command, runner *experiments.Runner, args []string) error {
		run, err := report.Load(runner.Store(), args[0])
		if err != nil {
			return err
		}
		return printRun(cmd, run, *asJSON)
	})
	return cmd
}
