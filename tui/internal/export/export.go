// Package export asks what to write and where, and has package report write it.
package export

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ranklab/data"
	"ranklab/experiments"
	"ranklab/experiments/bundle"
	"ranklab/experiments/report"
	"ranklab/internal/outside"
	"ranklab/tui/internal/lab"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/task"
	"ranklab/tui/internal/widget/browser"
	"ranklab/tui/internal/widget/dialog"
	"ranklab/tui/internal/widget/picker"
)

// Dialogs leads the user through an export.
type Dialogs struct {
	Desk    *lab.Desk
	Work    *lab.Work
	Styling *Styling
}

// Form is one thing that can be exported.
type Form struct {
	picker.Item
	// File is the name to offer, and Endings the endings that it may have.
	File    string
	Endings []string
	// Write runs in the background.
	Write func(ctx context.Context, path string) error

	instead func() // if set, it is called in place of writing a file
}

// FigureEndings are those of a figure.
var FigureEndings = []string{".pdf", ".svg", ".png"}

// Peers exports the current run with the finished runs shown beside it.
func (d Dialogs) Peers(shown *lab.Runs) {
	var runs []*experiments.Result
	for _, peer := range shown.Peers(shown.PeersShown) {
		runs = append(runs, peer.Result)
	}
	d.Runs(outside.Short(shown.Current.Method), runs)
}

// Runs exports any runs, to a file named after their data and a word. The forms
// that hold one run take the first.
func (d Dialogs) Runs(word string, runs []*experiments.Result) {
	if len(runs) == 0 {
		return
	}
	style := Form{Item: picker.Item{Group: "Table", Name: "style…", Summary: "rows, decimals, caption, width and more; for figures too"},
		instead: func() { d.editStyle(runs, "", func() { d.Runs(word, runs) }) }}
	forms := d.Forms(word, runs)
	d.Choose(look.Count(len(runs), "run"), slices.Insert(forms, slices.IndexFunc(forms, func(f Form) bool { return f.Group != style.Group }), style))
}

// Forms lists what runs can be exported as.
func (d Dialogs) Forms(word string, runs []*experiments.Result) []Form {
	stem, runner, style := data.NameFor(runs[0].DataName+"-"+word), d.Work.Runner, d.Styling.of(runs)
	export := func(item picker.Item, file string, endings []string, shown []*experiments.Result, options report.Output) Form {
		if options.Style = style; len(shown) < len(runs) {
			options.Style.Rows, options.Style.Base = nil, "" // they may name runs that are left out
		}
		return Form{Item: item, File: stem + file, Endings: endings, Write: func(ctx context.Context, path string) error {
			return report.Write(ctx, runner, path, shown, options)
		}}
	}
	form := func(group, name, summary, file string, endings []string, runs []*experiments.Result, figure report.FigureKind) Form {
		return export(picker.Item{Group: group, Name: name, Summary: summary}, file, endings, runs, report.Output{Figure: figure})
	}
	tables := []string{".tex", ".md", ".csv", ".json", ".html"}
	forms := []Form{
		form("Table", "LaTeX", ".tex, with booktabs and the best in bold", ".tex", tables, runs, ""),
		form("Table", "Markdown", ".md", ".md", tables, runs, ""),
		form("Table", "CSV", ".csv, for a spreadsheet", ".csv", tables, runs, ""),
		form("Table", "JSON", ".json, with every score and the trace", ".json", tables, runs, ""),
	}
	for _, kind := range report.FigureKinds() {
		figure := form("Figure", string(kind), ".pdf, .svg or .png", "-"+string(kind)+".pdf", FigureEndings, runs, kind)
		if err := report.CanDraw(runs, kind); err != nil {
			figure.WhyNot = err.Error()
		}
		forms = append(forms, figure)
	}
	for _, name := range report.Variables(runs) {
		item := picker.Item{Group: "Figure", Name: "against " + name, Summary: "the main metric, with error bands"}
		forms = append(forms, export(item, "-"+data.NameFor(name)+".pdf", FigureEndings, runs, report.Output{Against: name}))
	}
	return append(forms,
		form("Figure", "ranked", "queries with their ranked pictures, for the first run or two", "-ranked.pdf", FigureEndings, runs[:min(len(runs), 2)], report.Ranked),
		form("More", "report", ".html, one page with all tables and figures", ".html", tables, runs, ""),
		Form{Item: picker.Item{Group: "More", Name: "bundle", Summary: ".zip of the runs, without data, for someone to import and verify"},
			File: stem + ".zip", Endings: []string{".zip"}, Write: func(ctx context.Context, path string) error {
				_, err := bundle.Write(ctx, runner, path, runs)
				return err
			}},
		form("More", "arrays", ".npz: codes and distances of the first run, "+outside.Short(runs[0].Method), ".npz", []string{".npz"}, runs[:1], ""),
		form("More", "spec", ".toml of the first run, for ranklab run --spec", ".toml", []string{".toml"}, runs[:1], ""))
}

// Spec saves a run's spec, which is the last of its forms.
func (d Dialogs) Spec(run *experiments.Result) {
	forms := d.Forms(outside.Short(run.Method), []*experiments.Result{run})
	d.ask(forms[len(forms)-1])
}

// Choose offers forms of something.
func (d Dialogs) Choose(what string, forms []Form) {
	var items []picker.Item
	for _, form := range forms {
		items = append(items, form.Item)
	}
	d.Desk.Open(picker.One("Export "+what, items, "", func(name string) {
		if form := forms[slices.IndexFunc(forms, func(f Form) bool { return f.Name == name })]; form.instead != nil {
			form.instead()
		} else {
			d.ask(form)
		}
	}))
}

func (d Dialogs) ask(form Form) {
	endings := strings.Join(form.Endings, ", ")
	help := "It goes in " + d.Desk.Dir + ", unless you give a path."
	if len(form.Endings) > 1 {
		help += " The ending picks the format: " + endings + "."
	}
	d.Desk.Open(dialog.Ask("Save as", help, form.File, func(name string) error {
		if strings.TrimSpace(name) == "" {
			return errors.New("give the file a name")
		}
		path := browser.Resolve(d.Desk.Dir, name)
		if filepath.Ext(name) == "" {
			path += filepath.Ext(form.File)
		}
		if !slices.Contains(form.Endings, strings.ToLower(filepath.Ext(path))) {
			return fmt.Errorf("the name must end in %s", endings)
		}
		d.write(form, path, false)
		return nil
	}))
}

func (d Dialogs) write(form Form, path string, replace bool) {
	taken := false
	d.Work.Start(&lab.Job{Title: "writing " + filepath.Base(path)}, func(ctx context.Context, _ *task.Task) error {
		if _, err := os.Lstat(path); err == nil && !replace {
			taken = true
			return nil
		}
		return form.Write(ctx, path)
	}, func(err error) {
		if taken {
			d.Desk.Open(&dialog.Confirm{Title: "Replace", Question: "There is a file " + path + ".\nReplace it?", Verb: "replace", Yes: func() { d.write(form, path, true) }})
		} else if !d.Desk.Fail("Nothing was exported", err) {
			d.Desk.Say(look.Good, "Wrote "+filepath.Base(path)+" in "+filepath.Dir(path))
		}
	})
}
