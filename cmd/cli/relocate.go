package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ranklab/experiments"
	"ranklab/internal/usage"
)

func addLocationFlags(cmd *cobra.Command) *experiments.Location {
	to := new(experiments.Location)
	cmd.Flags().StringVar(&to.Data, "data", "", "where the run's data has moved to")
	cmd.Flags().StringVar(&to.Features, "features", "", "the run's features, with the new paths of their files")
	cmd.Flags().StringVar(&to.GroundTruth, "ground-truth", "", "where the run's ground truth has moved to")
	cmd.Flags().StringVar(&to.TrainData, "train-data", "", "where the run's training set has moved to")
	return to
}

func newRelocateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "relocate [ID…] --data D",
		Short: "Point runs at data that has moved, without training",
		Long: `Point runs at data that has moved, without training. Its content must be the same.
Without an ID, every stored run that was made from this content is pointed at it.`,
		Example:           "  ranklab runs relocate --data /mnt/sets/VIPeR\n  ranklab runs relocate 3fa9 --features onnx:models/net.onnx",
		ValidArgsFunction: completeRuns,
	}
	to := addLocationFlags(cmd)
	cmd.RunE = withRunner(func(cmd *cobra.Command, runner *experiments.Runner, refs []string) error {
		if *to == (experiments.Location{}) || len(refs) == 0 && to.Data == "" {
			return usage.Errorf("give --data, or runs and any of --data, --features, --ground-truth and --train-data")
		}
		runs, err := runsToRelocate(cmd, runner, refs, *to)
		for _, run := range runs {
			if _, failure := runner.Relocate(cmd.Context(), run, *to); failure != nil {
				err = errors.Join(err, failure)
			} else {
				fmt.Fprintln(cmd.OutOrStdout(), "relocated", run.ID)
			}
		}
		return err
	})
	return cmd
}

func runsToRelocate(cmd *cobra.Command, runner *experiments.Runner, refs []string, place experiments.Location) (runs []experiments.Summary, err error) {
	for _, ref := range refs {
		run, err := runner.Store().Load(ref)
		if err != nil {
			return nil, err
		}
		runs = append(runs, run.Summary)
	}
	if len(refs) > 0 {
		return runs, nil
	}
	d, err := runner.OpenData(cmd.Context(), experiments.Spec{Data: place.Data, GroundTruth: place.GroundTruth})
	if err != nil {
		return nil, err
	}
	runs, _, err = runner.Store().List()
	// A run's fingerprint is its data's, followed by that of any descriptors.
	runs = slices.DeleteFunc(runs, func(run experiments.Summary) bool { return !strings.HasPrefix(run.Fingerprint, d.Fingerprint) })
	if err == nil && len(runs) == 0 {
		err = fmt.Errorf("no stored run was made from %s", place.Data)
	}
	return runs, err
}
