package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"ranklab/experiments"
	"ranklab/experiments/slurm"
	"ranklab/internal/usage"
)

// slurmFlags says whether a command's runs go to a cluster, and how.
type slurmFlags struct {
	on      bool
	options slurm.Options
}

func addSlurmFlags(cmd *cobra.Command) *slurmFlags {
	f := &slurmFlags{}
	cmd.Flags().BoolVar(&f.on, "slurm", false, "run as Slurm job arrays that write to the shared store")
	addSbatchFlags(cmd, &f.options)
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if name := changedSbatchFlag(cmd); name != "" && !f.on {
			return usage.Errorf("--%s is an option of --slurm", name)
		}
		return nil
	}
	return f
}

func addSbatchFlags(cmd *cobra.Command, options *slurm.Options) {
	flags := cmd.Flags()
	flags.StringVar(&options.Partition, "partition", "", "Slurm partition")
	flags.StringVar(&options.Time, "time", "", "Slurm time limit per task, such as 30:00")
	flags.StringVar(&options.Memory, "mem", "", "Slurm memory per task, such as 4G")
	flags.IntVar(&options.CPUs, "cpus", 0, "Slurm CPUs per task")
	flags.StringArrayVar(&options.Extra, "sbatch", nil, "a further sbatch `option`, such as --sbatch=--account=lab (repeatable)")
}

// changedSbatchFlag returns the name of one that was given, or "".
func changedSbatchFlag(cmd *cobra.Command) string {
	for _, name := range []string{"partition", "time", "mem", "cpus", "sbatch"} {
		if cmd.Flags().Changed(name) {
			return name
		}
	}
	return ""
}

// executor returns an executor that sends runs to the cluster, and shows their
// progress on standard error.
func (f *slurmFlags) executor(cmd *cobra.Command, runner *experiments.Runner) experiments.Executor {
	return func(ctx context.Context, specs []experiments.Spec, finished func(int, *experiments.Result)) error {
		if len(specs) == 0 {
			return nil
		}
		bar, followed := newProgress(cmd), ""
		title := fmt.Sprintf("%s on %s", cmd.Name(), specs[0].Data)
		err := slurm.New(runner).Executor(title, f.options, func(batch slurm.Batch) {
			followed = batch.ID
			bar.update("Slurm batch "+batch.ID+": "+batch.Summary(), batch.Count(slurm.Done), len(batch.Tasks))
		})(ctx, specs, finished)
		bar.clear()
		if errors.Is(err, context.Canceled) && followed != "" {
			printNotes(cmd, "the jobs go on: the same command follows them again, and `ranklab jobs cancel "+followed+"` cancels them")
		}
		return err
	}
}

// newTaskCommand returns the command that a Slurm job runs.
func newTaskCommand() *cobra.Command {
	return &cobra.Command{Use: slurm.TaskCommand, Hidden: true, DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error { return slurm.Work(cmd.Context(), args) }}
}
