package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"ranklab/experiments/report"
	"ranklab/internal/outside"
)

func newNewCommand() *cobra.Command {
	const example = `  ranklab new method mine.py
  ranklab new method mine.m`
	cmd := &cobra.Command{Use: "new", Short: "Write a method of your own to start from", Example: example, Args: noSubcommand,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(&cobra.Command{
		Use:     "method FILE.py",
		Short:   "Write a short method that runs as it is, in Python, or for FILE.m in MATLAB",
		Example: example,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			name, err := outside.WriteTemplate(args[0])
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Written. Watch it train, and again whenever you save it (press a, then enter):\n  %s\nOr set it beside a rival:\n  %s\n",
				report.Command("--method", name), report.Command("compare", "--data", "demo-landmarks", "--methods", name+",euclidean"))
			return err
		},
	})
	return cmd
}
