package tui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"ranklab/experiments"
	"ranklab/experiments/report"
)

func (d *driver) file(name string) string {
	d.Helper()
	text, err := os.ReadFile(filepath.Join(d.config.Dir, name))
	if err != nil {
		d.Fatalf("%v; the screen is\n%s", err, d.screen())
	}
	return string(text)
}

func (d *driver) stored() []experiments.Summary {
	runs, _, err := d.lab.Work.Runner.Store().List()
	if err != nil {
		d.Fatal(err)
	}
	return runs
}

func TestAblation(t *testing.T) {
	d := start(t, "dhpe")
	d.visit("Ablate")
	d.sees("dhpe's variants", "Press enter to compare")
	d.press("enter down")
	d.sees("dhpe-frobenius", "base", "dhpe-i against dhpe", "95% interval")
	for _, run := range d.stored() {
		d.sees(report.ScaleOf(run.Protocol).Stat(run.Metrics["map@50"]))
	}
	d.press("B")
	d.sees("dhpe-i, the base")

	d.press("m ctrl+a ctrl+a itq space ctrl+u lsh space enter b 8,64 enter enter")
	d.sees("8 bits", "64 bits", "limit", "past the limit") // itq's cell is marked, and lsh goes on
	d.press("g x enter enter")
	if table := d.file("tiny-comparison.tex"); !strings.Contains(table, `\toprule`) || !strings.Contains(table, "lsh") {
		t.Errorf("exported\n%s", table)
	}
	d.reopen()
	d.sees("8 bits", "lsh")
}

func TestSweep(t *testing.T) {
	d := start(t, "tprl")
	d.press("o down e 2 enter esc")
	d.visit("Sweep")
	d.press("enter")
	d.sees("rank-1 on validation", "exploratory", "β (log)", "◆", "Tuned rank-1")
	d.lacks("changed:")
	d.press("e tau space enter 0.1,1 enter 1,2,-3 enter")
	d.sees("out of range")
	d.press("backspace backspace backspace enter enter")
	d.sees("* best", "Tuned rank-1")
	d.press("x enter enter")
	if !strings.HasPrefix(d.file("tprl-sweep.pdf"), "%PDF") {
		t.Error("the heat map is no PDF")
	}
	d.reopen()
	d.press("up left down right")
	d.sees("* best", "▸ β=1 τ=2")
	d.press("g")
	d.sees("splits won")
	if d.press("u"); d.lab.Desk.Screen != "Train" || d.lab.Draft.Spec.Params["beta"] != 1.0 || d.lab.Draft.Spec.Params["tau"] != 2.0 || d.lab.Draft.Spec.Side != experiments.Test {
		t.Errorf("%s has %+v", d.lab.Desk.Screen, d.lab.Draft.Spec)
	}
}

func TestRuns(t *testing.T) {
	d := start(t, "dhpe")
	d.press("enter p down e 3 enter enter r")
	d.visit("Runs")
	d.sees("2 runs", "β=3", "Differences from the pinned run", "◆")
	d.sees("▸    " + d.lab.Runs.Current.ID[:6])
	d.press("n mine enter / beta=3 enter")
	d.sees("1 of 2 runs", "mine")
	d.press("w enter w enter")
	d.sees("Replace it?")
	d.press("n")
	if spec, err := experiments.ReadSpec(filepath.Join(d.config.Dir, "tiny-dhpe.toml")); err != nil || spec.Params["beta"] != int64(3) {
		t.Errorf("saved %+v, %v", spec, err)
	}
	if d.press("c"); d.lab.Desk.Screen != "Train" || d.lab.Draft.Spec.Params["beta"] != 3.0 {
		t.Errorf("cloned %+v to %s", d.lab.Draft.Spec, d.lab.Desk.Screen)
	}
	d.visit("Runs")
	if d.press("D enter n"); len(d.stored()) != 2 {
		t.Error("a run was deleted without a yes")
	}
	if d.press("D y esc"); len(d.stored()) != 1 || !d.stored()[0].Pinned || d.lab.Runs.Current != nil {
		t.Errorf("the store holds %+v", d.stored())
	}
	if err := os.Mkdir(filepath.Join(d.lab.Work.Runner.Store().Dir(), "broken"), 0o777); err != nil {
		t.Fatal(err)
	}
	d.press("r")
	d.sees("unreadable")
	d.press("end enter")
	d.sees("This run is pinned")
}

func TestImport(t *testing.T) {
	d := start(t, "dhpe")
	d.visit("Data")
	d.sees("▸ ● tiny", "96, without pictures", "Methods it can feed")
	d.press("b unclear enter")
	d.sees("what is what?", "Aa", "96×20")
	d.press("space cc enter down space cc enter enter")
	d.sees("Cc holds the labels", "do not make a data set")
	d.press("up space aa enter")
	d.sees("12, of 8 each")
	d.press("enter mine enter")
	d.sees("● mine", "ready for itq")
	if mapping := d.file("dataset.toml"); !strings.Contains(mapping, "Cc") {
		t.Errorf("saved\n%s", mapping)
	}
	d.press("right right")
	d.sees("learns from tags")
}

func TestABadFileIsAMessage(t *testing.T) {
	d := start(t, "dhpe")
	if err := os.WriteFile(filepath.Join(d.config.Dir, "cut.npz"), []byte("PK"), 0o666); err != nil {
		t.Fatal(err)
	}
	d.visit("Data")
	d.press("b cut enter")
	d.sees("cannot be read", "cut.npz")
	if d.press("esc"); d.lab.Draft.Dataset.Name != "tiny" {
		t.Errorf("the data is now %s", d.lab.Draft.Dataset.Name)
	}
}

func TestReopensWhereItWasLeft(t *testing.T) {
	d := start(t, "tprl")
	d.press("enter p right enter right enter t")
	d.visit("Results")
	d.press("right")
	before := d.model.View()
	if d.reopen(); d.model.View() != before {
		t.Errorf("it was\n%s\nand is\n%s", before, d.model.View())
	}
}

func TestStateFiles(t *testing.T) {
	fixture, err := os.ReadFile("testdata/app-1.json")
	if err != nil {
		t.Fatal(err)
	}
	for state, want := range map[string]string{string(fixture): "0.3*", `{"format": 2}`: "Starting afresh", `{"format`: "Starting afresh"} {
		d := &driver{TB: t, config: workspace(t, "")}
		d.config.Data = ""
		path := filepath.Join(d.config.Home, "app.json")
		if err := os.WriteFile(path, []byte(state), 0o666); err != nil {
			t.Fatal(err)
		}
		d.open()
		d.sees(want)
		d.close()
		if kept, _ := os.ReadFile(path); state == `{"format": 2}` && string(kept) != state {
			t.Errorf("a newer format was overwritten with %s", kept)
		}
	}
}

func TestHelpAndSmallWindows(t *testing.T) {
	d := start(t, "dhpe")
	d.press("?")
	d.sees("On Train", "next theme")
	d.press("esc")
	d.send(tea.WindowSizeMsg{Width: 40, Height: 10})
	d.press("enter")
	if d.sees("too small"); d.lab.Runs.Current != nil {
		t.Error("a key acted unseen")
	}
}
