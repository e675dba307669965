package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"ranklab/experiments"
	"ranklab/experiments/sweep"
	"ranklab/internal/outside"
	"ranklab/internal/usage"
)

func newVerifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify [ID…] [--data D]",
		Short: "Run stored runs again and compare",
		Long: `Run stored runs again and compare. It exits with 1 unless every score and objective is
exactly as stored. --data first points the runs at your copy of their data, whose content
must be the same. Without an ID it verifies every stored run that was made from that content.`,
		Example:           "  ranklab verify 3fa9\n  ranklab verify 3fa9 --data moved/set.npz\n  ranklab verify --data my/copy/of/VIPeR",
		ValidArgsFunction: completeRuns,
	}
	asJSON := cmd.Flags().Bool("json", false, "print JSON: an object for one ID, and otherwise an array")
	to := addLocationFlags(cmd)
	cmd.RunE = withRunner(func(cmd *cobra.Command, runner *experiments.Runner, refs []string) (failures error) {
		runs, err := runsToVerify(cmd, runner, refs, *to)
		if err != nil {
			return err
		}
		verdicts := []experiments.Verification{}
		for _, run := range runs {
			verdict, err := verify(cmd, runner, run, *to)
			switch {
			case cmd.Context().Err() != nil:
				return errors.Join(failures, err)
			case err != nil && len(runs) > 1:
				failures = errors.Join(failures, fmt.Errorf("%s: %w", run.ID, err))
				continue
			case err != nil:
				return err
			case !verdict.Same:
				failures = errors.Join(failures, disagreement(verdict))
			case !*asJSON:
				fmt.Fprintf(cmd.OutOrStdout(), "%s: every score and objective came out as stored\n", run.ID)
			}
			verdicts = append(verdicts, verdict)
		}
		if *asJSON && len(refs) == 1 {
			err = printJSON(cmd, verdicts[0])
		} else if *asJSON {
			err = printJSON(cmd, verdicts)
		}
		return errors.Join(failures, err)
	})
	return cmd
}

func runsToVerify(cmd *cobra.Command, runner *experiments.Runner, refs []string, to experiments.Location) ([]*experiments.Result, error) {
	if len(refs) > 0 {
		return loadRuns(runner.Store(), refs)
	}
	if to.Data == "" {
		return nil, usage.Errorf("give the runs to verify, or --data for all that were made from it")
	}
	made, err := runsToRelocate(cmd, runner, nil, to)
	for _, run := range made {
		if run.Status == experiments.Done {
			refs = append(refs, run.ID)
		}
	}
	if len(refs) == 0 {
		return nil, cmp.Or(err, fmt.Errorf("no run that was made from %s has final scores", to.Data))
	}
	return loadRuns(runner.Store(), refs)
}

// verify checks a run, or each winner of a tuned result until one differs.
func verify(cmd *cobra.Command, runner *experiments.Runner, run *experiments.Result, to experiments.Location) (verdict experiments.Verification, err error) {
	parts := []*experiments.Result{run}
	if run.TunedBy != nil {
		if _, parts, err = sweep.Load(runner.Store(), run.ID); err != nil {
			return verdict, err
		}
	}
	for _, part := range parts {
		if to != (experiments.Location{}) {
			if part.Spec, err = runner.Relocate(cmd.Context(), part.Summary, to); err != nil {
				return verdict, err
			}
		}
		monitor, stop := follow(cmd, outside.Short(part.Method))
		verdict, err = runner.Verify(cmd.Context(), part, monitor)
		if stop(); err != nil || !verdict.Same {
			break
		}
	}
	verdict.ID = run.ID
	return verdict, err
}

func disagreement(v experiments.Verification) error {
	what := "the objective differs"
	if v.Score != "" {
		what = fmt.Sprintf("scores differ by up to %.2g, in %s", v.Difference, v.Score)
	}
	return fmt.Errorf("%s did not come out as stored: %s (%s)", v.ID, what,
		cmp.Or(v.Cause, "another kind of processor rounds differently, and training can magnify that"))
}
