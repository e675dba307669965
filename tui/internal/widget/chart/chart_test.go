package chart

import (
	"math"
	"strings"
	"testing"

	"ranklab/tui/internal/looktest"
)

func series(name string, style int, ys ...float64) Series {
	s := Series{Name: name, Style: style, Y: ys}
	for i := range ys {
		s.X = append(s.X, float64(i))
	}
	return s
}

func TestAnyValuesAtAnySize(t *testing.T) {
	for _, ys := range [][]float64{
		nil, {3}, {2, 2, 2}, {math.NaN()}, {1, math.Inf(1), -2, math.NaN(), 5}, {0, 0},
		{-math.MaxFloat64, math.MaxFloat64}, {5e-324, 1e-323}, {1e-300, 1e300}, {1, 1 + 1e-15},
	} {
		for _, log := range []bool{false, true} {
			c := Chart{Series: []Series{series(looktest.Awkward, 9, ys...), {}}, X: Axis{Label: "x", Log: log}, Y: Axis{Label: "y", Log: log}, Dots: log}
			looktest.Sizes(t, c.View)
		}
	}
}

func TestASpikeSurvivesThinning(t *testing.T) {
	for at := 1; at < 5000; at += 499 {
		ys := make([]float64, 5000)
		ys[at] = 10
		top, _, _ := strings.Cut(looktest.Text(Chart{Series: []Series{series("", 0, ys...)}, Plain: true}.View, 40, 13), "\n")
		if !strings.HasPrefix(top, "10 ┤") || !strings.ContainsAny(top, "╭╮") {
			t.Errorf("spike at %d: the top row is %q", at, top)
		}
	}
}

func TestLabelsLegendAndGlyphs(t *testing.T) {
	c := Chart{
		Series: []Series{series("new", 0, 1000, 100, 10, 1), series("old", 1, 1000, 1000, 1000, 1000)},
		X:      Axis{Label: "iteration", Whole: true}, Y: Axis{Label: "objective", Log: true}, Plain: true,
	}
	screen := looktest.Text(c.View, 60, 10)
	looktest.Shows(t, screen, "objective (log)", "iteration", "─● new", "╍□ old", "╍╍╍╍□╍╍╍╍")
	// Seven rows span three decades, so a decade is two rows.
	for row, label := range map[int]string{1: "1000 ┤", 3: " 100 ┤", 5: "  10 ┤", 7: "   1 ┤"} {
		if line := strings.Split(screen, "\n")[row]; !strings.HasPrefix(line, label) {
			t.Errorf("row %d is %q, want it to start with %q", row, line, label)
		}
	}
	c.Series[0].Y[3] = -1
	looktest.Shows(t, looktest.Text(c.View, 60, 10), "linear: values ≤ 0")
}

func TestCloseTicksGetEnoughDigits(t *testing.T) {
	c := Chart{Series: []Series{series("", 0, 446.5004, 446.5)}}
	looktest.Shows(t, looktest.Text(c.View, 40, 12), "446.5004 ┤", "446.5002 ┤")
}
