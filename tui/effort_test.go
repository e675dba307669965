package tui

import (
	"slices"
	"testing"

	"ranklab/data"
	"ranklab/experiments"
	"ranklab/experiments/report"
)

func TestOneKeyAddsTheMissingSplits(t *testing.T) {
	d := start(t, "itq")
	d.lab.Draft.Edit(func(spec *experiments.Spec) { spec.Params["bits"] = 8 })
	d.visit("Ablate")
	d.press("m lsh space enter enter down")
	d.sees("3 splits", "that takes 6 splits", "add splits")
	d.press("E")
	d.sees("6 splits (auto)", "6 test splits")
	d.lacks("that takes")
	d.lacks("changed:")
}

func TestTheDemoSetsStartWithEnoughSplits(t *testing.T) {
	d := start(t, "")
	d.lab.Draft.UseData("demo-people", "")
	d.settle()
	d.visit("Ablate")
	d.sees("auto splits")
	d.press("E")
	d.sees("3 splits")
}

func TestTuningInAblate(t *testing.T) {
	d := start(t, "xqda")
	d.press("o down e 2 enter esc")
	d.visit("Ablate")
	d.press("m kissme space enter u ctrl+u 3 enter down")
	d.sees("3 trials each", "tuned", "Tuned, rank-1", "Winners:")
	d.reopen()
	d.sees("3 trials each", "Winners:")
	d.lacks("changed:")
	d.visit("Runs")
	d.sees("tuned   kissme", "features")
}

func TestSweepShowsThePinnedRun(t *testing.T) {
	d := start(t, "tprl")
	d.press("o down e 2 enter esc")
	d.visit("Sweep")
	d.press("enter")
	d.lacks("pinned")
	d.visit("Train")
	d.press("enter p")
	d.visit("Sweep")
	d.sees("Against pinned, rank-1", "adds the pinned run")
	d.press("enter")
	trial := d.lab.Runs.Pinned.Spec
	trial.Side = experiments.Validation
	run, err := d.lab.Work.Runner.Run(t.Context(), trial, experiments.RunOptions{})
	if err != nil || !run.Reused {
		t.Fatalf("the pinned setting was not scored on validation: %v", err)
	}
	d.sees("pinned " + report.ScaleOf(run.Protocol).Stat(run.Metrics["rank1"]))
}

func TestWarningsStandBesideTheScoresOfAblateAndSweep(t *testing.T) {
	d := start(t, "xqda")
	x, _, labels, cameras := tinyArrays()
	var train, tested []int
	for row := range x.Rows {
		if row < x.Rows/2 {
			train = append(train, row)
		} else if row%2 == 0 {
			tested = append(tested, row)
			copy(x.Row(row+1), x.Row(row))
		}
	}
	gallery := slices.Clone(tested)
	for i := range gallery {
		gallery[i]++
	}
	if err := data.WriteNPZ("copies.npz", map[string]any{"X": x, "labels": labels, "cameras": cameras, "train_idx": train, "query_idx": tested, "gallery_idx": gallery}); err != nil {
		t.Fatal(err)
	}
	d.lab.Draft.UseData("copies.npz", "")
	d.settle()
	for _, screen := range []string{"Ablate", "Sweep"} {
		d.visit(screen)
		d.press("enter")
		d.sees("! all 24 queries")
	}
}
