package tui

import (
	"maps"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"ranklab/experiments/report"
	"ranklab/tui/internal/look"
)

func TestValuesInEffectAreShownBeforeAnyRun(t *testing.T) {
	d := start(t, "dhpe")
	before := d.lab.Trainer.InEffect().Values
	for _, line := range strings.Split(d.screen(), "\n")[2:6] { // α, β, μ and K
		if !strings.Contains(line, "auto ") || !strings.Contains(line, "●") {
			t.Errorf("no value and slider in %q", line)
		}
	}
	d.sees("now " + look.Number(before["alpha"]))
	if runs, _, _ := d.lab.Work.Runner.Store().List(); len(runs) > 0 {
		t.Errorf("%d runs were stored", len(runs))
	}
	if d.press("enter"); !maps.Equal(before, d.lab.Runs.Current.Resolved) {
		t.Errorf("showed %v, and trained with %v", before, d.lab.Runs.Current.Resolved)
	}
	d.press("down right")
	if beta := d.lab.Draft.Spec.Params.Float("beta"); beta <= before["beta"] || beta > 2.5*before["beta"] {
		t.Errorf("a step from %v gave %v", before["beta"], beta)
	}
	d.press("down down e 40 enter")
	if now := d.lab.Trainer.InEffect(); now.Stale || now.Values["alpha"] == before["alpha"] || now.Values["Cy"] != 5 {
		t.Errorf("after K = 40 the values are %+v", now)
	}
}

func TestAnAutoValueIsNotSteppedBeforeItIsKnown(t *testing.T) {
	d := start(t, "tprl")
	d.hit("m d h p e enter home right")
	if d.sees("auto …"); !d.lab.Draft.Spec.Params.IsAuto("alpha") {
		t.Errorf("α jumped to %v", d.lab.Draft.Spec.Params["alpha"])
	}
}

func TestAnAblationsCurvesAreReadOffAndSetAgainstTheBase(t *testing.T) {
	d := start(t, "tprl")
	d.press("enter")
	base := d.lab.Runs.Current
	scale := report.ScaleOf(base.Protocol)
	d.visit("Ablate")
	d.press("enter")
	d.click("z see the curves")
	d.sees("at rank 1", "▸ ─● tprl", scale.Score(base.Metrics["rank1"].Mean))
	d.press("down d")
	shown := d.screen()
	d.press("A esc r")
	difference, err := report.Compare(d.lab.Runs.Current, base, "rank1")
	if want := scale.Signed(difference.Mean) + " " + scale.Signed(difference.Low) + " to " + scale.Signed(difference.High); err != nil || !strings.Contains(shown, want) {
		t.Errorf("the table's difference is %s (%v), and the plot is\n%s", want, err, shown)
	}
	d.reopen()
	d.send(tea.WindowSizeMsg{Width: 160, Height: 50})
	d.visit("Ablate")
	if d.sees("CMC minus tprl", "95% interval"); slices.ContainsFunc([]rune(d.screen()), func(r rune) bool { return r&^0xff == '⠀' }) {
		t.Errorf("the plain style was not kept:\n%s", d.screen())
	}
}

func TestNothingIsWorkedOutAfterTheUserStopsARun(t *testing.T) {
	d := start(t, "dhpe")
	d.hit("end left n esc")
	if d.lab.Trainer.InEffect().Pending {
		t.Error("the work goes on, in the background")
	}
	if d.hit("left"); !d.lab.Trainer.InEffect().Pending {
		t.Error("the next change is not worked out")
	}
}
