package reproduce

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"ranklab/experiments"
	"ranklab/experiments/report"
	"ranklab/internal/atomicfile"
)

// Index is the page that Write leaves in its folder.
const Index = "index.html"

// part builds one table or figure of a paper, once the results are in.
type part func() content

type content struct {
	title string
	text  []string
	// name begins the names of the files that hold the tables and the runs.
	name    string
	runs    []*experiments.Result
	tables  []report.Table
	figures []figure
}

type figure struct {
	name string
	report.Figure
}

func (c *content) add(runs []*experiments.Result, figures []figure) {
	c.runs, c.figures = slices.Concat(c.runs, runs), append(c.figures, figures...)
}

// curves returns a figure of the runs, or none if they lack that curve.
func curves(name string, runs []*experiments.Result, kind report.FigureKind) []figure {
	if lines, err := report.Curves(runs, kind); err == nil {
		return []figure{{name, lines}}
	}
	return nil
}

func reportedTables(paper string, number int) []report.Table {
	return slices.DeleteFunc(report.Reported(), func(t report.Table) bool { return t.Source.Paper != paper || t.Source.Number != number })
}

func beside(measured []report.Table, reported report.Table) []report.Table {
	for i, t := range measured {
		measured[i] = t.Beside(reported)
	}
	return measured
}

// Write takes a result for each of Specs, in order, and returns the verdicts. In
// dir it leaves the index as HTML and Markdown, the verdicts as JSON, each table
// as LaTeX and CSV, and each figure as PDF and SVG.
func (s *Study) Write(ctx context.Context, dir string, results []*experiments.Result) ([]Claim, error) {
	if len(results) != len(s.runs) {
		return nil, fmt.Errorf("the study has %d runs, and %d results were given", len(s.runs), len(results))
	}
	for i, result := range results {
		*s.runs[i] = *result
		s.runs[i].Label = experiments.Label{} // a name given elsewhere would hide the paper's
	}
	claims := make([]Claim, len(s.claims))
	for i, judge := range s.claims {
		claims[i] = judge()
	}
	commands := []string{s.command(dir)}
	index := report.Document{Title: strings.ToUpper(s.request.Paper) + " on " + s.runs[0].DataName, Commands: commands,
		Sections: []report.Section{s.verdicts(claims)}}
	// The study's runner has read all of its data, and so knows what must not be replaced.
	save := func(name string, write func(path string) error) error {
		return s.runner.WriteOutput(ctx, filepath.Join(dir, name), nil, write)
	}
	for _, build := range s.parts {
		section, err := build().write(ctx, s.runner, save, commands)
		if err != nil {
			return claims, err
		}
		index.Sections = append(index.Sections, section)
	}
	if err := save("verdicts.json", func(path string) error { return s.writeVerdicts(path, dir, claims) }); err != nil {
		return claims, err
	}
	if err := save("index.md", index.Write); err != nil {
		return claims, err
	}
	return claims, save(Index, index.Write)
}

// Caption gives the data, protocol, splits and seed of a study that has been written.
func (s *Study) Caption() string {
	caption := captionOf(slices.DeleteFunc(slices.Clone(s.runs), func(run *experiments.Result) bool { return run.Features != s.runs[0].Features }))
	return caption + choose(s, "", " · quick form")
}

func (s *Study) verdicts(claims []Claim) report.Section {
	section := report.Section{Title: "The paper's claims", Listing: [][]string{{"claim", "verdict", "evidence"}}, Files: []string{"verdicts.json"}}
	own, _ := report.Compare(s.runs[0], s.runs[0], s.runs[0].KeyMetrics()[0]) // which kind of test the data gets
	section.Text = []string{
		s.Caption() + ".",
		"A claim held if every comparison behind it is won beyond noise, and did not hold if any is lost beyond noise " +
			"(paired sign-flip test, Holm-corrected, p < 0.05). " + own.Reach() +
			" The verdicts are about this implementation on this data, not about the paper's own experiments.",
	}
	if s.request.Tune > 0 {
		section.Text = append(section.Text, fmt.Sprintf("Claims about methods are judged on tuned scores: each method had %d validation trials inside each split.", s.request.Tune))
	}
	for _, method := range slices.Sorted(maps.Keys(s.unfed)) {
		section.Text = append(section.Text, "Left out: "+s.unfed[method]+".")
	}
	for _, note := range s.runs[0].Notes { // those on the data and the protocol are in every run
		if !slices.ContainsFunc(s.runs, func(run *experiments.Result) bool { return isDone(run) && !slices.Contains(run.Notes, note) }) {
			section.Text = append(section.Text, "Note: "+note)
		}
	}
	for _, claim := range claims {
		section.Listing = append(section.Listing, []string{claim.Statement, string(claim.Verdict), claim.Evidence})
	}
	return section
}

func (s *Study) writeVerdicts(path, dir string, claims []Claim) error {
	text, err := json.MarshalIndent(struct {
		Format  int     `json:"format"`
		Paper   string  `json:"paper"`
		Caption string  `json:"caption"`
		Command string  `json:"command"`
		Claims  []Claim `json:"claims"`
	}{1, s.request.Paper, s.Caption(), s.command(dir), claims}, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, append(text, '\n'))
}

// write writes a part's own files, and returns its section of the index.
func (c content) write(ctx context.Context, runner *experiments.Runner, save func(string, func(string) error) error, commands []string) (section report.Section, err error) {
	section = report.Section{Title: c.title, Text: c.text, Tables: c.tables}
	file := func(name string, write func(path string) error) {
		if err == nil {
			section.Files, err = append(section.Files, name), save(name, write)
		}
	}
	if len(c.runs) > 0 {
		if len(c.tables) > 0 {
			file(c.name+".tex", report.Document{Sections: []report.Section{section}, Commands: commands}.Write)
		}
		file(c.name+".csv", func(path string) error { return report.Export(ctx, runner, path, c.runs, report.ExportOptions{}) })
	}
	for _, f := range c.figures {
		section.Figures = append(section.Figures, f.Figure)
		for _, ending := range []string{".pdf", ".svg"} {
			file(f.name+ending, func(path string) error { return report.WriteFigure(path, f.Figure, commands...) })
		}
	}
	return section, err
}
