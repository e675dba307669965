package tui

import (
	"bytes"
	"os"
	"testing"

	"ranklab/data"
	"ranklab/experiments"
)

func TestAChangedFileIsReadAgain(t *testing.T) {
	d := start(t, "euclidean")
	x, _, labels, cameras := tinyArrays()
	write := func(path string) {
		x.Data[0]++
		if err := data.WriteNPZ(path, map[string]any{"X": x, "labels": labels, "cameras": cameras}); err != nil {
			t.Fatal(err)
		}
	}
	write("mapped/set.npz")
	write("rows.npz")
	if err := os.WriteFile("mapped/dataset.toml", []byte("version = 1\nfile = \"set.npz\"\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	d.lab.Draft.UseData("mapped", "")
	d.settle()
	for path, features := range map[string]string{"mapped/set.npz": "", "rows.npz": "file:rows.npz"} {
		d.lab.Draft.Edit(func(spec *experiments.Spec) { spec.Features = features })
		d.press("enter")
		before := d.lab.Runs.Current
		write(path)
		if d.press("F"); d.lab.Runs.Current.Fingerprint == before.Fingerprint {
			t.Errorf("%s was not read again:\n%s", path, d.screen())
		}
	}
}

func TestAReRankedRunStandsApartFromAPlainOne(t *testing.T) {
	d := start(t, "xqda")
	d.press("enter p")
	d.lab.Draft.Edit(func(spec *experiments.Spec) { spec.Options["rerank"] = true })
	if d.press("enter"); len(d.lab.Runs.Peers(9)) != 1 {
		t.Error(d.screen())
	}
	d.sees("not comparable")
}

func TestAnExportDoesNotReplaceTheData(t *testing.T) {
	d := start(t, "xqda")
	before, _ := os.ReadFile("tiny.npz")
	d.press("enter x arrays enter ctrl+u tiny.npz enter y")
	d.sees("Nothing was exported", "would replace")
	if after, _ := os.ReadFile("tiny.npz"); !bytes.Equal(before, after) {
		t.Error("the data was replaced")
	}
}

func TestRunsGoToAnotherStoreAsABundle(t *testing.T) {
	d := start(t, "xqda")
	d.press("enter x bundle enter enter")
	d.sees("Wrote tiny-xqda.zip")
	id := d.lab.Runs.Current.ID
	d.close()
	d.config.Home = t.TempDir()
	d.open()
	d.visit("Runs")
	d.press("i tiny-xqda.zip enter")
	d.sees("Imported 1 run", "xqda")
	if d.press("enter"); d.lab.Runs.Current.ID != id {
		t.Error(d.screen())
	}
	d.visit("Inspect")
	d.sees("first match at rank")
}
