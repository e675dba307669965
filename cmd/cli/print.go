package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"ranklab/experiments"
	"ranklab/experiments/report"
	"ranklab/internal/outside"
	"ranklab/internal/safetext"
)

const printWidth = 100

var fractions = report.Scale{Digits: 3}

// printRun writes one run's scores, its ID, and the numbers behind its auto values.
func printRun(cmd *cobra.Command, result *experiments.Result, asJSON bool) error {
	results := []*experiments.Result{result}
	defer printRemarks(cmd, results, asJSON)
	if asJSON {
		return printJSON(cmd, result)
	}
	var facts []string
	if result.ID != "" {
		facts = append(facts, "run "+result.ID)
	}
	if result.Code != nil {
		facts = append(facts, fmt.Sprintf("method %s, version %.8s", result.Method, result.Code.Digest))
	}
	if resolved := report.ResolvedText(result); resolved != "" {
		facts = append(facts, "resolved on the first split: "+resolved)
	}
	text := report.Text(results, printWidth)
	if len(facts) > 0 {
		text += "\n" + ansi.Wrap(safetext.Lines(strings.Join(facts, "\n")), printWidth, "") + "\n"
	}
	_, err := fmt.Fprint(cmd.OutOrStdout(), text)
	return err
}

// printTable writes the scores of runs, and their differences from the base.
func printTable(cmd *cobra.Command, results []*experiments.Result, style report.Style, asJSON bool) error {
	defer printRemarks(cmd, results, asJSON)
	if _, err := style.Tables(results); err != nil { // a stop has kept some chosen row from running
		style.Rows, style.Base = nil, ""
	}
	if asJSON {
		compared, err := style.WithDifferences(results)
		return errors.Join(err, printJSON(cmd, compared))
	}
	text, err := style.Text(results, printWidth)
	fmt.Fprint(cmd.OutOrStdout(), text)
	return err
}

// printRemarks writes the runs' notes and advice, and how many were not trained anew.
func printRemarks(cmd *cobra.Command, results []*experiments.Result, asJSON bool) {
	printNotes(cmd, report.Remarks(results)...)
	if errs, ok := cmd.ErrOrStderr().(*os.File); asJSON || !ok || !term.IsTerminal(errs.Fd()) || !printsToTerminal(cmd) {
		defer printWarnings(cmd, report.Warnings(results)...) // or else the table's footnotes are on this very screen
	}
	reused, splits := 0, 0
	for _, result := range results {
		if result.Log != "" {
			printNotes(cmd, fmt.Sprintf("`ranklab show %s --log` has what %s printed", result.ID, outside.Short(result.Method)))
		}
		if splits += result.ReusedSplits; result.Reused {
			reused++
		}
	}
	if splits > 0 {
		printNotes(cmd, fmt.Sprintf("%d of the splits came from stored runs that had fewer (--fresh trains again)", splits))
	}
	switch {
	case reused == 1 && len(results) == 1:
		printNotes(cmd, "reused from the store (--fresh trains again)")
	case reused > 0:
		printNotes(cmd, fmt.Sprintf("%d of %d runs reused from the store (--fresh trains again)", reused, len(results)))
	}
}

// printColumns writes rows of text in left-aligned columns.
func printColumns(out io.Writer, rows [][]string) {
	var widths []int
	for _, row := range rows {
		for j := range row {
			if j == len(widths) {
				widths = append(widths, 0)
			}
			if row[j] = safetext.Line(row[j]); j < len(row)-1 { // a long last cell may run on
				widths[j] = max(widths[j], ansi.StringWidth(row[j]))
			}
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for j, cell := range row {
			line.WriteString(cell + strings.Repeat(" ", 2+max(0, widths[j]-ansi.StringWidth(cell))))
		}
		fmt.Fprintln(out, strings.TrimRight(line.String(), " "))
	}
}

// printWarnings writes what casts doubt on a score to standard error.
func printWarnings(cmd *cobra.Command, warnings ...string) {
	for _, warning := range warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", safetext.Line(warning))
	}
}
