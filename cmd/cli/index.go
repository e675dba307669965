package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/experiments/index"
	"ranklab/internal/safetext"
	"ranklab/internal/usage"
)

func newIndexCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "index ID --out FILE",
		Short: "Write a run's model and an encoded collection to one file, for search",
		Long: `Write one file with a run's descriptor settings, scaling and model, and the codes
or vectors of its database or of another collection. "ranklab search" needs
nothing else, apart from an ONNX network that the run used.`,
		Example: `  ranklab index 3fa9 --out landmarks.idx
  ranklab index 3fa9 --data ~/Pictures --out pictures.idx`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeRuns,
	}
	var options index.BuildOptions
	flags := cmd.Flags()
	out := flags.String("out", "", "the `file` to write")
	split := flags.Int("split", 0, "the split whose model to take, counting from 0 (default: the run's first)")
	flags.StringVar(&options.Data, "data", "", "encode this data set, folder of pictures or feature file in place of the run's database")
	flags.StringVar(&options.Camera, "camera", "", "the camera that took --data, for a model that treats cameras differently")
	asJSON := flags.Bool("json", false, "print JSON")
	cmd.RunE = withRunner(func(cmd *cobra.Command, runner *experiments.Runner, args []string) error {
		if *out == "" {
			return usage.Errorf("give --out FILE, the index to write")
		}
		run, err := runner.Store().Load(args[0])
		if err != nil {
			return err
		}
		if !flags.Changed("split") {
			*split = run.FirstSplit
		}
		bar, stop := newProgress(cmd), followSteps(cmd)
		options.Progress = bar.update
		var ix *index.Index
		err = runner.WriteOutput(cmd.Context(), *out, []experiments.Summary{run.Summary}, func(path string) (err error) {
			if ix, err = index.Build(cmd.Context(), runner, run.Summary, *split, options); err != nil {
				return err
			}
			return ix.Save(path)
		})
		stop()
		if bar.clear(); err != nil {
			return err
		}
		return printIndex(cmd, *out, ix.Info(), *asJSON)
	})
	return cmd
}

func printIndex(cmd *cobra.Command, path string, info index.Info, asJSON bool) error {
	printNotes(cmd, info.Notes...)
	if asJSON {
		return printJSON(cmd, info)
	}
	form := fmt.Sprintf("vectors of %d values", info.Length)
	if info.Distance == algos.Hamming {
		form = fmt.Sprintf("codes of %d bits", info.Length)
	}
	_, err := fmt.Fprintln(cmd.OutOrStdout(), safetext.Line(fmt.Sprintf("%s: %d images of %s as %s, by %s (run %s, split %d)",
		path, info.Items, info.Collection, form, info.Method, info.Run, info.Split)))
	return err
}
