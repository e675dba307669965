package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"ranklab/experiments"
	"ranklab/experiments/bundle"
	"ranklab/experiments/report"
	"ranklab/internal/outside"
	"ranklab/internal/safetext"
	"ranklab/internal/usage"
)

func newBundleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bundle ID… --out FILE.zip",
		Short: "Write runs to a zip, for someone else to import and verify",
		Long: `Write runs to a zip, for someone else to import and verify. It holds their scores and
specs, the source of outside methods and the data's fingerprints, but no data or model.`,
		Example:           "  ranklab bundle 3fa9 c41e --out table-2.zip",
		ValidArgsFunction: completeRuns,
	}
	out := cmd.Flags().StringP("out", "o", "", "the `file` to write")
	asJSON := cmd.Flags().Bool("json", false, "list what it holds as JSON")
	cmd.RunE = withRunner(func(cmd *cobra.Command, runner *experiments.Runner, refs []string) error {
		if len(refs) == 0 || *out == "" {
			return usage.Errorf("give one or more runs and --out FILE.zip (`ranklab runs` lists the runs)")
		}
		runs, err := loadRuns(runner.Store(), refs)
		if err != nil {
			return err
		}
		entries, err := bundle.Write(cmd.Context(), runner, *out, runs)
		if err != nil {
			return err
		}
		defer fmt.Fprintln(cmd.ErrOrStderr(), "wrote", safetext.Line(*out))
		return printEntries(cmd, entries, *asJSON)
	})
	return cmd
}

func newImportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import FILE.zip",
		Short: "Add a bundle's runs to the store",
		Long: `Add the runs of a zip that "ranklab bundle" wrote to the store, where they open and
export at once. It runs none of the bundle's code. A damaged zip changes nothing.`,
		Example: "  ranklab import table-2.zip\n  ranklab verify --data my/copy/of/VIPeR",
		Args:    cobra.ExactArgs(1),
	}
	asJSON := cmd.Flags().Bool("json", false, "list the runs as JSON")
	cmd.RunE = withRunner(func(cmd *cobra.Command, runner *experiments.Runner, args []string) error {
		receipt, err := bundle.Import(cmd.Context(), runner.Store(), args[0])
		if err != nil {
			return err
		}
		if slices.ContainsFunc(receipt.Runs, func(e bundle.Entry) bool { return outside.Is(e.Method) }) {
			receipt.Notes = append(receipt.Notes, "none of the bundle's code has run: `ranklab show ID --source` prints it, and verify asks before it starts it")
		}
		defer printNotes(cmd, append(receipt.Notes, "`ranklab verify --data D` proves the runs on your copy of their data")...)
		return printEntries(cmd, receipt.Runs, *asJSON)
	})
	return cmd
}

func printEntries(cmd *cobra.Command, entries []bundle.Entry, asJSON bool) error {
	if asJSON {
		return printJSON(cmd, entries)
	}
	rows := [][]string{{"ID", "method", "data", "name"}}
	for _, e := range entries {
		row := []string{e.ID, outside.Short(e.Method), e.Data, e.Name}
		if e.Tuned {
			row[1] += " tuned"
		}
		if e.Present {
			row = append(row, "(already in the store)")
		}
		rows = append(rows, row)
	}
	printColumns(cmd.OutOrStdout(), rows)
	return nil
}

func loadRuns(store *experiments.Store, refs []string) (runs []*experiments.Result, err error) {
	runs = make([]*experiments.Result, len(refs))
	for i, ref := range refs {
		if runs[i], err = report.Load(store, ref); err != nil {
			return nil, err
		}
	}
	return runs, nil
}
