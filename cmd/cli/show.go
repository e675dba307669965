package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ranklab/experiments"
	"ranklab/internal/safetext"
)

func newShowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show ID",
		Short: "Show a stored run",
		Long:  "Show a stored run. ID may be the start of one, a run's name, or a sweep's ID for its tuned result.",
		Example: `  ranklab show 3fa9
  ranklab show 3fa9 --source
  ranklab show 3fa9 --json | jq .metrics.map.mean`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeRuns,
	}
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	source := cmd.Flags().Bool("source", false, "print the code that an outside method ran")
	log := cmd.Flags().Bool("log", false, "print what an outside method printed")
	var metrics []string
	addMetricsFlag(cmd, &metrics)
	cmd.MarkFlagsMutuallyExclusive("json", "source", "log")
	cmd.RunE = withRunner(func(cmd *cobra.Command, runner *experiments.Runner, args []string) error {
		run, err := loadWithMetrics(cmd, runner, args[0], metrics)
		switch {
		case err != nil:
			return err
		case (*source || *log) && run.Code == nil:
			return fmt.Errorf("run %s is of %s: only an outside method's run keeps source and a log", run.ID, run.Method)
		case *source:
			printSource(cmd, run)
			return nil
		case *log:
			printVerbatim(cmd, run.Log)
			return nil
		}
		return printRun(cmd, run, *asJSON)
	})
	return cmd
}

// printSource writes a lone file as it is, so that it can be saved and run, and
// several under their names.
func printSource(cmd *cobra.Command, run *experiments.Result) {
	for _, file := range run.Source {
		if len(run.Source) > 1 {
			printVerbatim(cmd, "# ==> "+file.Name+" <==\n")
			file.Text = strings.TrimSuffix(file.Text, "\n") + "\n\n"
		}
		printVerbatim(cmd, file.Text)
	}
	var packages []string
	for _, name := range slices.Sorted(maps.Keys(run.Code.Packages)) {
		packages = append(packages, name+" "+run.Code.Packages[name])
	}
	if len(run.Source) == 0 {
		printNotes(cmd, run.Method+" has no source files of its own")
	}
	if len(packages) > 0 {
		printNotes(cmd, "it ran with "+strings.Join(packages, ", "))
	}
}

// printVerbatim keeps every byte for a file or a pipe, and disarms control codes for a terminal.
func printVerbatim(cmd *cobra.Command, text string) {
	if printsToTerminal(cmd) {
		text = safetext.Lines(strings.ReplaceAll(text, "\t", "    "))
	}
	fmt.Fprint(cmd.OutOrStdout(), text)
}
