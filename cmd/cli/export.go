package cli

import (
	"github.com/spf13/cobra"

	"ranklab/experiments"
	"ranklab/experiments/report"
	"ranklab/internal/usage"
)

func newExportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export ID… --out FILE",
		Short: "Write stored runs as a table, a figure, arrays or a report",
		Long: `Write stored runs to a file, in the form that its ending names:

  .tex .md .csv .json   a table, with paired differences; several data sets stand side by side
  .pdf .svg .png        a figure
  .html                 a report that needs no other file
  .npz                  one run's codes or embeddings, and its distances
  .toml                 one run's spec

A run is given by its ID, the start of one, or its name.`,
		Example: `  ranklab export 3fa9 c41e --out table.tex
  ranklab export 3fa9 c41e --out objective.pdf --figure convergence
  ranklab export 3fa9 c41e --out pictures.pdf --figure ranked --queries wins
  ranklab export 3fa9 c41e --out table.tex --row itq=ITQ --row dhpe=Ours --unit percent --label tab:main
  ranklab export 3fa9 c41e 77b0 --out bits.pdf --against bits --width column
  ranklab export tuned --out codes.npz`,
		ValidArgsFunction: completeRuns,
	}
	output := addOutputFlags(cmd)
	figure := cmd.Flags().String("figure", "", "cmc, precision-scope, precision-recall, convergence or ranked (default: by protocol)")
	split := cmd.Flags().Int("split", 0, "the split of a .npz file or of ranked pictures, counting from the run's first")
	ranked := addRankedFlags(cmd)
	var metrics []string
	addMetricsFlag(cmd, &metrics)
	cmd.RunE = withRunner(func(cmd *cobra.Command, runner *experiments.Runner, refs []string) (err error) {
		if len(refs) == 0 || output.out == "" {
			return usage.Errorf("give one or more runs and --out FILE (`ranklab runs` lists the runs)")
		}
		results := make([]*experiments.Result, len(refs))
		for i, ref := range refs {
			if results[i], err = loadWithMetrics(cmd, runner, ref, metrics); err != nil {
				return err
			}
		}
		options, err := output.exportOptions()
		if err != nil {
			return err
		}
		options.Figure, options.Split = report.FigureKind(*figure), *split
		if err := ranked.apply(&options, output.out); err != nil {
			return err
		}
		stop := followSteps(cmd)
		err = report.Write(cmd.Context(), runner, output.out, results, options)
		if stop(); err != nil {
			return err
		}
		printWrote(cmd, output.out)
		return nil
	})
	return cmd
}
