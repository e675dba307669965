package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"ranklab/experiments"
	"ranklab/experiments/compare"
	"ranklab/experiments/report"
)

func newCompareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare --data D --methods a,b,c",
		Short: "Run several methods on the same splits",
		Example: `  ranklab compare --data demo-landmarks --methods dhpe,itq,lsh --bits 16,64
  ranklab compare --data div150.npz --data wiki.mat --methods dhpe,itq --bits 16,64 --metrics map --out table.tex
  ranklab compare --data VIPeR --methods tprl,xqda --set tprl.beta=0.3
  ranklab compare --data VIPeR --methods tprl,xqda,nfst --tune 20 --splits auto
  ranklab compare --data VIPeR --methods mine.py,xqda,py:sklearn.decomposition.PCA --set PCA.n_components=50
  ranklab compare --data photos.npz --methods all --set protocol.database=encoded
  ranklab compare --data photos.npz --methods cosine --post none --post aqe --post whiten+diffusion`,
		Args: cobra.NoArgs,
	}
	flags := addTableFlags(cmd)
	methods := cmd.Flags().StringSlice("methods", nil, "the methods, or all; the first is the one that the others are set against")
	cmd.RunE = withRunner(func(_ *cobra.Command, runner *experiments.Runner, _ []string) error {
		base, err := flags.spec()
		if err != nil {
			return err
		}
		return flags.runTable(runner, base, *methods)
	})
	return cmd
}

// tableFlags holds the flags of the commands that fill a table.
type tableFlags struct {
	*specFlags
	data    *[]string
	bits    *[]int
	tune    *int
	fresh   *bool
	cluster *slurmFlags
	output  *outputFlags
}

func addTableFlags(cmd *cobra.Command) tableFlags {
	return tableFlags{addSetupFlags(cmd), cmd.Flags().StringArray("data", nil, dataHelp+"; repeat it for a table of several"),
		cmd.Flags().IntSlice("bits", nil, "code lengths, such as 16,64"), addTuneFlag(cmd), addFreshFlag(cmd), addSlurmFlags(cmd), addOutputFlags(cmd)}
}

func (f tableFlags) runTable(runner *experiments.Runner, base experiments.Spec, methods []string) error {
	comparison := experiments.Comparison{Base: base, Data: *f.data, Methods: methods, Bits: *f.bits, Post: f.post, Set: f.set, AutoSplits: f.splits.auto}
	monitor, stop := follow(f.cmd, "checking")
	plan, err := compare.New(f.cmd.Context(), runner, compare.Request{Comparison: comparison, Tune: *f.tune}, monitor)
	if stop(); err != nil {
		return err
	}
	options, err := f.checkOutput(runner, plan.Pending())
	if err != nil {
		return err
	}
	results, err := runPlan(f.cmd, runner, plan, *f.fresh, f.cluster)
	if len(results) == 0 {
		return err
	}
	if err = errors.Join(err, printTable(f.cmd, results, options.Style, f.json)); f.output.out == "" || len(results) < plan.Len() {
		return err
	}
	if exportErr := report.Write(f.cmd.Context(), runner, f.output.out, results, options); exportErr != nil {
		return errors.Join(err, exportErr)
	}
	printWrote(f.cmd, f.output.out)
	return err
}

// checkOutput refuses a wrong style or file before anything trains.
func (f tableFlags) checkOutput(runner *experiments.Runner, pending []*experiments.Result) (report.Output, error) {
	options, err := f.output.exportOptions()
	if err == nil {
		_, err = options.Style.Tables(pending)
	}
	if err != nil || f.output.out == "" {
		return options, err
	}
	return options, runner.WriteOutput(f.cmd.Context(), f.output.out, nil, func(path string) error { return options.Check(path, pending) })
}
