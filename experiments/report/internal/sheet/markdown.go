package sheet

import (
	"strings"

	"ranklab/internal/safetext"
)

var markdownEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "://", `\://`,
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "$", `\$`, "#", `\#`)

// EscapeMarkdown returns text as one line that renders as itself.
func EscapeMarkdown(text string) string { return markdownEscapes.Replace(safetext.Line(text)) }

// Markdown returns the sheet as a GitHub table, with the best in bold.
func (s Sheet) Markdown() string {
	var b strings.Builder
	if s.Title != "" {
		b.WriteString(strings.TrimSpace("**"+EscapeMarkdown(s.Title)+".** "+EscapeMarkdown(s.Caption)) + "\n\n")
	}
	writeRow := func(cells []Cell) {
		for _, cell := range cells {
			text := EscapeMarkdown(cell.Text)
			if cell.Best {
				text = "**" + text + "**"
			}
			b.WriteString("| " + text + " ")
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
	for _, note := range s.Notes {
		b.WriteString("\n" + EscapeMarkdown(note) + "\n")
	}
	return b.String()
}
