package report

import (
	"cmp"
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

// Output holds the choices that some endings have. The zero value is
// ready to use.
type Output struct {
	// Figure picks the curve of a .pdf, .svg or .png file; see Curves.
	Figure FigureKind
	// Split picks the split of a .npz file, counting from the run's first.
	Split int
	// Ranked holds the choices of the figure Ranked.
	Ranked RankedOptions
	// Against names a setting, such as bits, beta, aqe.k or train_size. The figure then
	// shows the main metric against it, and a sweep that varied it stands for its trials.
	Against string
	// Float is the name by which a LaTeX document will find a .pdf or .png figure. If it is
	// set, the picture has no caption, and a .tex file beside it holds a float with both.
	Float string
	// Style applies to tables and figures. CSV takes its rows and base, and JSON its base.
	Style Style
	// Legend gives these labels their colours and markers first, so that a method looks the
	// same in several figures. CurveLabels lists those of one.
	Legend []string
	// Commands, if any, are recorded as those that make the file again.
	Commands []string
}

// ExportOptions holds the two commonest choices of an Output.
type ExportOptions struct {
	Figure FigureKind
	Split  int
}

// Export is Write for those choices alone.
func Export(ctx context.Context, runner *experiments.Runner, path string, results []*experiments.Result, options ExportOptions) error {
	return Write(ctx, runner, path, results, Output{Figure: options.Figure, Split: options.Split})
}

// Write writes results in the form that the path's ending names. The file is
// whole or absent, and holds the protocol, the seed and the commands that make it
// again. It never replaces a file that the runs read. A .npz or .toml file takes one
// run. The runner may be nil, except for .npz, which restores the model.
func Write(ctx context.Context, runner *experiments.Runner, path string, results []*experiments.Result, options Output) (err error) {
	results = slices.Concat(groups(results)...)
	if runner == nil {
		if runner, err = experiments.NewRunner(experiments.Config{}); err != nil {
			return err
		}
	}
	if len(options.Commands) == 0 {
		options.Commands = append(Commands(results), exportCommand(path, results, options))
	}
	if options.Against != "" {
		if results, err = withTrials(runner.Store(), results, options.Against); err != nil {
			return err
		}
	}
	if err := options.Check(path, results); err != nil {
		return err
	}
	var runs []experiments.Summary
	for _, result := range results {
		runs = append(runs, result.Summary)
	}
	write := func(string) error {
		return runner.WriteOutput(ctx, path, runs, func(path string) error { return export(ctx, runner, path, results, options) })
	}
	if options.Float != "" {
		return runner.WriteOutput(ctx, floatPath(path), runs, write)
	}
	return write(path)
}

func export(ctx context.Context, runner *experiments.Runner, path string, results []*experiments.Result, options Output) error {
	commands := options.Commands
	switch kind := ending(path); kind {
	case ".tex", ".md", ".html":
		tables, err := options.Style.Tables(results)
		if err != nil {
			return err
		}
		if kind == ".html" {
			return fullReport(results, tables, commands).Write(path)
		}
		return Document{Sections: []Section{{Tables: tables}}, Commands: commands}.Write(path)
	case ".csv":
		return writeCSV(path, results, options.Style)
	case ".json":
		return writeJSON(path, results, options.Style, commands)
	case ".toml":
		return experiments.WriteSpec(path, results[0].Spec)
	case ".npz":
		return writeArrays(ctx, runner, path, results[0], options.Split, commands)
	}
	return options.writeFigure(ctx, runner, path, results, commands)
}

// Check refuses what Export would, as far as that does not depend on the scores. So it
// can be given runs that have yet to start, as Tables can.
func (o Output) Check(path string, results []*experiments.Result) error {
	if err := cmp.Or(checkExport(path, results, o), o.Style.check()); err != nil {
		return err
	}
	var err error
	switch {
	case !isFigure(ending(path)):
		_, err = o.Style.Tables(results)
	case o.Figure == Ranked:
		_, err = o.rankedRows(results)
	default:
		_, err = o.sketch(results)
	}
	return err
}

func checkExport(path string, results []*experiments.Result, options Output) error {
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
	case options.Against != "" && (options.Figure != "" || !isFigure(kind)):
		return usage.Errorf("a score against %s is a figure of its own: write it as .pdf, .svg or .png, and name no other", options.Against)
	case options.Float != "" && kind != ".pdf" && kind != ".png":
		return usage.Errorf("a float holds a .pdf or .png figure, and %s is neither", path)
	case strings.ContainsAny(filepath.ToSlash(options.Float), "%#{}\\\"~\n"):
		return usage.Errorf("LaTeX cannot read a file called %s: leave %% # { } \\ \" and ~ out of its name", options.Float)
	}
	return options.Figure.check()
}

// exportCommand names the runs that the store keeps: those that began training.
func exportCommand(path string, results []*experiments.Result, options Output) string {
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
	if options.Against != "" {
		args = append(args, "--against", options.Against)
	}
	if options.Float != "" {
		args = append(args, "--float")
	}
	if len(results) > 0 && len(results[0].Columns) > 0 && !slices.ContainsFunc(results, func(run *experiments.Result) bool { return !slices.Equal(run.Columns, results[0].Columns) }) {
		args = append(args, "--metrics", strings.Join(results[0].Columns, ","))
	}
	return Command(append(args, options.Style.args()...)...)
}

// fullReport has the tables of several data sets, each group's own tables and figures,
// and then every run's settings.
func fullReport(results []*experiments.Result, tables []Table, commands []string) Document {
	d := Document{Title: "ranklab report", Commands: commands}
	if joined := slices.DeleteFunc(slices.Clone(tables), func(t Table) bool { return len(t.parts) == 1 }); len(joined) > 0 {
		d.Sections = []Section{{Tables: joined}}
	}
	for _, runs := range groups(results) {
		lead := leadOf(runs)
		own := slices.DeleteFunc(slices.Clone(tables), func(t Table) bool { return !slices.Equal(t.Runs, runs) })
		d.Sections = append(d.Sections, Section{Title: lead.DataName + ", " + lead.Protocol, Tables: own, Figures: figuresOf(runs)})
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
		if c, err := (Output{Against: bitsParam}).curveFigure(runs); err == nil {
			c.words.Caption = withNotes(c.setup, c.cautions)
			figures = append(figures, c.Figure)
		}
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
