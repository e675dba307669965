package sheet

import (
	"slices"
	"strings"

	"ranklab/internal/safetext"
)

var markdownEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "://", `\://`,
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "$", `\$`, "#", `\#`)

// EscapeMarkdown returns text as one line that renders as itself.
func EscapeMarkdown(text string) string { return markdownEscapes.Replace(safetext.Line(text)) }

// Markdown returns the sheet as a GitHub table, with the best in bold and the second
// best underlined.
func (s Sheet) Markdown() string {
	var b strings.Builder
	if title, caption := s.Heading(); title != "" {
		b.WriteString(strings.TrimSpace("**"+EscapeMarkdown(title)+".** "+EscapeMarkdown(caption)) + "\n\n")
	} else if caption != "" {
		b.WriteString(EscapeMarkdown(caption) + "\n\n")
	}
	writeRow := func(cells []Cell) {
		for _, cell := range cells {
			text := EscapeMarkdown(cell.Words())
			if cell.Best {
				text = "**" + text + "**"
			} else if cell.Second {
				text = "<ins>" + text + "</ins>"
			}
			b.WriteString("| " + text + cell.Sign + " ")
		}
		b.WriteString("|\n")
	}
	writeRow(Plain(s.flatHeader()...))
	rule := " ---: |"
	if s.Prose {
		rule = " --- |"
	}
	b.WriteString("| --- |" + strings.Repeat(rule, len(s.Header)-1) + "\n")
	for _, row := range s.Rows {
		writeRow(row)
	}
	for _, note := range s.PrintedNotes() {
		b.WriteString("\n" + EscapeMarkdown(note) + "\n")
	}
	return b.String()
}

// flatHeader returns the headings with their bands' titles in front.
func (s Sheet) flatHeader() []string {
	header := slices.Clone(s.Header)
	for _, b := range s.bandsIn(span{0, len(header)}) {
		for j := b.from; j < b.to && b.title != ""; j++ {
			header[j] = b.title + " " + header[j]
		}
	}
	return header
}
