package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"

	"ranklab/experiments"
	"ranklab/internal/mapped"
	"ranklab/internal/safetext"
	"ranklab/internal/suggest"
	"ranklab/internal/usage"
	"ranklab/internal/version"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "ranklab",
		Short: "A terminal lab for image-retrieval experiments",
		Long: `ranklab is a terminal lab for image-retrieval experiments: hashing for landmark
search (DHPE), dictionary learning for person re-identification (TPRL), and the
methods they are compared with. Without a command it opens the app.`,
		Example: `  ranklab
  ranklab run --data demo-people --method tprl --set beta=0.3
  ranklab ablate --data demo-landmarks --method dhpe --bits 16,64`,
		Version:       version.Number,
		Args:          noSubcommand,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(explainFlagError)
	root.PersistentFlags().Bool("yes", false, "agree to run an outside method that a spec or a stored run names")
	attachApp(root)
	root.AddCommand(newRunCommand(), newAblateCommand(), newCompareCommand(), newSweepCommand(), newReproduceCommand(), newPaperCommand())
	root.AddCommand(newSplitsCommand(), newEvalCommand())
	root.AddCommand(newRunsCommand(), newShowCommand(), newInspectCommand(), newVerifyCommand(), newExportCommand(), newIndexCommand(), newSearchCommand())
	root.AddCommand(newBundleCommand(), newImportCommand())
	root.AddCommand(newDataCommand(), newFeaturesCommand(), newCacheCommand())
	root.AddCommand(newMethodsCommand(), newNewCommand(), newTourCommand(), newJobsCommand(), newTaskCommand())
	addCompletions(root)
	refuseSecondValues(root)
	return root
}

// noSubcommand refuses a word that names none of a command's subcommands.
func noSubcommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, sub := range cmd.Commands() {
		if !sub.Hidden {
			names = append(names, sub.Name())
		}
	}
	return suggest.Unknown("command", args[0], names)
}

// execute runs a command line and returns its exit code.
func execute(ctx context.Context, args []string, stdout, stderr io.Writer) (code int) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true)) // the app's screens run in this goroutine too
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Fprintln(stderr, "ranklab:", safetext.Line(mapped.Explain(cause).Error()))
			code = exitFailure
		}
	}()
	root := newRootCommand()
	root.SetArgs(args)
	out := &checkedOutput{Writer: stdout}
	root.SetOut(out)
	root.SetErr(stderr)
	started := false // whatever cobra refuses before a command starts is a wrong call
	onStart(root, func() { started = true })
	err := out.report(root.ExecuteContext(ctx))
	switch {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(stderr, "ranklab: stopped")
		return exitFailure
	}
	fmt.Fprintln(stderr, "ranklab:", safetext.Lines(err.Error()))
	if !started && out.err == nil || usage.Is(err) {
		return exitUsage
	}
	return exitFailure
}

func onStart(cmd *cobra.Command, notify func()) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			notify()
			return run(cmd, args)
		}
	}
	for _, sub := range cmd.Commands() {
		onStart(sub, notify)
	}
}

// withRunner gives a command's function a runner on the user's store.
func withRunner(do func(*cobra.Command, *experiments.Runner, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		runner, err := newRunner(cmd)
		if err != nil {
			return err
		}
		defer runner.Close()
		return do(cmd, runner, args)
	}
}

// printJSON writes value to standard output as one line of JSON.
func printJSON(cmd *cobra.Command, value any) error {
	return json.NewEncoder(cmd.OutOrStdout()).Encode(value)
}

// printNotes writes remarks to standard error, where they stay out of results.
func printNotes(cmd *cobra.Command, notes ...string) {
	for _, note := range notes {
		fmt.Fprintln(cmd.ErrOrStderr(), "note:", safetext.Line(note))
	}
}
