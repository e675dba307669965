package cli

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ranklab/experiments"
	"ranklab/experiments/report"
	"ranklab/internal/synthetic"
)

func TestExportedArraysScoreAsTheRunDid(t *testing.T) {
	freshStore(t)
	people := generated(t, synthetic.People(40, 2, 30, 0.5))
	// The expectation over tie orders does not depend on the order of the gallery.
	for method, path := range map[string]string{"itq --set bits=12": smallLandmarks(t), "xqda": people} {
		run := decoded[experiments.Result](t, line("run --data DATA --splits 2 --set protocol.ap=expected --method "+method, path)...)
		out := filepath.Join(t.TempDir(), "arrays.npz")
		succeed(t, "export", run.ID[:8], "--out", out, "--split", "1")
		scored := decoded[experiments.Result](t, "eval", out, "--set", "protocol.ap=expected")
		if got, want := scored.Metrics["map"].Mean, run.Metrics["map"].Values[1]; math.Abs(got-want) > 1e-9 {
			t.Errorf("%s: eval gives mAP %v, and the run %v", method, got, want)
		}
	}
}

func TestAnExportsCommandsMakeItAgain(t *testing.T) {
	freshStore(t)
	runs := decodedRuns(t, line("compare --data DATA --methods itq,lsh,euclidean --bits 8,16 --seed 5 --set itq.iterations=3 --set protocol.scale=none", smallLandmarks(t))...)
	t.Chdir(t.TempDir())
	args := []string{"export", "--out", "table.json"}
	for _, run := range runs {
		args = append(args, run.ID)
	}
	succeed(t, args...)
	read := func() (file struct {
		Commands []string
		Runs     []report.ComparedRun
	}) {
		text, err := os.ReadFile("table.json")
		if err != nil || json.Unmarshal(text, &file) != nil || os.Remove("table.json") != nil {
			t.Fatalf("cannot read the export: %v", err)
		}
		return file
	}
	first := read()
	freshStore(t)
	for _, command := range first.Commands {
		succeed(t, strings.Fields(strings.ReplaceAll(command, "'", ""))[1:]...)
	}
	if again := read(); len(first.Commands) != 2 || len(again.Runs) != 5 || again.Runs[3].Paired[0] != first.Runs[3].Paired[0] {
		t.Errorf("%q gave other runs", first.Commands)
	}
}

func TestComparePrintsDifferencesAndKeepsNotesApart(t *testing.T) {
	freshStore(t)
	args := line("compare --data DATA --methods itq,lsh --bits 8", smallLandmarks(t))
	first := succeed(t, args...)
	stdout, stderr, _ := invoke(t, args...)
	if stdout != first || !strings.Contains(stderr, "2 of 2 runs reused") || !strings.Contains(stdout, "Difference in mAP@50 from itq") {
		t.Errorf("output:\n%s\nnotes:\n%s", stdout, stderr)
	}
}
