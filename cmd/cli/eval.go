package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"ranklab/experiments"
	"ranklab/internal/usage"
)

func newEvalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval FILE | eval FILE… --data D --name NAME",
		Short: "Score distances, codes or features that were computed elsewhere",
		Long: `Score a ranking that was computed elsewhere. A file holds one of

  distances                          queries × gallery, smaller ranks first
  indices                            the gallery items that a search returned
  query_codes, gallery_codes         a column per bit, 0/1 or ±1
  query_features, gallery_features   ranked by Euclidean distance

By itself, it also holds query_labels and gallery_labels (vectors, or a column per
class), and optionally query_cameras and gallery_cameras, which turn on the market
ignore rule. --set then takes the options ap, k, divisor and camera_rule.

With --data, each file instead holds split, and ranks the rows that ranklab splits
wrote for it. The results are kept as a run, and NAME can stand in compare --methods.`,
		Example: `  ranklab eval ranking.npz --set protocol.ap=trapezoid --json
  ranklab eval results/*.npz --data VIPeR --name my-net
  ranklab compare --data VIPeR --methods xqda,my-net`,
		Args: cobra.MinimumNArgs(1),
	}
	flags := addSpecFlags(cmd)
	flags.keep("data", "set", "protocol", "seed", "spec", "metrics", "ground-truth", "json")
	name := cmd.Flags().String("name", "", "with --data, what the results are called in tables")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		spec, err := flags.spec()
		switch {
		case err != nil:
			return err
		case spec.Data != "":
			return withRunner(func(_ *cobra.Command, runner *experiments.Runner, paths []string) error {
				return evalSplits(runner, flags, *name, paths)
			})(cmd, paths)
		case len(paths) > 1 || *name != "" || spec.Protocol+spec.GroundTruth != "":
			return usage.Errorf("several files, --name, --ground-truth and --protocol are for results on ranklab's splits: give --data too")
		}
		stop := followSteps(cmd)
		result, err := experiments.EvaluateMetrics(cmd.Context(), paths[0], flags.set, spec.Seed, spec.Columns)
		if stop(); err != nil {
			return err
		}
		return printRun(cmd, result, flags.json)
	}
	return cmd
}

func evalSplits(runner *experiments.Runner, flags *specFlags, name string, paths []string) error {
	spec, err := flags.withoutMethod(runner)
	if err != nil {
		return err
	}
	stop := followSteps(flags.cmd)
	result, err := runner.EvaluateSplits(flags.cmd.Context(), spec, name, paths)
	if stop(); result == nil || result.Status != experiments.Done {
		return err
	}
	return errors.Join(err, printRun(flags.cmd, result, flags.json))
}
