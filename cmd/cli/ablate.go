package cli

import (
	"github.com/spf13/cobra"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/internal/outside"
	"ranklab/internal/usage"
)

func newAblateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ablate --data D --method dhpe|tprl|FILE.py",
		Short: "Run a method and its variants on the same splits",
		Example: `  ranklab ablate --data demo-landmarks --method dhpe --bits 16,64
  ranklab ablate --data demo-people --method tprl --set tau=2`,
		Args: cobra.NoArgs,
	}
	flags := addTableFlags(cmd)
	flags.addMethod("the method whose variants are run")
	cmd.RunE = withRunner(func(cmd *cobra.Command, runner *experiments.Runner, _ []string) error {
		base, err := flags.spec()
		if err != nil {
			return err
		}
		if base.Method == "" {
			return usage.Errorf("no method: give --method dhpe or --method tprl")
		}
		method, _, err := runner.Resolve(cmd.Context(), base.Method)
		if err != nil {
			return err
		}
		var names []string
		for _, variant := range algos.Variants(method) {
			names = append(names, variant.Name)
		}
		if len(names) < 2 && method.Group == algos.GroupOutside {
			return usage.Errorf(`%s lists no variants: name some settings in its class, as in variants = {"plain": {"shrink": 0}}`, outside.Short(method.Name))
		}
		if len(names) < 2 {
			return usage.Errorf("%s has no variants: use `ranklab compare` to set it beside other methods", method.Name)
		}
		return flags.runTable(runner, base, names)
	})
	return cmd
}
