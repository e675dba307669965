package cli

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ranklab/experiments/report"
	"ranklab/internal/usage"
)

// rankedFlags are export's flags for the ranked pictures.
type rankedFlags struct {
	cmd     *cobra.Command
	options report.RankedOptions
}

func addRankedFlags(cmd *cobra.Command) *rankedFlags {
	f := &rankedFlags{cmd: cmd}
	cmd.Flags().StringSliceVar(&f.options.Queries, "queries", nil, "for ranked pictures: the queries' `names`, or spread (default), best, worst, wins or losses")
	cmd.Flags().IntVar(&f.options.Count, "count", 4, "for ranked pictures: how many queries to pick")
	cmd.Flags().IntVar(&f.options.Top, "top", 10, "for ranked pictures: results per query")
	return f
}

// apply hands the flags to an export, unless they would have no effect on it.
func (f *rankedFlags) apply(to *report.Output, out string) error {
	switch {
	case to.Figure != report.Ranked && slices.ContainsFunc([]string{"queries", "count", "top"}, f.cmd.Flags().Changed):
		return usage.Errorf("--queries, --count and --top belong to --figure ranked")
	case to.Figure != report.Ranked:
		return nil
	case !slices.Contains([]string{".pdf", ".svg", ".png"}, strings.ToLower(filepath.Ext(out))):
		return usage.Errorf("the ranked pictures are written as .pdf, .svg or .png")
	case f.options.Count < 1 || f.options.Top < 1:
		return usage.Errorf("--count and --top must be 1 or more")
	}
	to.Ranked = f.options
	to.Ranked.Split = to.Split
	return nil
}
