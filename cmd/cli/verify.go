package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"ranklab/experiments"
	"ranklab/experiments/report"
	"ranklab/internal/outside"
)

func newVerifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "verify ID",
		Short:             "Run a stored run again and compare",
		Long:              "Run a stored run again and compare. It exits with 1 unless every score and objective is exactly as stored.",
		Example:           "  ranklab verify 3fa9\n  ranklab verify 3fa9 --data moved/set.npz",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeRuns,
	}
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	to := addLocationFlags(cmd)
	cmd.RunE = withRunner(func(cmd *cobra.Command, runner *experiments.Runner, args []string) error {
		stored, err := report.Load(runner.Store(), args[0])
		if err == nil && *to != (experiments.Location{}) && stored.TunedBy == nil {
			stored.Spec, err = runner.Relocate(cmd.Context(), stored.Summary, *to)
		}
		if err != nil {
			return err
		}
		monitor, stop := follow(cmd, outside.Short(stored.Method))
		verdict, err := runner.Verify(cmd.Context(), stored, monitor)
		stop()
		switch {
		case err != nil:
			return err
		case *asJSON:
			err = printJSON(cmd, verdict)
		case verdict.Same:
			fmt.Fprintf(cmd.OutOrStdout(), "%s: every score and objective came out as stored\n", stored.ID)
		}
		if !verdict.Same {
			what := "the objective differs"
			if verdict.Score != "" {
				what = fmt.Sprintf("scores differ by up to %.2g, in %s", verdict.Difference, verdict.Score)
			}
			err = errors.Join(err, fmt.Errorf("%s did not come out as stored: %s (%s)", stored.ID, what,
				cmp.Or(verdict.Cause, "another kind of processor rounds differently, and training can magnify that")))
		}
		return err
	})
	return cmd
}
