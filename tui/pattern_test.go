package tui

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestImportByPattern(t *testing.T) {
	d := start(t, "euclidean")
	folder := filepath.Join(d.config.Dir, "shots")
	if err := os.Mkdir(folder, 0o777); err != nil {
		t.Fatal(err)
	}
	for i := range 12 {
		name := filepath.Join(folder, fmt.Sprintf("v%d-who%d-%d.pgm", i%2, i/4, i%4))
		if err := os.WriteFile(name, fmt.Appendf(nil, "P2 1 1 255 %d", i), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	d.visit("Data")
	d.lab.Draft.UseData(folder, "")
	d.press("down")
	d.sees("what do the paths say?", "{label}-*", "classes: 2")
	d.press("e v{camera}-{who}")
	d.sees("{who} is not one of")
	d.press("backspace backspace backspace backspace label}-*")
	d.sees("fits 12 of 12", "classes: 3 · cameras: 2")
	d.press("enter")
	d.sees("3, of 4 each")
	d.press("enter enter")
	d.sees("● shots")
	if mapping := d.file("shots/dataset.toml"); !strings.Contains(mapping, "pattern = 'v{camera}-{label}-*'") {
		t.Errorf("saved\n%s", mapping)
	}
}
