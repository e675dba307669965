package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"ranklab/experiments"
	"ranklab/experiments/slurm"
	"ranklab/internal/safetext"
)

func newJobsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "jobs",
		Short: "List, cancel or resubmit the batches sent to Slurm",
		Example: `  ranklab jobs
  ranklab jobs resubmit 3fa91c07be21 --time 2:00:00`,
		Args: noSubcommand,
	}
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = withCluster(func(cmd *cobra.Command, cluster *slurm.Cluster, _ []string) error {
		batches, err := cluster.Batches(cmd.Context())
		if *asJSON {
			return errors.Join(err, printJSON(cmd, append([]slurm.Batch{}, batches...)))
		}
		for _, batch := range batches {
			printBatch(cmd, batch)
		}
		return err
	})
	cancel := &cobra.Command{Use: "cancel BATCH", Short: "Cancel a batch's tasks", Args: cobra.ExactArgs(1),
		RunE: withCluster(func(cmd *cobra.Command, cluster *slurm.Cluster, args []string) error {
			return cluster.Cancel(cmd.Context(), args[0])
		})}
	var options slurm.Options
	resubmit := &cobra.Command{Use: "resubmit BATCH", Short: "Submit a batch's failed and lost tasks again", Args: cobra.ExactArgs(1),
		Long: "Submit a batch's failed and lost tasks again. Any Slurm flag replaces all of the batch's earlier ones.",
		RunE: withCluster(func(cmd *cobra.Command, cluster *slurm.Cluster, args []string) error {
			if changedSbatchFlag(cmd) == "" {
				return cluster.Resubmit(cmd.Context(), args[0], nil)
			}
			return cluster.Resubmit(cmd.Context(), args[0], &options)
		})}
	addSbatchFlags(resubmit, &options)
	cmd.AddCommand(cancel, resubmit)
	return cmd
}

func withCluster(do func(*cobra.Command, *slurm.Cluster, []string) error) func(*cobra.Command, []string) error {
	return withRunner(func(cmd *cobra.Command, runner *experiments.Runner, args []string) error {
		return do(cmd, slurm.New(runner), args)
	})
}

func printBatch(cmd *cobra.Command, batch slurm.Batch) {
	out := cmd.OutOrStdout()
	fmt.Fprintf(out, "%s  %s  %s: %s\n", batch.ID, batch.Created.Local().Format(time.DateTime), safetext.Line(batch.Title), batch.Summary())
	for _, task := range batch.Tasks {
		if task.State == slurm.Failed || task.State == slurm.Lost {
			fmt.Fprintln(out, safetext.Line(fmt.Sprintf("  %s %s: %s (%s)  %s", task.RunID, task.Spec.Method, task.State, task.Detail, task.Log)))
		}
	}
}
