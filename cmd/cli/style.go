package cli

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"ranklab/experiments/report"
	"ranklab/internal/safetext"
	"ranklab/internal/usage"
)

// outputFlags holds the flags that say which file a table or a figure goes to, and how it looks.
type outputFlags struct {
	out     string
	float   bool
	options report.Output
}

func addOutputFlags(cmd *cobra.Command) *outputFlags {
	f := &outputFlags{}
	flags, style := cmd.Flags(), &f.options.Style
	flags.StringVarP(&f.out, "out", "o", "", "the `file` to write")
	flags.StringVar(&f.options.Against, "against", "", "draw the main metric against this `setting`, such as bits, beta or train_size")
	flags.BoolVar(&f.float, "float", false, "write a figure without its caption, and beside it a .tex float with both")
	flags.StringArrayVar(&style.Rows, "row", nil, "`ROW` or ROW=NAME: put this row next, under that name (repeatable)")
	flags.StringVar(&style.Base, "base", "", "the `row` that the others are tested against (default: the first run's)")
	flags.Func("decimals", "`number` of digits after the point (default: by protocol)", func(text string) error {
		digits, err := strconv.Atoi(text)
		style.Decimals = &digits
		return err
	})
	flags.StringVar(&style.Unit, "unit", "", "percent or fraction (default: by protocol)")
	style.Deviations = flags.Bool("deviations", true, "show ± deviations and error bands")
	style.Significance = flags.Bool("significance", true, "mark the scores that differ from the base's beyond noise")
	style.Differences = flags.Bool("differences", true, "add the table of paired differences")
	flags.StringSliceVar(&style.Costs, "costs", nil, "further `columns`: training, code-size, query-time, or none (default: training, for one data set)")
	flags.StringVar(&style.Caption, "caption", "", "your own caption; the usual one becomes a footnote")
	flags.StringVar(&style.Label, "label", "", "the LaTeX \\label")
	flags.BoolVar(&style.Brief, "brief", false, "leave out the footnotes on how the runs were set up")
	flags.StringVar(&style.Width, "width", "", "column, page, or a length such as 12cm (default: what fits)")
	return f
}

func (f *outputFlags) exportOptions() (report.Output, error) {
	options := f.options
	if f.out == "" && (f.float || options.Against != "") {
		return options, usage.Errorf("--against and --float make a figure: give --out FILE.pdf")
	}
	if f.float {
		options.Float = f.out
	}
	return options, nil
}

func printWrote(cmd *cobra.Command, path string) {
	fmt.Fprintln(cmd.ErrOrStderr(), "wrote", safetext.Line(path))
}
