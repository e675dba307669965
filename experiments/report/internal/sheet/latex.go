package sheet

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"ranklab/internal/safetext"
)

// linesPerFloat keeps a table within a page.
const linesPerFloat = 42

// plusMinus stands between a mean and its deviation.
const plusMinus = " ± "

// fitBox scales box 0 down if the document's line is shorter than was planned for.
const fitBox = `\ifdim\wd0>\linewidth\ifdefined\resizebox\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi`

// LaTeX returns the sheet as table floats. They need the booktabs package, and use
// graphicx, if it is loaded, on a page that is narrower than the table.
func (s Sheet) LaTeX() string {
	l := s.fit()
	var floats [][]string
	used := linesPerFloat
	for _, block := range l.blocks {
		for rest := s.Rows; len(rest) > 0; {
			n, lines := 0, 3 // for the headings
			for ; n < len(rest) && (n == 0 || lines+l.linesOf(rest[n]) <= linesPerFloat); n++ {
				lines += l.linesOf(rest[n])
			}
			if used += lines; used > linesPerFloat {
				floats, used = append(floats, nil), lines
			}
			floats[len(floats)-1] = slices.Concat(floats[len(floats)-1], []string{`\smallskip`}, s.tabular(l, block, rest[:n]))
			rest = rest[n:]
		}
	}
	texts := make([]string, len(floats))
	for i, body := range floats {
		var notes []string
		if i == len(floats)-1 {
			notes = latexNotes(s.PrintedNotes())
		}
		size := fmt.Sprintf(`%s\setlength{\tabcolsep}{%gpt}\renewcommand{\arraystretch}{1.1}`, l.size, l.padding)
		texts[i] = environment("table", l.wide, slices.Concat(s.latexCaption(s.Title, s.Caption, i > 0), []string{size}, body, notes))
	}
	return strings.Join(texts, "\n")
}

// Figure returns a figure float for a picture file, at its own size or as wide as the line.
// It needs the graphicx package.
func (f Float) Figure(file, title, caption string, notes []string) string {
	picture := []string{`\sbox0{\includegraphics{` + file + `}}%`, fitBox, `\centerline{\usebox0}`}
	if len(notes) > 0 {
		notes = append([]string{`\footnotesize`}, latexNotes(notes)...)
	}
	return environment("figure", f.Inches > widestColumn, slices.Concat(picture, f.latexCaption(title, caption, false), notes))
}

func environment(name string, wide bool, lines []string) string {
	place := "[htbp]"
	if wide { // such a float can stand only at the top of a page, or on a page of floats
		name, place = name+"*", "[tp]"
	}
	return `\begin{` + name + `}` + place + "\n" + strings.Join(lines, "\n") + "\n" + `\end{` + name + "}\n"
}

// latexCaption keeps the title and the caption as a comment where the author has a caption.
func (f Float) latexCaption(title, caption string, continued bool) (lines []string) {
	text := title + "."
	if caption != "" {
		text += " " + strings.TrimSuffix(strings.ReplaceAll(caption, " · ", ", "), ".") + "."
	}
	if f.OwnCaption != "" {
		lines, text = []string{"% " + safetext.Line(text)}, escapeAuthored(f.OwnCaption)
	} else {
		text = escapeLaTeX(text)
	}
	if continued {
		return []string{`\caption{` + text + ` (continued)}`}
	}
	if lines = append(lines, `\caption{`+text+`}`); f.Label != "" {
		lines = append(lines, `\label{`+f.Label+`}`)
	}
	return lines
}

func latexNotes(notes []string) (lines []string) {
	if len(notes) > 0 {
		lines = []string{`\smallskip\raggedright`}
	}
	for _, note := range notes {
		lines = append(lines, escapeLaTeX(note)+`\par`)
	}
	return lines
}

func hasDeviation(c Cell) bool { return strings.Contains(c.Text, plusMinus) }

// wraps reports whether a label is too wide for one line.
func (l layout) wraps(label Cell) bool { return label.width(false)*l.scale > l.labelWidth }

func (l layout) linesOf(row []Cell) int {
	lines := int(math.Ceil(max(1, row[0].width(false)*l.scale/l.labelWidth)))
	if l.stacked && slices.ContainsFunc(row[1:], hasDeviation) {
		lines++
	}
	return lines
}

func (s Sheet) tabular(l layout, block span, rows [][]Cell) []string {
	lines := []string{`\sbox0{\begin{tabular}{@{}l` + strings.Repeat("r", block.to-block.from) + `}`, `\toprule`}
	lines = slices.Concat(lines, s.latexBands(block), l.latexRow(Plain(s.Header...), block), []string{`\midrule`})
	for _, row := range rows {
		lines = append(lines, l.latexRow(row, block)...)
	}
	return append(lines, `\bottomrule`, `\end{tabular}}%`, fitBox, `\centerline{\usebox0}`)
}

func (s Sheet) latexBands(block span) []string {
	titles, rules := []string{""}, ""
	for _, b := range s.bandsIn(block) {
		titles = append(titles, fmt.Sprintf(`\multicolumn{%d}{c}{%s}`, b.to-b.from, escapeLaTeX(b.title)))
		if b.title != "" {
			rules += fmt.Sprintf(`\cmidrule(l){%d-%d}`, b.from-block.from+2, b.to-block.from+1)
		}
	}
	if rules == "" {
		return nil
	}
	return []string{strings.Join(titles, " & ") + ` \\`, rules}
}

// latexRow returns a row's line, and under it that of its deviations if they are stacked.
func (l layout) latexRow(row []Cell, block span) []string {
	label := escapeLaTeX(row[0].Text)
	if row[0].Authored {
		label = escapeAuthored(row[0].Text)
	}
	if l.wraps(row[0]) {
		label = fmt.Sprintf(`\parbox[t]{%.0fpt}{\raggedright %s\strut}`, l.labelWidth, label)
	}
	above, below := []string{label}, []string{""}
	for _, cell := range row[block.from:block.to] {
		under := ""
		if mean, deviation, found := strings.Cut(cell.Text, plusMinus); found && l.stacked {
			cell.Text, under = mean, `{\scriptsize$\pm$`+escapeLaTeX(deviation)+`}`
		}
		above, below = append(above, latexCell(cell)), append(below, under)
	}
	if strings.Join(below, "") == "" {
		return []string{strings.Join(above, " & ") + ` \\`}
	}
	return []string{strings.Join(above, " & ") + ` \\[-1pt]`, strings.Join(below, " & ") + ` \\[1pt]`}
}

var minusSign = regexp.MustCompile(`(^| )-`)

func latexCell(cell Cell) string {
	text := strings.ReplaceAll(minusSign.ReplaceAllString(escapeLaTeX(cell.Text), "$1$$-$$"), ` $\pm$ `, `$\pm$`)
	if cell.Best {
		text = `\textbf{` + text + `}`
	} else if cell.Second {
		text = `\underline{` + text + `}`
	}
	if cell.Sign != "" {
		text += `\rlap{\textsuperscript{` + escapeLaTeX(cell.Sign) + `}}`
	}
	return text
}
