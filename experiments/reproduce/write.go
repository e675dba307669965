package reproduce

import (
	"context"
	"encoding/json"
	"fmt"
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
	for _, build := range s.parts {
		section, err := build().write(ctx, dir, commands)
		if err != nil {
			return claims, err
		}
		index.Sections = append(index.Sections, section)
	}
	if err := s.writeVerdicts(dir, claims); err != nil {
		return claims, err
	}
	if err := index.Write(filepath.Join(dir, "index.md")); err != nil {
		return claims, err
	}
	return claims, index.Write(filepath.Join(dir, Index))
}

// Caption gives the data, protocol, splits and seed of a study that has been written.
func (s *Study) Caption() string {
	caption := captionOf(slices.DeleteFunc(slices.Clone(s.runs), func(run *experiments.Result) bool { return run.Features != s.runs[0].Features }))
	return caption + choose(s, "", " · quick form")
}

func (s *Study) verdicts(claims []Claim) report.Section {
	section := report.Section{Title: "The paper's claims", Listing: [][]string{{"claim", "verdict", "evidence"}}, Files: []string{"verdicts.json"}}
	section.Text = append([]string{
		s.Caption() + ".",
		"A claim held if every comparison behind it is won beyond noise, and did not hold if any is lost beyond noise " +
			"(exact sign-flip test over the splits, Holm-corrected, p < 0.05). " + report.Overlap +
			" The verdicts are about this implementation on this data, not about the paper's own experiments.",
	}, s.leftOut...)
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

func (s *Study) writeVerdicts(dir string, claims []Claim) error {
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
	return atomicfile.WriteBytes(filepath.Join(dir, "verdicts.json"), append(text, '\n'))
}

// write writes a part's own files, and returns its section of the index.
func (c content) write(ctx context.Context, dir string, commands []string) (section report.Section, err error) {
	section = report.Section{Title: c.title, Text: c.text, Tables: c.tables}
	file := func(name string, write func(path string) error) {
		if err == nil {
			err = ctx.Err()
		}
		if err == nil {
			section.Files, err = append(section.Files, name), write(filepath.Join(dir, name))
		}
	}
	if len(c.runs) > 0 {
		if len(c.tables) > 0 {
			file(c.name+".tex", report.Document{Sections: []report.Section{section}, Commands: commands}.Write)
		}
		file(c.name+".csv", func(path string) error { return report.Export(ctx, nil, path, c.runs, report.ExportOptions{}) })
	}
	for _, f := range c.figures {
		section.Figures = append(section.Figures, f.Figure)
		for _, ending := range []string{".pdf", ".svg"} {
			file(f.name+ending, func(path string) error { return report.WriteFigure(path, f.Figure, commands...) })
		}
	}
	return section, err
}
