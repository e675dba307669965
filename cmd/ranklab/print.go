package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"ranklab/experiments"
)

// printRun writes one run's scores.
func printRun(cmd *cobra.Command, result *experiments.Result, asJSON bool) error {
	if asJSON {
		return printJSON(cmd, result)
	}
	return printTable(cmd, []*experiments.Result{result}, false)
}

// printTable writes the scores of runs that share their splits.
func printTable(cmd *cobra.Command, results []*experiments.Result, asJSON bool) error {
	if asJSON {
		return printJSON(cmd, results)
	}
	for _, r := range results {
		line := fmt.Sprintf("%-16s", r.Method)
		if bits := r.Params.Int("bits"); bits > 0 {
			line += fmt.Sprintf("%4d bits", bits)
		}
		for _, name := range experiments.KeyMetrics(r.Protocol) {
			line += fmt.Sprintf("  %s %.3f ± %.3f", name, r.Metrics[name].Mean, r.Metrics[name].Std)
		}
		fmt.Fprintf(cmd.OutOrStdout(), "%s  %.2f s %s\n", line, r.TrainSeconds, r.Error)
	}
	return nil
}
