package cli

import (
	"github.com/spf13/cobra"

	"ranklab/experiments"
	"ranklab/experiments/report"
)

func addMetricsFlag(cmd *cobra.Command, names *[]string) {
	cmd.Flags().StringSliceVar(names, "metrics", nil, "the `scores` to show, such as map,minp,recall@10 (see ranklab methods metrics)")
}

// loadWithMetrics returns a stored run, showing these metrics if any are named.
func loadWithMetrics(cmd *cobra.Command, runner *experiments.Runner, ref string, names []string) (*experiments.Result, error) {
	run, err := report.Load(runner.Store(), ref)
	if err != nil || len(names) == 0 {
		return run, err
	}
	monitor, stop := follow(cmd, "scoring "+run.ID)
	defer stop()
	return runner.Rescore(cmd.Context(), run, names, monitor)
}
