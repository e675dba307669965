package editor

import (
	"testing"

	"ranklab/algos"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/looktest"
	"ranklab/tui/internal/widget/dialog"
)

var declared = []algos.Param{
	{Name: "beta", Symbol: "β", Type: algos.Float, Max: 1e4, Log: true, Default: 0.7, Paper: 0.7, Help: "Weighs ranking."},
	{Name: "share", Type: algos.Float, Max: 1, Default: 0.2},
	algos.Bits(),
	{Name: "K", Type: algos.Int, Min: 1, Max: 1e5, Log: true, Default: algos.Auto},
	{Name: "seed", Type: algos.Int, Max: 1e9, Default: 0},
	{Name: "mode", Type: algos.Choice, Choices: []string{"a", "b"}, Default: "a"},
	{Name: "printed", Type: algos.Bool, Default: false},
}

func sample(opened *dialog.Dialog) *Editor {
	values, _ := algos.Complete(declared, nil)
	return &Editor{
		Fields: append(Fields(declared), Field{Param: algos.Param{Name: "tau"}, Absent: "in tprl"}), Values: values,
		Resolved: map[string]float64{"K": 250}, Presets: []algos.Preset{{Name: "paper", Values: algos.Params{"K": 9}}},
		Change: func(algos.Params) {}, Open: func(d dialog.Dialog) { *opened = d },
	}
}

func TestKeys(t *testing.T) {
	for _, c := range []struct {
		name, keys, inDialog string
		want                 any
	}{
		{"beta", "right right", "", 2.0},
		{"beta", "left right", "", 0.7},
		{"beta", "right r", "", 0.7},
		{"beta", "e", "3e-2 enter", 0.03},
		{"beta", "e", "-1 enter", 0.7},
		{"share", "right right", "", 0.3},
		{"share", "left left left left left", "", 0.0},
		{"bits", "left", "", 32.0},
		{"K", "right", "", 300.0},
		{"K", "right R", "", algos.Auto},
		{"K", "P", "enter", 9.0},
		{"seed", "left right right", "", 2.0},
		{"mode", "left", "", "b"},
		{"mode", "e", "down enter", "b"},
		{"printed", "right", "", true},
		{"tau", "end right e r", "", nil},
	} {
		var opened dialog.Dialog
		e := sample(&opened)
		e.Select(c.name)
		looktest.Press(e, c.keys)
		if looktest.Press(opened, c.inDialog); e.Values[c.name] != c.want {
			t.Errorf("%s after %q %q is %v, want %v", c.name, c.keys, c.inDialog, e.Values[c.name], c.want)
		}
	}
}

func TestZeroLiesBelowALogScale(t *testing.T) {
	if stops := Stops(declared[0]); stops[0] != 0 || stops[1] != 1e-4 || stops[len(stops)-1] != 1e4 {
		t.Errorf("stops are %v", stops)
	}
}

func TestView(t *testing.T) {
	e := sample(nil)
	looktest.Sizes(t, e.View)
	looktest.Shows(t, looktest.Text(e.View, 40, 10), "▸ β", "K  auto 250     ─", "in tprl")
	looktest.Shows(t, looktest.Text(func(s *look.Styles, w, h int) look.Block { return e.Help(s, w, h) }, 40, 3), "Weighs ranking.", "paper 0.7")
	if looktest.Click(t, e.View, "─"); e.Values["beta"] != 0.0 {
		t.Errorf("a click on the slider's start gave %v", e.Values["beta"])
	}
}
