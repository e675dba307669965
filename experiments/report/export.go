package report

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/internal/usage"
)

var errNoRuns = usage.Errorf("there is no run to export")

// Endings lists the file endings that Export knows.
func Endings() []string {
	return []string{".tex", ".md", ".csv", ".json", ".html", ".pdf", ".svg", ".png", ".npz", ".toml"}
}

func ending(path string) string { return strings.ToLower(filepath.Ext(path)) }

func isFigure(kind string) bool { return kind == ".pdf" || kind == ".svg" || kind == ".png" }

// ExportOptions holds the choices that some endings have. The zero value is
// ready to use.
type ExportOptions struct {
	// Figure picks the curve of a .pdf, .svg or .png file; see Curves.
	Figure FigureKind
	// Split picks the split of a .npz file, counting from the run's first.
	Split int
	// Ranked holds the choices of the figure Ranked.
	Ranked RankedOptions
}

// Export writes results in the form that the path's ending names. The file is
// whole or absent, and holds the protocol, the seed and the commands that make it
// again. It never replaces a file that the runs read. A .npz or .toml file takes one
// run. The runner may be nil, except for .npz, which restores the model.
func Export(ctx context.Context, runner *experiments.Runner, path string, results []*experiments.Result, options ExportOptions) (err error) {
	results = slices.Concat(groups(results)...)
	if err := checkExport(path, results, options); err != nil {
		return err
	}
	if runner == nil {
		if runner, err = experiments.NewRunner(experiments.Config{}); err != nil {
			return err
		}
	}
	var runs []experiments.Summary
	for _, result := range results {
		runs = append(runs, result.Summary)
	}
	return runner.WriteOutput(ctx, path, runs, func(path string) error { return export(ctx, runner, path, results, options) })
}

func export(ctx context.Context, runner *experiments.Runner, path string, results []*experiments.Result, options ExportOptions) error {
	commands := append(Commands(results), exportCommand(path, results, options))
	switch kind := ending(path); kind {
	case ".tex", ".md":
		return Document{Sections: []Section{{Tables: Tables(results)}}, Commands: commands}.Write(path)
	case ".html":
		return fullReport(results, commands).Write(path)
	case ".csv":
		return writeCSV(path, results)
	case ".json":
		return writeJSON(path, results, commands)
	case ".toml":
		return experiments.WriteSpec(path, results[0].Spec)
	case ".npz":
		return writeArrays(ctx, runner, path, results[0], options.Split, commands)
	}
	if options.Figure == Ranked {
		figure, err := RankedPictures(ctx, runner, results, options.Ranked)
		if err != nil {
			return err
		}
		return WriteFigure(path, figure, commands...)
	}
	figure, err := Curves(results, options.Figure)
	if err != nil {
		return err
	}
	return WriteFigure(path, figure, commands...)
}

func checkExport(path string, results []*experiments.Result, options ExportOptions) error {
	kind := ending(path)
	switch {
	case !slices.Contains(Endings(), kind):
		return usage.Errorf("cannot tell what to write to %s: end its name in one of %s", path, strings.Join(Endings(), " "))
	case len(results) == 0:
		return errNoRuns
	case len(results) > 1 && (kind == ".npz" || kind == ".toml"):
		return usage.Errorf("a %s file holds one run, and %d were given", kind, len(results))
	case (kind == ".npz" || kind == ".toml") && isTuned(results[0]):
		return usage.Errorf("%s joins the winners of a sweep, which are runs of their own: export one of those", results[0].ID)
	}
	return options.Figure.check()
}

// exportCommand names the runs that the store keeps: those that began training.
func exportCommand(path string, results []*experiments.Result, options ExportOptions) string {
	args := []string{"export"}
	for _, run := range results {
		if run.ID != "" && run.Status != experiments.Limit {
			args = append(args, run.ID)
		}
	}
	args = append(args, "--out", filepath.Base(path))
	if options.Figure != "" && isFigure(ending(path)) {
		args = append(append(args, "--figure", string(options.Figure)), options.Ranked.args()...)
	}
	if options.Split != 0 && ending(path) == ".npz" {
		args = append(args, "--split", fmt.Sprint(options.Split))
	}
	return Command(args...)
}

// fullReport has each group's tables and figures, then every run's settings.
func fullReport(results []*experiments.Result, commands []string) Document {
	d := Document{Title: "ranklab report", Commands: commands}
	for _, runs := range groups(results) {
		lead := leadOf(runs)
		d.Sections = append(d.Sections, Section{Title: lead.DataName + ", " + lead.Protocol, Tables: Tables(runs), Figures: figuresOf(runs)})
		var reported []Table
		for _, t := range Reported() {
			shared := slices.ContainsFunc(runs, func(run *experiments.Result) bool {
				return slices.ContainsFunc(t.Rows, func(row Row) bool { return row.Method == run.Method })
			})
			if shared && lead.Layout != "" && t.Source.Layout == lead.Layout {
				reported = append(reported, t)
			}
		}
		if len(reported) > 0 {
			d.Sections = append(d.Sections, Section{Title: "Reported on " + reported[0].Source.Data, Tables: reported})
		}
	}
	listing := [][]string{{"run", "status", "ID", "parameters"}}
	for i, label := range groupLabels(results) {
		listing = append(listing, []string{label, string(statusOf(results[i])), results[i].ID, paramsText(results[i])})
	}
	d.Sections = append(d.Sections, Section{Title: "Runs", Text: Remarks(results), Listing: listing})
	return d
}

// figuresOf returns the usual figures that the runs can give, for each code length.
func figuresOf(runs []*experiments.Result) (figures []Figure) {
	sets := [][]*experiments.Result{runs}
	if hasSeveralLengths(runs) {
		sets = nil
		for _, bits := range lengthsOf(runs) {
			sets = append(sets, slices.DeleteFunc(slices.Clone(runs), func(run *experiments.Result) bool {
				return bitsOf(run) != bits && bitsOf(run) != 0
			}))
		}
	}
	for _, kind := range UsualFigures(leadOf(runs).Protocol) {
		for _, set := range sets {
			if figure, err := Curves(set, kind); err == nil {
				figures = append(figures, figure)
			}
		}
	}
	return figures
}

// paramsText words all of a run's parameters, with the numbers behind auto.
func paramsText(run *experiments.Result) string {
	if isTuned(run) {
		return "chosen inside each split"
	}
	params := paramsOf(run)
	var words []string
	for _, name := range slices.Sorted(maps.Keys(params)) {
		word := name + "=" + algos.FormatValue(params[name])
		if value, resolved := run.Resolved[name]; resolved {
			word += fmt.Sprintf(" (%.5g)", value)
		}
		words = append(words, word)
	}
	return strings.Join(words, ", ")
}
