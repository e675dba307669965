package tui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnExportIsStyled(t *testing.T) {
	d := start(t, "lsh")
	d.press("enter e 8 enter enter x style enter")
	d.sees("Style of tables and figures")
	d.press("rows enter lhs=Ours enter")
	d.sees("did you mean")
	d.press("ctrl+u lsh=Ours enter deviations enter label enter tab:ours enter done enter LaTeX enter ctrl+u t.tex enter")
	table, err := os.ReadFile(filepath.Join(d.config.Dir, "t.tex"))
	if text := string(table); err != nil || !strings.Contains(text, "\nOurs & ") || !strings.Contains(text, `\label{tab:ours}`) || strings.Contains(text, `$\pm$`) {
		t.Errorf("%v: %s", err, table)
	}
	d.press("x against enter ctrl+u f.svg enter")
	if figure, err := os.ReadFile(filepath.Join(d.config.Dir, "f.svg")); err != nil || !strings.Contains(string(figure), "code length") || !strings.Contains(string(figure), ">Ours<") {
		t.Errorf("%v: %s", err, figure)
	}
}
