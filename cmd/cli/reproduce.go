package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"ranklab/experiments"
	"ranklab/experiments/compare"
	"ranklab/experiments/reproduce"
	"ranklab/internal/safetext"
	"ranklab/internal/usage"
)

func newReproduceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reproduce dhpe|tprl --data D --out DIR",
		Short: "Make a paper's tables and figures, and test its claims",
		Long: `Make every table and figure of a paper on the given data, with the reported
figures beside the measured ones, and say of each claim whether it held.
Finished runs are stored, so the same command resumes.`,
		Example: `  ranklab reproduce dhpe --data demo-landmarks --out dhpe-demo --quick
  ranklab reproduce tprl --data VIPeR --features lomo+gog --out tprl-viper
  ranklab reproduce dhpe --data photos.npz --out dhpe-photos --slurm --partition short`,
		ValidArgs: reproduce.Papers(),
	}
	flags, cluster := addSpecFlags(cmd), addSlurmFlags(cmd)
	cmd.Flags().Lookup("splits").Usage = "`number` of seeded splits, or auto (default 10, or 2 with --quick)"
	tune := addTuneFlag(cmd)
	out := cmd.Flags().StringP("out", "o", "", "the `folder` to write to")
	quick := cmd.Flags().Bool("quick", false, "fewer splits, code lengths and parameter values: a preview, too small for verdicts")
	cmd.RunE = withRunner(func(cmd *cobra.Command, runner *experiments.Runner, args []string) error {
		if len(args) != 1 || *out == "" {
			return usage.Errorf("give one paper, dhpe or tprl, and --out DIR")
		}
		base, err := flags.spec()
		if err != nil {
			return err
		}
		study, err := planStudy(cmd, runner, reproduce.Request{Paper: args[0], Base: base, Set: flags.set, Quick: *quick, AutoSplits: flags.splits.auto, Tune: *tune}, *out, !cluster.on)
		if err != nil {
			return err
		}
		results, whole, failures := runStudy(cmd, runner, study, cluster)
		if !whole {
			return failures
		}
		claims, err := study.Write(cmd.Context(), *out, results)
		if err != nil {
			return errors.Join(failures, err)
		}
		defer fmt.Fprintln(cmd.ErrOrStderr(), "wrote", safetext.Line(filepath.Join(*out, reproduce.Index)))
		if flags.json {
			return errors.Join(failures, printJSON(cmd, claims))
		}
		printClaims(cmd, study.Caption(), claims)
		return failures
	})
	return cmd
}

// runStudy carries out a study's runs, and then its tuning. Whole says that all of them
// have ended, even if some have failed.
func runStudy(cmd *cobra.Command, runner *experiments.Runner, study *reproduce.Study, cluster *slurmFlags) (results []*experiments.Result, whole bool, failures error) {
	plan, err := compare.Of(cmd.Context(), runner, study.Specs(), 0, nil)
	if err != nil {
		return nil, false, err
	}
	tuning, err := study.Tuning(cmd.Context(), nil)
	if err != nil {
		return nil, false, err
	}
	results, failures = runPlan(cmd, runner, plan, false, cluster)
	if whole = len(results) == plan.Len(); whole && tuning != nil {
		tuned, err := runPlan(cmd, runner, tuning, false, cluster)
		whole, failures = len(tuned) == tuning.Len(), cmp.Or(err, failures)
		study.UseTuned(tuned)
	}
	if !whole {
		printNotes(cmd, "finished runs are stored: the same command resumes")
	}
	return results, whole, failures
}

// planStudy makes every check that precedes training, and says how much there is to do.
func planStudy(cmd *cobra.Command, runner *experiments.Runner, request reproduce.Request, dir string, local bool) (*reproduce.Study, error) {
	monitor, stop := follow(cmd, "estimating")
	study, err := reproduce.New(cmd.Context(), runner, request, monitor)
	if err == nil {
		err = os.MkdirAll(dir, 0o777)
	}
	var estimate reproduce.Estimate
	if err == nil {
		estimate, err = study.Estimate(cmd.Context(), runner, local, monitor)
	}
	stop()
	if err != nil {
		return nil, err
	}
	text := fmt.Sprintf("%d runs, %d of them already stored; %d splits to train", estimate.Runs, estimate.Stored, estimate.Splits)
	if estimate.Time > 90*time.Second {
		text += fmt.Sprintf(", estimated at %.0f min", estimate.Time.Minutes())
	} else if estimate.Time > 0 {
		text += fmt.Sprintf(", estimated at %.0f s", max(1, estimate.Time.Seconds()))
	}
	if estimate.Trials > 0 {
		text += fmt.Sprintf("; then up to %d fits to tune", estimate.Trials)
	}
	printNotes(cmd, text)
	return study, nil
}

func printClaims(cmd *cobra.Command, caption string, claims []reproduce.Claim) {
	const indent = 14
	out := cmd.OutOrStdout()
	fmt.Fprintln(out, ansi.Wrap(safetext.Line(caption), printWidth, ""))
	for _, claim := range claims {
		evidence := ansi.Wrap(safetext.Line(claim.Evidence), printWidth-indent, "")
		text := strings.ReplaceAll(claim.Statement+"\n"+evidence, "\n", "\n"+strings.Repeat(" ", indent))
		fmt.Fprintf(out, "\n%-*s%s\n", indent, claim.Verdict, text)
	}
}
