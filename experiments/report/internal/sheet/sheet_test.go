package sheet

import (
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func TestTextAlignsWideCharactersAndKeepsToItsWidth(t *testing.T) {
	s := Sheet{Title: "T", Header: []string{"method", "a", "b"},
		Rows: [][]Cell{{{Text: "漢字"}, {Text: "1.0", Best: true}, {Text: "2"}}, Plain("x\x1b[31m", "10.0", "3")}}
	want := "T\n\nmethod     a   b\n漢字     1.0*  2\nx\ufffd[31m  10.0   3\n\n* Best in its column.\n"
	if got := s.Text(100); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	wide := Sheet{Header: slices.Repeat([]string{"heading"}, 12), Notes: []string{strings.Repeat("漢", 90)},
		Rows: [][]Cell{Plain(append([]string{strings.Repeat("long ", 30)}, slices.Repeat([]string{"0.123 ± 0.004"}, 11)...)...)}}
	text := wide.Text(60)
	for line := range strings.Lines(text) {
		if ansi.StringWidth(line) > 60 {
			t.Errorf("too wide: %q", line)
		}
	}
	if strings.Count(text, "0.123 ± 0.004") != 11 || strings.Count(text, "漢") != 90 {
		t.Errorf("something was lost:\n%s", text)
	}
}

func TestEscapes(t *testing.T) {
	for text, want := range map[string]string{
		`\input{a_b} 5% & #$^~`: `\textbackslash{}input\{a\_b\} 5\% \& \#\$\textasciicircum{}\textasciitilde{}`,
		"[x]* a--b\n":           "{[}x{]}{*} a-{}-b ",
		"β=ω é 漢":               `$\beta$=$\omega$ \'{e} {[}U+6F22{]}`,
	} {
		if got := escapeLaTeX(text); got != want {
			t.Errorf("LaTeX of %q is %q, want %q", text, got, want)
		}
	}
	if got, want := EscapeMarkdown("a|b\n<i>[x](y)*"), `a\|b &lt;i&gt;\[x\](y)\*`; got != want {
		t.Errorf("Markdown is %q, want %q", got, want)
	}
	if got, want := (layout{setting: settings[0], labelWidth: 99}).latexRow([]Cell{{Text: "dhpe-i"}, {Text: "rank-1"}, {Text: "-1 to -2", Best: true}}, span{1, 3})[0], `dhpe-i & rank-1 & \textbf{$-$1 to $-$2} \\`; got != want {
		t.Errorf("the row is %q, want %q", got, want)
	}
}

func TestAuthoredText(t *testing.T) {
	for text, want := range map[string][2]string{
		`ITQ~\cite{a,b:2} 5%`:              {`ITQ~\cite{a,b:2} 5\%`, "ITQ 5%"},
		`$\ell_{2}$, $\beta = \mathrm{x}$`: {`$\ell_{2}$, $\beta = \mathrm{x}$`, "ℓ₂, β = x"},
		`$5 or $6 \input{x}`:               {`\$5 or \$6 \textbackslash{}input\{x\}`, `$5 or $6 \input{x}`},
	} {
		if got := [2]string{escapeAuthored(text), PlainText(text)}; got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestBlocksKeepBandsWhole(t *testing.T) {
	s := Sheet{Bands: []Band{{"", 1}, {"a", 2}, {"b", 2}, {"c", 2}, {"wide", 6}, {"d", 1}}}
	if got, want := s.blocks(slices.Repeat([]float64{1}, 14), 5), []span{{1, 5}, {5, 7}, {7, 12}, {12, 13}, {13, 14}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestALongTableIsCutIntoFloats(t *testing.T) {
	s := Sheet{Header: []string{"a", "b"}, Rows: slices.Repeat([][]Cell{Plain("x", "y")}, 2*linesPerFloat), Notes: []string{"note"}}
	text := s.LaTeX()
	if strings.Count(text, `\begin{table}`) != 3 || strings.Count(text, "x & y") != len(s.Rows) || strings.Count(text, "note\\par") != 1 {
		t.Error(text)
	}
}
