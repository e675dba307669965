package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"ranklab/data"
	"ranklab/experiments"
	"ranklab/internal/safetext"
)

func newDataCheckCommand() *cobra.Command {
	var asJSON bool
	var truth string
	cmd := &cobra.Command{
		Use:   "check NAME|PATH",
		Short: "Summarise a set and look for what would spoil a score",
		Long: `Summarise a set, and make the audit that precedes every run: for leaks between the
sides, labels among the features, and values that cannot be resolved. It also lists
NaN, constant columns, duplicate and untagged rows, queries without a match, and
broken pictures. It exits with 1 if no run could use the set. Where the data's
names do not tell enough, it lists the variables and prints a dataset.toml to start from.`,
		Example: "  ranklab data check features.mat\n  ranklab data check demo-people --json",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			d, report, err := checkDataset(cmd, args[0], truth)
			if err != nil {
				return err
			}
			if !asJSON {
				printDataReport(cmd, d, report)
			} else if err := printJSON(cmd, checkedDataset{d.Name, d.Layout, d.Protocol, d.Synthetic, d.Fingerprint, report, append([]string{}, d.Notes...)}); err != nil {
				return err
			}
			return unusableData(d, report)
		},
	}
	addGroundTruthFlag(cmd, &truth)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	return cmd
}

type checkedDataset struct {
	Name        string `json:"name"`
	Layout      string `json:"layout"`
	Protocol    string `json:"protocol"`
	Synthetic   bool   `json:"synthetic"`
	Fingerprint string `json:"fingerprint"`
	data.Report
	Notes []string `json:"notes"`
}

func checkDataset(cmd *cobra.Command, ref, truth string) (*data.Dataset, data.Report, error) {
	bar := newProgress(cmd)
	defer bar.clear()
	defer followSteps(cmd)()
	options := data.Options{Progress: bar.update, GroundTruth: truth, Mapped: true}
	d, err := data.Open(cmd.Context(), ref, options)
	if err != nil {
		return nil, data.Report{}, err
	}
	report := experiments.Check(d)
	broken, err := data.CheckPictures(cmd.Context(), d, options)
	report.Findings = append(report.Findings, broken...)
	return d, report, err
}

func unusableData(d *data.Dataset, report data.Report) error {
	if i := slices.IndexFunc(report.Findings, func(f data.Finding) bool { return f.Fatal }); i >= 0 {
		return fmt.Errorf("%s cannot be used as it is: %s", d.Source, report.Findings[i].Text)
	}
	return nil
}

func printDataReport(cmd *cobra.Command, d *data.Dataset, r data.Report) {
	line := func(shown bool, name, format string, args ...any) {
		if shown {
			fmt.Fprintf(cmd.OutOrStdout(), "%-9s %s\n", name, safetext.Line(fmt.Sprintf(format, args...)))
		}
	}
	line(!d.Synthetic, "set", "%s", d.Name)
	line(d.Synthetic, "set", "%s (synthetic)", d.Name)
	line(d.Layout != "", "layout", "%s", d.Layout)
	line(true, "images", "%d", r.Images)
	line(r.Features > 0, "features", "%d", r.Features)
	line(r.Features == 0, "features", "computed from the pictures")
	line(true, "classes", "%d, of %d to %d images (median %d)", r.Classes, r.Smallest, r.Largest, r.Median)
	if g := d.GroundTruth; g != nil {
		line(true, "queries", "%d, with their matches listed; %d distractors", len(g.Queries), len(g.Distractors))
	}
	line(d.LabelSets != nil && d.GroundTruth == nil, "labels", "any number for each image")
	line(r.Cameras > 0, "cameras", "%d", r.Cameras)
	line(r.Groups > 0, "groups", "%d", r.Groups)
	line(r.Tags > 0 && !d.DenseText, "tags", "%d", r.Tags)
	line(d.DenseText, "text", "%d real values", r.Tags)
	line(d.Protocol != "", "protocol", "%s", d.Protocol)
	if r.Splits > 0 {
		s := d.Splits[0]
		line(s.Test != nil, "splits", "%d; the first has %d train and %d test images", r.Splits, len(s.Train), len(s.Test))
		line(s.Test == nil, "splits", "%d; the first has %d train, %d query and %d gallery images", r.Splits, len(s.Train), len(s.Query), len(s.Gallery))
	}
	for _, note := range d.Notes {
		line(true, "note", "%s", note)
	}
	const most = 20
	for _, finding := range r.Findings[:min(most, len(r.Findings))] {
		line(finding.Fatal, "error", "%s", finding.Text)
		line(finding.Spoils, "warning", "%s", finding.Text)
		line(!finding.Fatal && !finding.Spoils, "note", "%s", finding.Text)
	}
	line(len(r.Findings) > most, "", "and %d more, which --json lists", len(r.Findings)-most)
	line(r.Sound(), "checks", "nothing found that would spoil a score")
}
