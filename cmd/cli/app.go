package cli

import (
	"os"
	"strings"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"ranklab/algos"
	"ranklab/internal/outside"
	"ranklab/internal/usage"
	"ranklab/themes"
	"ranklab/tui"
)

// attachApp makes the bare command open the app.
func attachApp(root *cobra.Command) {
	var options tui.Options
	flags := root.Flags()
	flags.StringVar(&options.Data, "data", "", "data set to open: a name or a path")
	addGroundTruthFlag(root, &options.GroundTruth)
	flags.StringVar(&options.Method, "method", "", "method to start with")
	flags.StringVar(&options.Theme, "theme", "", "colours: "+strings.Join(themes.Names(), ", "))
	root.RunE = func(cmd *cobra.Command, _ []string) error { return runApp(cmd, options) }
}

func runApp(cmd *cobra.Command, options tui.Options) error {
	if _, err := themes.Lookup(options.Theme); options.Theme != "" && err != nil {
		return err
	}
	if _, err := algos.Lookup(options.Method); options.Method != "" && !outside.Is(options.Method) && err != nil {
		return err
	}
	if options.GroundTruth != "" && options.Data == "" {
		return usage.Errorf("--ground-truth goes with --data")
	}
	if !printsToTerminal(cmd) || !term.IsTerminal(os.Stdin.Fd()) || os.Getenv("TERM") == "dumb" {
		return usage.Errorf(`the app needs a terminal. From a script or a pipe, run a command instead:
  ranklab run --data demo-landmarks --method dhpe
  ranklab ablate --data demo-people --method tprl
  ranklab --help`)
	}
	return tui.Run(cmd.Context(), options)
}
