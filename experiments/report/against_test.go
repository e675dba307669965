package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"ranklab/algos"
	"ranklab/experiments"
)

// curvesOf words each panel's curves as "title/label: x=y±spread …".
func curvesOf(t *testing.T, options Output, runs []*experiments.Result) (curves []string) {
	t.Helper()
	c, err := options.curveFigure(runs)
	if err != nil {
		t.Fatal(err)
	}
	for _, plot := range c.Figure.(*Panels).Plots {
		for _, s := range plot.Series {
			text := plot.Title + "/" + s.Label + ":"
			for i := range s.X {
				if text += fmt.Sprintf(" %g=%.3g", s.X[i], s.Y[i]); s.Spread != nil {
					text += fmt.Sprintf("±%.1g", s.Spread[i])
				}
			}
			curves = append(curves, text)
		}
	}
	return curves
}

func TestAScoreIsDrawnAgainstASetting(t *testing.T) {
	sized := func(size any, rows int, level float64) *experiments.Result {
		run := steady("a", "itq", nil, level)
		run.Options, run.PerSplit[0].Train = algos.Params{"train_size": size}, rows
		return run
	}
	stepped := func(k, level float64) *experiments.Result {
		run := steady("a", "cosine", nil, level)
		run.Post, run.PostParams = "aqe", algos.Params{"aqe.k": k}
		return run
	}
	auto := steady("a", "dhpe", nil, 0.4)
	auto.Resolved = map[string]float64{"beta": 3}
	plain := Style{Deviations: new(false)}
	for _, c := range []struct {
		options Output
		runs    []*experiments.Result
		want    string
	}{
		{Output{Against: "bits", Style: Style{Unit: "percent", Rows: []string{"itq=ITQ"}}}, slices.Delete(onTwoSets(), 4, 6),
			"a/ITQ: 16=40.1±0.1 32=45.1±0.1|a/lsh: 16=30.1±0.1 32=35.1±0.1|b/ITQ: 16=60.1±0.1 32=65.1±0.1|b/lsh: 16=70.1±0.1 32=75.1±0.1"},
		{Output{Against: "β", Style: plain}, []*experiments.Result{steady("a", "dhpe", algos.Params{"beta": 9}, 0.5), auto, steady("a", "itq", nil, 0.2)},
			"/dhpe: 3=0.401 9=0.501|/itq: 3=0.201 9=0.201"},
		{Output{Against: "train_size", Style: plain}, []*experiments.Result{sized("all", 240, 0.5), sized(50.0, 50, 0.3), sized(999.0, 240, 0.5001)},
			"/itq: 50=0.301 240=0.501"},
		{Output{Against: "aqe.k", Style: plain}, []*experiments.Result{stepped(1, 0.3), stepped(9, 0.4), steady("a", "cosine", nil, 0.2)},
			"/cosine + aqe: 1=0.301 9=0.401|/cosine: 1=0.201 9=0.201"},
	} {
		if got := strings.Join(curvesOf(t, c.options, c.runs), "|"); got != c.want {
			t.Errorf("against %s:\n got %s\nwant %s", c.options.Against, got, c.want)
		}
		if names := Variables(c.runs); len(names) != 1 {
			t.Errorf("against %s, the runs differ in %q", c.options.Against, names)
		}
	}
	for name, words := range map[string]string{"bist": `did you mean "bits"`, "iterations": "two or more values"} {
		if _, err := (Output{Against: name}).curveFigure(onTwoSets()); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("against %s: %v", name, err)
		}
	}
}
