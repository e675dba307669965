package tui

import (
	"context"
	"maps"
	"math"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/experiments/report"
)

// A method that misbehaves on request.
func init() {
	algos.Register(algos.Method{Name: "unruly", Task: algos.Hashing, Group: "Tests",
		Params: []algos.Param{{Name: "fault", Type: algos.Choice, Choices: []string{"stall", "diverge"}, Default: "stall"},
			{Name: "weight", Type: algos.Float, Max: 9, Default: 1.0}},
		Train: func(ctx context.Context, set algos.Training, p algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
			for i := range 5 {
				objective := 1.0
				if i == 3 && p.Choice("fault") == "diverge" {
					objective = math.Inf(1)
				}
				if err := algos.Report(ctx, observer, algos.Iteration{Number: i, Total: 4, Objective: objective}); err != nil {
					return nil, algos.Diverged, err
				}
			}
			lsh, _ := algos.Lookup("lsh")
			return lsh.Fit(ctx, set, nil, observer)
		}})
}

func TestTuneAndCompareWithAPinnedRun(t *testing.T) {
	d := start(t, "tprl")
	d.sees("Press enter to train tprl on tiny", "▸ α", "in dhpe")
	d.press("enter")
	first := d.lab.Runs.Current
	d.sees("Objective", "iteration", "this run", report.ScaleOf(first.Protocol).Stat(first.Metrics["rank1"]))
	d.press("p down e 0.55 enter")
	d.sees("0.55*", "changed: enter runs it")
	d.press("enter")
	difference, err := report.Compare(d.lab.Runs.Current, first, "rank1")
	if err != nil || d.lab.Runs.Current.Params["beta"] != 0.55 {
		t.Fatalf("β is %v; %v", d.lab.Runs.Current.Params["beta"], err)
	}
	d.sees("this run · β=0.55", "pinned · β=0.7", "╍□", "rank-1 "+report.ScaleOf(first.Protocol).Signed(difference.Mean))
	d.lacks("changed:")
	d.press("g")
	d.sees("─ reconstruction")
	d.visit("Results")
	d.sees("[CMC]", "rank", "matched, %")
	d.click("Reported")
	d.sees("not measured here", "▸ DictRWMB")
}

func TestEnterAloneTrainsEvenBeforeTheDataIsRead(t *testing.T) {
	d := start(t, "dhpe")
	d.lab.Draft.UseData(d.config.Data, "")
	d.hit("enter")
	if d.settle(); d.lab.Runs.Current == nil || d.lab.Runs.Current.Status != experiments.Done {
		t.Fatalf("nothing was trained:\n%s", d.screen())
	}
}

func TestMovingAWeightRecomputesNoEarlierStage(t *testing.T) {
	for method, moves := range map[string][]string{
		"dhpe": {"home right", "down right", "down right"},           // α, β, μ
		"tprl": {"home right", "down right", "down down down right"}, // α, β, τ
	} {
		t.Run(method, func(t *testing.T) {
			d := start(t, method)
			d.press("a enter")
			before := d.lab.Work.Runner.StageCounts()
			if len(before) == 0 {
				t.Fatal("no stage was counted")
			}
			for _, keys := range moves {
				was := d.lab.Runs.Current.ID
				if d.press(keys); d.lab.Runs.Current.ID == was || d.lab.Runs.Current.Status != experiments.Done || d.lab.Runs.Current.Reused {
					t.Fatalf("%q did not train anew:\n%s", keys, d.screen())
				}
				if after := d.lab.Work.Runner.StageCounts(); !maps.Equal(after, before) {
					t.Errorf("%q took the counts from %v to %v", keys, before, after)
				}
			}
		})
	}
}

func TestStepPauseAndStop(t *testing.T) {
	d := start(t, "tprl")
	points := func(n int) func() bool {
		return func() bool { return d.lab.Runs.Current != nil && len(d.lab.Runs.Current.Trace) >= n }
	}
	for n := 1; n <= 3; n++ {
		d.hit("n")
		if d.until(points(n)); len(d.lab.Runs.Current.Trace) != n {
			t.Fatalf("%d steps gave %d points", n, len(d.lab.Runs.Current.Trace))
		}
	}
	d.sees("paused", "space resume", "iteration 2/15")
	d.hit("space esc")
	d.sees("stopped", "Still stopping tprl") // at once, before the run has been heard from
	if d.settle(); d.lab.Runs.Current.Status != experiments.Stopped || len(d.lab.Runs.Current.Trace) != 3 {
		t.Errorf("late events got through: %s with %d points", d.lab.Runs.Current.Status, len(d.lab.Runs.Current.Trace))
	}
	d.sees("Stopped.")
	d.hit("n")
	d.until(func() bool { return d.lab.Runs.Current.Status == experiments.Running })
	if d.press("space"); d.lab.Runs.Current.Status != experiments.Done {
		t.Errorf("after resuming the run is %s", d.lab.Runs.Current.Status)
	}
}

func TestAdvice(t *testing.T) {
	d := start(t, "unruly")
	d.press("enter")
	d.sees("The objective hardly moved")
	d.press("right enter")
	d.sees("Training diverged")
	d.press("m itq enter enter")
	d.sees("This cannot run", "limit") // 64 bits from 20 columns
	for _, bits := range []string{"4", "5", "6", "7"} {
		d.lacks("validation")
		d.press("e " + bits + " enter enter")
	}
	d.sees("Press v")
	if d.press("v enter"); d.lab.Runs.Current.Side != experiments.Validation || len(d.lab.Runs.Peers(9)) != 1 {
		t.Errorf("validation scores stand beside test scores:\n%s", d.screen())
	}
}

func TestProtocolDialog(t *testing.T) {
	d := start(t, "tprl")
	d.press("o right down e 2 enter down right esc enter")
	if run := d.lab.Runs.Current; run.Protocol != "multi-shot" || run.Splits != 2 || run.Seed != 1 {
		t.Errorf("ran %+v", run.Spec)
	}
}

func TestMouse(t *testing.T) {
	d := start(t, "tprl")
	d.send(tea.MouseMsg{Button: tea.MouseButtonWheelDown, Action: tea.MouseActionPress})
	d.sees("▸ β")
	d.click("m method")
	d.click("Runs") // under the dialog
	d.click("dictl ")
	d.click("enter run")
	d.click("Results")
	if d.lab.Runs.Current.Method != "dictl" || d.lab.Desk.Screen != "Results" {
		t.Errorf("ran %s, and is on %s", d.lab.Runs.Current.Method, d.lab.Desk.Screen)
	}
}
