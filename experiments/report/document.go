package report

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"net/url"
	"strings"
	"sync"

	"ranklab/experiments/report/internal/sheet"
	"ranklab/internal/atomicfile"
	"ranklab/internal/safetext"
	"ranklab/internal/version"
	"ranklab/themes"
)

// Document is a report made of sections.
type Document struct {
	Title    string
	Sections []Section
	Commands []string // those that make it again
}

// Section is a part of a document. Each of its fields may be empty.
type Section struct {
	Title string
	Text  []string // paragraphs
	// Listing is a table of words, whose first row is its heading.
	Listing [][]string
	// Tables are followed by their rows' paired differences from the first.
	Tables  []Table
	Figures []Figure
	Files   []string // to link to, by their paths from the document's folder
}

func (s Section) sheets() []sheet.Sheet {
	if len(s.Listing) == 0 {
		return sheetsOf(s.Tables, false)
	}
	listing := sheet.Sheet{Header: s.Listing[0], Prose: true}
	for _, row := range s.Listing[1:] {
		listing.Rows = append(listing.Rows, sheet.Plain(row...))
	}
	return append([]sheet.Sheet{listing}, sheetsOf(s.Tables, false)...)
}

// Write writes the document by the path's ending: whole as .html, without its
// figures as .md, and its tables alone as .tex.
func (d Document) Write(path string) (err error) {
	var content []byte
	switch kind := ending(path); kind {
	case ".html", ".htm":
		content, err = d.html()
	case ".md":
		content = d.markdown()
	case ".tex":
		content = d.latex()
	default:
		err = fmt.Errorf("a document is written as .html, .md or .tex, not %q", kind)
	}
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, content)
}

func (d Document) commandLines(prefix string) string {
	var lines string
	for _, command := range d.Commands {
		lines += prefix + safetext.Line(command) + "\n"
	}
	return lines
}

const madeBy = "Made by ranklab " + version.Number + " with:"

func (d Document) latexHead(packages string) string {
	return `% Needs \usepackage{` + packages + "}.\n% " + madeBy + "\n" + d.commandLines("%   ")
}

func (d Document) latex() []byte {
	parts := []string{d.latexHead("booktabs,graphicx")}
	for _, section := range d.Sections {
		for _, s := range sheetsOf(section.Tables, true) {
			parts = append(parts, s.LaTeX())
		}
	}
	return []byte(strings.Join(parts, "\n"))
}

func (d Document) markdown() []byte {
	var parts []string
	add := func(prefix, text string) {
		if text != "" {
			parts = append(parts, prefix+sheet.EscapeMarkdown(text)+"\n")
		}
	}
	add("# ", d.Title)
	for _, section := range d.Sections {
		add("## ", section.Title)
		for _, paragraph := range section.Text {
			add("", paragraph)
		}
		for _, s := range section.sheets() {
			parts = append(parts, s.Markdown())
		}
		var links []string
		for _, file := range section.Files {
			links = append(links, "["+sheet.EscapeMarkdown(file)+"](<"+fileURL(file)+">)")
		}
		if len(links) > 0 {
			parts = append(parts, strings.Join(links, " · ")+"\n")
		}
	}
	return []byte(strings.Join(append(parts, madeBy+"\n", d.commandLines("    ")), "\n"))
}

func fileURL(path string) string { return (&url.URL{Path: path}).String() }

//go:embed page.html
var pageText string

var page = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"line":   safetext.Line,
		"sheets": Section.sheets,
		"frame":  Figure.frame,
		"heading": func(s sheet.Sheet) (h struct{ Title, Caption string }) {
			h.Title, h.Caption = s.Heading()
			return h
		},
		"link": fileURL,
		// As an image, a figure can run no script whatever its labels hold.
		"image": func(figure Figure) (template.URL, error) {
			content, err := encodeFigure(".svg", figure, nil)
			return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(content)), err
		},
	}).Parse(pageText))
})

func (d Document) html() ([]byte, error) {
	var b bytes.Buffer
	err := page().Execute(&b, struct {
		Document
		Theme  themes.Theme
		MadeBy string
	}{d, themes.Light(), madeBy})
	return b.Bytes(), err
}
