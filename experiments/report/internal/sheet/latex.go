package sheet

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"ranklab/internal/safetext"
)

// rowsPerFloat keeps a table within a page.
const rowsPerFloat = 40

// LaTeX returns the sheet as table floats that need the booktabs package alone.
func (s Sheet) LaTeX() string {
	var floats []string
	for from := 0; from < len(s.Rows); from += rowsPerFloat {
		part := s
		part.Rows = s.Rows[from:min(from+rowsPerFloat, len(s.Rows))]
		if from > 0 {
			part.Title += " (continued)"
		}
		if from+rowsPerFloat < len(s.Rows) {
			part.Notes = nil
		}
		floats = append(floats, part.float())
	}
	return strings.Join(floats, "\n")
}

func (s Sheet) float() string {
	size := `\footnotesize\setlength{\tabcolsep}{4pt}`
	if len(s.Header) > 8 {
		size = `\scriptsize\setlength{\tabcolsep}{2.5pt}`
	}
	caption := s.Title + "."
	if s.Caption != "" {
		caption += " " + strings.ReplaceAll(s.Caption, " · ", ", ") + "."
	}
	lines := []string{`\begin{table}[htbp]`, `\caption{` + escapeLaTeX(caption) + `}`, `\smallskip` + size,
		`\centerline{\begin{tabular}{@{}l` + strings.Repeat("r", len(s.Header)-1) + `@{}}`, `\toprule`}
	lines = append(append(lines, s.latexBands()...), latexRow(Plain(s.Header...)), `\midrule`)
	for _, row := range s.Rows {
		lines = append(lines, latexRow(row))
	}
	lines = append(lines, `\bottomrule`, `\end{tabular}}`)
	for _, note := range s.Notes {
		lines = append(lines, `\smallskip\noindent `+escapeLaTeX(note)+`\par`)
	}
	return strings.Join(append(lines, `\end{table}`, ""), "\n")
}

func (s Sheet) latexBands() []string {
	if len(s.Bands) == 0 {
		return nil
	}
	var titles []string
	rules, at := "", 1
	for _, band := range s.Bands {
		titles = append(titles, fmt.Sprintf(`\multicolumn{%d}{c}{%s}`, band.Columns, escapeLaTeX(band.Title)))
		if band.Title != "" {
			rules += fmt.Sprintf(`\cmidrule(l){%d-%d}`, at, at+band.Columns-1)
		}
		at += band.Columns
	}
	return []string{strings.Join(titles, " & ") + ` \\`, rules}
}

var minusSign = regexp.MustCompile(`(^| )-`)

func latexRow(cells []Cell) string {
	texts := make([]string, len(cells))
	for j, cell := range cells {
		texts[j] = escapeLaTeX(cell.Text)
		if j > 0 {
			texts[j] = strings.ReplaceAll(minusSign.ReplaceAllString(texts[j], "$1$$-$$"), ` $\pm$ `, `$\pm$`)
		}
		if cell.Best {
			texts[j] = `\textbf{` + texts[j] + `}`
		}
	}
	return strings.Join(texts, " & ") + ` \\`
}

var latexSymbols = map[rune]string{
	'\\': `\textbackslash{}`, '{': `\{`, '}': `\}`, '$': `\$`, '&': `\&`, '#': `\#`, '%': `\%`, '_': `\_`,
	'^': `\textasciicircum{}`, '~': `\textasciitilde{}`, '<': `\textless{}`, '>': `\textgreater{}`, '|': `\textbar{}`,
	'[': `{[}`, ']': `{]}`, '*': `{*}`, '"': `\texttt{"}`, '`': "{`}", // after \\, [ and * would be its options
	'±': `$\pm$`, '–': `--`, '—': `---`, '−': `$-$`, '·': `$\cdot$`, '×': `$\times$`, '≥': `$\geq$`, '≤': `$\leq$`,
	'†': `$^\dagger$`, '‡': `$^\ddagger$`, 'ℓ': `$\ell$`, '₁': `$_1$`, '₂': `$_2$`, '²': `$^2$`, '…': `\ldots{}`, '’': `'`,
	'ß': `\ss{}`, 'ø': `\o{}`, 'Ø': `\O{}`, 'æ': `\ae{}`, 'Æ': `\AE{}`, 'œ': `\oe{}`, 'ł': `\l{}`, 'Ł': `\L{}`, 'µ': `$\mu$`,
}

var latexAccents = map[rune]string{
	0x300: "\\`", 0x301: `\'`, 0x302: `\^`, 0x303: `\~`, 0x304: `\=`, 0x306: `\u`, 0x307: `\.`,
	0x308: `\"`, 0x30a: `\r`, 0x30b: `\H`, 0x30c: `\v`, 0x327: `\c`,
}

// greek holds the commands for α to ω, in order.
var greek = strings.Fields(`\alpha \beta \gamma \delta \varepsilon \zeta \eta \theta \iota \kappa \lambda \mu \nu \xi o
	\pi \rho \varsigma \sigma \tau \upsilon \varphi \chi \psi \omega`)

// escapeLaTeX returns ASCII that pdflatex sets as the text. A character that its
// standard fonts lack is written as its code point.
func escapeLaTeX(text string) string {
	var b strings.Builder
	runes := []rune(norm.NFC.String(safetext.Line(text)))
	for i, r := range runes {
		parts := []rune(norm.NFD.String(string(r)))
		switch {
		case latexSymbols[r] != "":
			b.WriteString(latexSymbols[r])
		case i > 0 && r == runes[i-1] && slices.Contains([]rune("-',"), r): // no ligature
			b.WriteString("{}" + string(r))
		case r <= unicode.MaxASCII:
			b.WriteRune(r)
		case r >= 'α' && r <= 'ω':
			b.WriteString("$" + greek[r-'α'] + "$")
		case len(parts) == 2 && parts[0] <= unicode.MaxASCII && unicode.IsLetter(parts[0]) && latexAccents[parts[1]] != "":
			fmt.Fprintf(&b, "%s{%c}", latexAccents[parts[1]], parts[0])
		default:
			fmt.Fprintf(&b, "{[}%U{]}", r)
		}
	}
	return b.String()
}
