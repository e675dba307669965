package tui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestChoosingAGroundTruth(t *testing.T) {
	d := start(t, "euclidean")
	for name, text := range map[string]string{
		"rows.csv":    "name,u,v\na,1.5,0.1\nb,1.5,0.3\nc,0.1,1.5\nd,0.2,1.5\nq,1.5,0.2\n",
		"graded.json": `{"imlist": ["a", "b", "c", "d"], "qimlist": ["q"], "gnd": [{"easy": [0], "hard": [1], "junk": []}]}`,
		"plain.json":  `{"imlist": ["a", "b", "c", "d", "q"], "qimlist": ["c"], "gnd": [{"ok": [2, 3], "junk": []}]}`,
	} {
		if err := os.WriteFile(filepath.Join(d.config.Dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	d.visit("Data")
	d.lab.Draft.UseData(filepath.Join(d.config.Dir, "rows.csv"), "")
	d.press("down")
	d.sees("what is what?")
	d.press("G graded enter")
	d.sees("1, by a revisited ground truth")
	d.press("enter enter")
	d.sees("● rows")
	if mapping := d.file("dataset.toml"); !strings.Contains(mapping, "ground_truth = 'graded.json'") {
		t.Errorf("saved\n%s", mapping)
	}
	d.press("G plain enter")
	d.sees("1, by a classic ground truth")
	if spec := d.lab.Draft.Spec; spec.Protocol != "classic" || filepath.Base(spec.GroundTruth) != "plain.json" {
		t.Errorf("the spec is %+v", spec)
	}
	d.visit("Train")
	d.press("enter")
	d.sees("whole-picture queries", "100.0")
}
