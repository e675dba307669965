package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"ranklab/themes"
	"ranklab/tui"
)

func newTourCommand() *cobra.Command {
	options := tui.Options{Tour: true}
	cmd := &cobra.Command{
		Use:   "tour",
		Short: "Learn how DHPE and TPRL work, by changing one thing at a time",
		Long: `Take a guided tour of DHPE and TPRL on the demo sets. Each step explains one
idea, runs one change, and says what was measured. Enter alone leads through it.`,
		Example: "  ranklab tour --theme " + themes.HighContrast().Name,
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return runApp(cmd, options) },
	}
	cmd.Flags().StringVar(&options.Theme, "theme", "", "colours: "+strings.Join(themes.Names(), ", "))
	return cmd
}
