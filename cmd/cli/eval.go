package cli

import (
	"github.com/spf13/cobra"

	"ranklab/experiments"
)

func newEvalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval FILE",
		Short: "Score someone else's distances or codes",
		Long: `Score someone else's distances or codes. FILE (.npz, .mat or .h5) holds

  distances                        queries × gallery, smaller ranks first; or
  query_codes, gallery_codes       a column per bit, 0/1 or ±1
  query_labels, gallery_labels     vectors, or a column per class
  query_cameras, gallery_cameras   optional: they turn on the market ignore rule`,
		Example: `  ranklab eval ranking.npz
  ranklab eval ranking.npz --set protocol.ap=trapezoid --set protocol.k=100 --json`,
		Args: cobra.ExactArgs(1),
	}
	settings := cmd.Flags().StringArray("set", nil, "`protocol.name=value`, for ap, k, divisor or camera_rule (repeatable)")
	seed := cmd.Flags().Uint64("seed", 0, "seed of the order of ties")
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		result, err := experiments.Evaluate(cmd.Context(), args[0], *settings, *seed)
		if err != nil {
			return err
		}
		return printRun(cmd, result, *asJSON)
	}
	return cmd
}
