package report

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"ranklab/experiments"
	"ranklab/experiments/report/internal/sheet"
	"ranklab/internal/atomicfile"
)

// captioned is a figure with the words that go under it.
type captioned struct {
	Figure
	words    *Frame // the figure's own, to be filled in
	title    string
	setup    string
	cautions []string
}

// sketch settles the panels and curves of any figure but the ranked pictures.
func (o Output) sketch(results []*experiments.Result) (*sketch, error) {
	if o.Against != "" {
		return o.Style.against(results, o.Against)
	}
	return o.Style.curves(results, o.Figure)
}

// CurveLabels returns the labels of the curves that these runs give, finished or not.
func (o Output) CurveLabels(results []*experiments.Result) (labels []string) {
	k, err := o.sketch(results)
	for i := 0; err == nil && i < len(k.panels); i++ { // Check reports why there are none
		for _, row := range k.panels[i].Rows {
			labels = append(labels, row.words())
		}
	}
	return labels
}

// rankedRows returns the one or two runs of the ranked pictures as the style orders and names them.
func (o Output) rankedRows(results []*experiments.Result) (t Table, err error) {
	tables := []Table{{Runs: results, Rows: rowPerRun(results, true)}}
	err = o.Style.arrange(tables)
	return tables[0], cmp.Or(err, o.rankedOptions().filled().check(results))
}

func (o Output) rankedOptions() RankedOptions {
	o.Ranked.Inches = cmp.Or(o.Style.float().Inches, o.Ranked.Inches)
	return o.Ranked
}

func (o Output) figure(ctx context.Context, runner *experiments.Runner, results []*experiments.Result) (captioned, error) {
	if o.Figure == Ranked {
		return o.rankedFigure(ctx, runner, results)
	}
	return o.curveFigure(results)
}

func (o Output) curveFigure(results []*experiments.Result) (c captioned, err error) {
	k, err := o.sketch(results)
	if err != nil {
		return c, err
	}
	f, err := k.figure()
	if err != nil {
		return c, err
	}
	for _, label := range slices.Backward(o.Legend) { // an empty series is not drawn
		f.Plots[0].Series = slices.Insert(f.Plots[0].Series, 0, Series{Label: label})
	}
	return captioned{f, &f.Frame, f.Y + " against " + f.X, k.setup(), k.cautions()}, nil
}

func (o Output) rankedFigure(ctx context.Context, runner *experiments.Runner, results []*experiments.Result) (c captioned, err error) {
	t, err := o.rankedRows(results)
	if err != nil {
		return c, err
	}
	options, runs := o.rankedOptions(), make([]*experiments.Result, len(t.Rows))
	for i, row := range t.Rows {
		if runs[i] = row.runs[0]; o.Ranked.Labels == nil {
			options.Labels = append(options.Labels, row.words())
		}
	}
	f, err := RankedPictures(ctx, runner, runs, options)
	if err != nil {
		return c, err
	}
	warnings := footnotes(runs)
	return captioned{f, &f.Frame, "Queries and their first results", strings.TrimSuffix(f.Caption, withNotes(".", warnings)[1:]),
		slices.Concat(warnings, t.markLegend())}, nil
}

// writeFigure writes the picture with its words below it, or bare with them in a float beside it.
func (o Output) writeFigure(ctx context.Context, runner *experiments.Runner, path string, results []*experiments.Result, commands []string) error {
	if o.Float != "" && o.Style.Width == "" {
		if o.Style.Width = "column"; o.Figure == Ranked || slices.ContainsFunc(results, func(run *experiments.Result) bool { return !sameData(run, results[0]) }) {
			o.Style.Width = "page"
		}
	}
	c, err := o.figure(ctx, runner, results)
	if err != nil {
		return err
	}
	float, notes := o.Style.float(), slices.Concat(o.Style.setupNotes(c.setup, results), c.cautions)
	c.words.Inches, c.words.Caption = float.Inches, withNotes(cmp.Or(sheet.PlainText(float.OwnCaption), c.setup), notes)
	if o.Float == "" {
		return WriteFigure(path, c.Figure, commands...)
	}
	description := append([]string{c.words.Caption}, commands...)
	c.words.Caption = ""
	if err := WriteFigure(path, c.Figure, description...); err != nil {
		return err
	}
	text := Document{Commands: commands}.latexHead("graphicx") + "\n" + float.Figure(filepath.ToSlash(o.Float), c.title, c.setup, notes)
	return atomicfile.WriteBytes(floatPath(path), []byte(text))
}

// floatPath returns where the float of a picture is written.
func floatPath(picture string) string {
	return strings.TrimSuffix(picture, filepath.Ext(picture)) + ".tex"
}
