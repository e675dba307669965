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

var latexSymbols = map[rune]string{
	'\\': `\textbackslash{}`, '{': `\{`, '}': `\}`, '$': `\$`, '&': `\&`, '#': `\#`, '%': `\%`, '_': `\_`,
	'^': `\textasciicircum{}`, '~': `\textasciitilde{}`, '<': `\textless{}`, '>': `\textgreater{}`, '|': `\textbar{}`,
	'[': `{[}`, ']': `{]}`, '*': `{*}`, '"': `\texttt{"}`, '`': "{`}", // after \\, [ and * would be its options
	'±': `$\pm$`, '–': `--`, '—': `---`, '−': `$-$`, '·': `$\cdot$`, '×': `$\times$`, '≥': `$\geq$`, '≤': `$\leq$`,
	'†': `$^\dagger$`, '‡': `$^\ddagger$`, 'ℓ': `$\ell$`, '₁': `$_1$`, '₂': `$_2$`, '²': `$^2$`, '…': `\ldots{}`, '’': `'`,
	'ß': `\ss{}`, 'ø': `\o{}`, 'Ø': `\O{}`, 'æ': `\ae{}`, 'Æ': `\AE{}`, 'œ': `\oe{}`, 'ł': `\l{}`, 'Ł': `\L{}`, 'µ': `$\mu$`,
	'→': `$\to$`, '↑': `$\uparrow$`, '↓': `$\downarrow$`, '°': `$^\circ$`, '‘': "`", '“': "``", '”': `''`, '≈': `$\approx$`, 'Δ': `$\Delta$`,
}

var latexAccents = map[rune]string{
	0x300: "\\`", 0x301: `\'`, 0x302: `\^`, 0x303: `\~`, 0x304: `\=`, 0x306: `\u`, 0x307: `\.`,
	0x308: `\"`, 0x30a: `\r`, 0x30b: `\H`, 0x30c: `\v`, 0x327: `\c`,
}

// greek holds the commands for α to ω, in order.
var greek = strings.Fields(`\alpha \beta \gamma \delta \varepsilon \zeta \eta \theta \iota \kappa \lambda \mu \nu \xi o
	\pi \rho \varsigma \sigma \tau \upsilon \varphi \chi \psi \omega`)

// longestWord is the length after which a word, such as a path, may be broken.
const longestWord = 20

// escapeLaTeX returns ASCII that pdflatex sets as the text. A character that its
// standard fonts lack is written as its code point.
func escapeLaTeX(text string) string {
	var b strings.Builder
	runes := []rune(norm.NFC.String(safetext.Line(text)))
	unbroken := 0
	for i, r := range runes {
		if unbroken++; r == ' ' {
			unbroken = 0
		} else if unbroken > longestWord && unbroken%4 == 1 {
			b.WriteString(`\allowbreak{}`)
		}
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

const referencePattern = `~?\\(?:cite[pt]?|ref|eqref)\{[\w:.,/+ -]+\}`

var (
	reference = regexp.MustCompile(` ?` + referencePattern)
	// Mathematics neither starts nor ends with a space, so "$5 or $6" is text.
	authoredTeX = regexp.MustCompile(referencePattern + `|\$(?:[!"'-~][ !"'-~]*)?[!"'-\[\]-~]\$`)
)

var (
	mathCommand = regexp.MustCompile(`\\[a-zA-Z]+|\\.`)
	mathMarkup  = strings.NewReplacer("$", "", "{", "", "}", "")
	mathScripts = strings.NewReplacer("_1", "₁", "_2", "₂", "^2", "²", "^+", "+", "^*", "*")
)

// PlainText returns authored text for any form but LaTeX: without \cite and \ref, and with
// its mathematics in Unicode as far as that goes.
func PlainText(text string) string {
	return authoredTeX.ReplaceAllStringFunc(reference.ReplaceAllString(text, ""), func(math string) string {
		return mathScripts.Replace(mathMarkup.Replace(mathCommand.ReplaceAllStringFunc(math, symbolOf)))
	})
}

// symbolOf returns the character that a command sets. It drops those that choose a font or
// a space, and leaves the others their names.
func symbolOf(command string) string {
	if at := slices.Index(greek, command); at >= 0 {
		return string(rune('α' + at))
	}
	for symbol, text := range latexSymbols {
		if text == "$"+command+"$" {
			return string(symbol)
		}
	}
	if len(command) <= 2 || strings.HasPrefix(command, `\math`) || strings.HasPrefix(command, `\text`) {
		return ""
	}
	return command[1:]
}

// escapeAuthored is escapeLaTeX that leaves $mathematics$, \cite and \ref as they are.
func escapeAuthored(text string) string {
	var b strings.Builder
	at := 0
	for _, found := range authoredTeX.FindAllStringIndex(text, -1) {
		if tex := text[found[0]:found[1]]; strings.Count(tex, "{") == strings.Count(tex, "}") {
			b.WriteString(escapeLaTeX(text[at:found[0]]) + tex)
			at = found[1]
		}
	}
	return b.String() + escapeLaTeX(text[at:])
}
