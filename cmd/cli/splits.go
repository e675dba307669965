package cli

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"ranklab/data"
	"ranklab/experiments"
	"ranklab/experiments/report"
	"ranklab/internal/safetext"
	"ranklab/internal/usage"
)

func newSplitsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "splits --data D --out DIR",
		Short: "Write the rows of each split, for a method that trains elsewhere",
		Long: `Write split-0.npz, split-1.npz, … into DIR. Each holds split, and train_rows,
query_rows and gallery_rows, counted from 0 in the order of ranklab features. If the
images have names, it lists those too. ranklab eval --data scores the results.`,
		Example: `  ranklab splits --data VIPeR --out splits
  ranklab eval results/*.npz --data VIPeR --name my-net`,
		Args: cobra.NoArgs,
	}
	flags := addSpecFlags(cmd)
	flags.keep("data", "set", "protocol", "splits", "first-split", "seed", "spec", "ground-truth")
	folder := cmd.Flags().String("out", "", "the `folder` to write into")
	cmd.RunE = withRunner(func(cmd *cobra.Command, runner *experiments.Runner, _ []string) error {
		if *folder == "" {
			return usage.Errorf("give --out, the folder for the files")
		}
		spec, err := flags.withoutMethod(runner)
		if err != nil {
			return err
		}
		splits, warnings, err := runner.Splits(cmd.Context(), spec)
		if err != nil {
			return err
		}
		d, err := runner.OpenData(cmd.Context(), spec)
		if err != nil {
			return err
		}
		for _, split := range splits {
			path := filepath.Join(*folder, fmt.Sprintf("split-%d.npz", split.Split))
			if err := runner.WriteOutput(cmd.Context(), path, nil, func(path string) error { return data.WriteNPZ(path, splitArrays(d, split)) }); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "wrote %s: %d training rows, %d queries, a gallery of %d\n",
				safetext.Line(path), len(split.Train), len(split.Queries), len(split.Gallery))
		}
		spec.Splits, spec.FirstSplit = 0, 0
		printNotes(cmd, "score the results with: "+strings.Replace(report.Command(append([]string{"eval", "--name", "NAME"}, spec.Args()...)...), "eval", "eval FILE…", 1))
		printWarnings(cmd, warnings...)
		return nil
	})
	return cmd
}

func splitArrays(d *data.Dataset, split experiments.SplitRows) map[string]any {
	arrays := map[string]any{"split": split.Split}
	for side, rows := range map[string][]int{"train": split.Train, "query": split.Queries, "gallery": split.Gallery} {
		arrays[side+"_rows"] = rows
		if d.Names != nil {
			names := make([]string, len(rows))
			for i, row := range rows {
				names[i] = d.Names[row]
			}
			arrays[side+"_names"] = names
		}
	}
	return arrays
}

// withoutMethod returns the data and the protocol that the flags describe. The
// default protocol is the one that exact search would get.
func (f *specFlags) withoutMethod(runner *experiments.Runner) (experiments.Spec, error) {
	base, err := f.spec()
	if err != nil {
		return base, err
	}
	specs, err := runner.Expand(f.cmd.Context(), experiments.Comparison{Base: base, Methods: []string{"euclidean"}, Set: f.set, AutoSplits: f.splits.auto})
	if err != nil {
		return base, err
	}
	specs[0].Method, specs[0].Params = "", nil
	return specs[0], nil
}
