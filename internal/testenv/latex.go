package testenv

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// \centerline hides a box that is too wide, so the tests use one that does not.
const latexPreamble = `\usepackage{booktabs,graphicx}\renewcommand\centerline[1]{\hbox to\hsize{\hfil#1\hfil}}`

var latexFault = regexp.MustCompile(`(?m)^(Overfull|!|Missing character|.*Float too large|.*multiply.defined).*`)

// Compile sets a file of a folder with pdflatex: in IEEEtran, and in article with one
// column and with two. It fails the test on any error or overfull box, and returns the
// text of the last PDF. The PDFs stay in the folder.
func Compile(tb testing.TB, folder, file string) string {
	tb.Helper()
	Program(tb, "pdflatex")
	Program(tb, "pdftotext")
	if exec.CommandContext(tb.Context(), "kpsewhich", "IEEEtran.cls").Run() != nil {
		Missing(tb, "LaTeX's IEEEtran class")
	}
	for name, class := range map[string]string{"one": "{article}", "two": "[twocolumn]{article}", "ieee": "[conference]{IEEEtran}"} {
		WriteFile(tb, filepath.Join(folder, name+".tex"), `\documentclass`+class+latexPreamble+`\begin{document}Text.\input{`+file+`}\end{document}`)
		latex := exec.CommandContext(tb.Context(), "pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", name)
		latex.Dir = folder
		log, err := latex.CombinedOutput()
		if faults := latexFault.FindAllString(string(log), -1); err != nil || len(faults) > 0 {
			tb.Errorf("%s in %s: %v\n%s", file, class, err, strings.Join(faults, "\n"))
		}
	}
	text, err := exec.CommandContext(tb.Context(), "pdftotext", filepath.Join(folder, "two.pdf"), "-").Output()
	if err != nil {
		tb.Fatal(err)
	}
	return strings.Join(strings.Fields(string(text)), " ")
}
