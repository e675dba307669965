package chart

import (
	"math"
	"slices"
	"strings"
	"testing"

	"ranklab/tui/internal/looktest"
	"ranklab/tui/internal/widget/dialog"
)

func explorerOf(c Chart) *Explorer {
	var opened dialog.Dialog
	Explore(looktest.Styles(), func(d dialog.Dialog) { opened = d }, Explorer{Chart: func() Chart { return c }}).Do()
	return opened.(*Explorer)
}

func TestDotsLieWhereTheValuesAre(t *testing.T) {
	// The scale runs between the middles of the outer cells: from dot 1 to 5 across, and 2 to 6 up.
	unit := scale{low: 0, high: 1}
	area := newCanvas(unit, unit, 3, 2)
	area.plot(Chart{Series: []Series{{X: []float64{0, 1}, Y: []float64{0, 1}}}}, false)
	var got []rune
	for _, c := range slices.Concat(area.cells...) {
		got = append(got, max(c.glyph, noDots))
	}
	if want := "⠀⢀⠔⠐⠁⠀"; string(got) != want {
		t.Errorf("the diagonal is %q, want %q", string(got), want)
	}
}

func TestEqualCurvesCanEachBeFollowedWithoutColour(t *testing.T) {
	for _, plain := range []bool{false, true} {
		c := Chart{Plain: plain, NoLegend: true}
		for style := range Styles {
			c.Series = append(c.Series, series("", style, 0, 1, 4, 9))
		}
		screen := looktest.Text(c.View, 76, 14)
		for _, marker := range markers {
			if strings.Count(screen, string(marker)) < 3 {
				t.Errorf("%c is not along its curve in\n%s", marker, screen)
			}
		}
	}
}

func TestTheSelectedCurveIsOnTop(t *testing.T) {
	c := Chart{Series: []Series{series("", 0, 0, 1), series("", 1, 0, 1), series("", 2, 0, 1)}}
	for c.Selected = range c.Series {
		unit := scale{low: 0, high: 1}
		area := newCanvas(unit, unit, 40, 10)
		area.plot(c, false)
		for _, cell := range slices.Concat(area.cells...) {
			if cell.glyph&^0xff == noDots && cell.style != c.Selected {
				t.Fatalf("curve %d lies over the selected %d", cell.style, c.Selected)
			}
		}
	}
}

func TestTheCursorReadsOffEverySeriesAndZoomClosesInOnIt(t *testing.T) {
	c := Chart{Series: []Series{series("up", 0, 0, 10, 20, 30, 40, 50, 60, 70, 80), series("short", 1, 7, 5, 3)}, X: Axis{Label: "rank"}, Focus: 1}
	c.Series[1].Bound(2, 2.5, 3.5)
	e := explorerOf(c)
	looktest.Shows(t, looktest.Text(e.View, 80, 21), "at rank 1", "▸ ─● up    10", "short 5")
	looktest.Press(e, "right down")
	looktest.Shows(t, looktest.Text(e.View, 80, 21), "at rank 2", "up    20", "▸ ╍□ short 3 2.5 to 3.5")
	looktest.Press(e, "right right up +")
	looktest.Shows(t, looktest.Text(e.View, 80, 21), "short –", "x ×2")
	if x, y := e.lens.scales(e.chart()); x.low != 2 || x.high != 6 || y.low != 3 || y.high != 60 {
		t.Errorf("half of x around 4 is %v to %v, with y from %v to %v", x.low, x.high, y.low, y.high)
	}
	looktest.Press(e, "0 ] ]")
	if x, y := e.lens.scales(e.chart()); x.low != 0 || x.high != 8 || y.low != 30 || y.high != 50 {
		t.Errorf("a quarter of y around 40 is %v to %v, with x from %v to %v", y.low, y.high, x.low, x.high)
	}
}

func TestExploringAnyValuesAtAnySize(t *testing.T) {
	for _, ys := range [][]float64{nil, {3}, {math.NaN()}, {1, math.Inf(1), -2}, {-math.MaxFloat64, math.MaxFloat64}, {1, 1 + 1e-15}} {
		e := explorerOf(Chart{Series: []Series{series(looktest.Awkward, 9, ys...), {}}, Y: Axis{Log: true}})
		for _, keys := range []string{"down end", strings.Repeat("+ ] ", 12), "up A home"} {
			looktest.Press(e, keys)
			if text := looktest.Text(e.View, 60, 15); strings.TrimSpace(text) == "" || strings.Count(text, "\n") > 15 {
				t.Errorf("%v after %q:\n%s", ys, keys, text)
			}
		}
	}
}
